package e2e

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
)

// plainDesk is a small screen with a session bus and a daemon, whose programs the person starts.
func plainDesk(t *testing.T) desk {
	d := busDesk(t, image.Pt(1280, 800))
	d.Serve()
	return d
}

func clickLabel(label string) string { return fmt.Sprintf("click: {label: %q}", label) }

func (d desk) output(steps ...string) string { return lastStep(d.Complete(steps...)).Output }

func numbered(format string, count int) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(lines, "\n")
}

func TestFormsAreReadAndWorkedByTheirText(t *testing.T) {
	rig.Slow(t)
	for _, toolkit := range rig.Toolkits {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			d, form := formDesk(t, toolkit)
			d.Complete("wait: {for: {text: Agree}}", clickField("Name"), rig.Type("Zoë\t"+password))
			d.Complete(clickLabel("Agree"), clickLabel("Send"))
			rig.Equal(t, "sent", form.Sent(1), rig.Filled{Name: "Zoë", Password: password, Agree: true})
			task := d.Complete("read: {window: Form}")
			rig.Contains(t, lastStep(task).Output, "[x] Agree", "Item 0\nItem 1\n", "Item 2000\n")
			d.neverLogged(t, task.ID, password)

			client := overHTTP(t, d.Reins, "allow=input")
			rig.Equal(t, "a field", client.call("read", `{"element":{"role":"field","name":"Name"}}`), "Zoë")
			rig.Contains(t, client.call("read", `{"element":{"role":"password"}}`), "error: ", "a password is never read")
			rig.Contains(t, client.call("read", `{"offset":40000}`), "Item 4999")
			rig.Equal(t, "a password was read", strings.Contains(lastStep(task).Output, "[secret]"), false)
		})
	}
}

func TestChromiumAtAScaleThatIsNoQuarter(t *testing.T) {
	t.Parallel()
	d := busDesk(t, fullHD)
	d.screen.Run("xrdb", "-nocpp", "-merge", rig.WriteFile(t, "resources", "Xft.dpi: 106\n"))
	d.Serve()
	form := d.screen.Form("chromium")
	d.screen.MoveWindow(form.Window, image.Pt(500, 300))
	d.Complete("click: {element: {role: check box}}", clickSend)
	rig.Equal(t, "agreed", form.Sent(1).Agree, true)
}

func TestLibreOfficeIsListedAndRead(t *testing.T) {
	t.Parallel()
	d := plainDesk(t)
	profile := rig.ShortTempDir(t)
	rig.Must(t, os.CopyFS(profile, os.DirFS("../../../tools/private/firstrun/config/libreoffice/4")))
	open := func(args ...string) {
		rig.Command(t, append(slices.Clone(d.screen.Env), "SAL_USE_VCLPLUGIN=gtk3"), "soffice", append(args, "--nologo", "-env:UserInstallation=file://"+profile)...).Begin()
	}
	sheet := "Name,Amount\n" + numbered("Person %d,%[1]d", 70) + "\n\n\n,,,,,,,,,,,,,,,,,,far"
	open("--infilter=CSV:44,34,76", rig.WriteFile(t, "people.csv", sheet))
	d.screen.AwaitWindow("people.csv")
	list := d.output("wait: {for: {text: Person 9}}", "elements")
	rig.Equal(t, "how many File menus", strings.Count(list, `menu "File"`), 1)
	rig.Contains(t, list, `table cell "A1" = "Name"`, `table cell "B20" = "19"`)
	for line := range strings.Lines(list) {
		if strings.Contains(line, "separator") || strings.Contains(line, "] panel") || strings.Contains(line, "table cell") && strings.Contains(line, "disabled") {
			t.Error(line)
		}
	}
	rig.Equal(t, "the sheet", d.output("read"), strings.ReplaceAll(sheet, ",", "\t"))
	rig.Contains(t, d.output(clickLabel("Person 7"), "elements: {query: Person 7}"), `table cell "A8" = "Person 7"`, "focused")
	rig.Equal(t, "the cell that was clicked", d.output("read: {element: {name: Name Box}}"), "A8")
	d.Complete(clickLabel("Data"), clickLabel("Sort"), "wait: {for: {text: Sort Key 1, window: Sort}}", clickLabel("Cancel"), "wait: {for: {window: Sort, gone: true}}")

	document := numbered("This is paragraph %d.", 200)
	open(rig.WriteFile(t, "letter.txt", document))
	d.screen.AwaitWindow("letter.txt")
	rig.Equal(t, "the document", d.output("wait: {for: {text: Page 1 of 4}}", "read: {window: Writer}"), document)

	fill := func(text string) string { return fmt.Sprintf("fill: {element: {role: document text}, text: %q}", text) }
	d.Complete("key: {keys: ctrl+a}", "key: {keys: BackSpace}", fill("A short letter."))
	rig.Contains(t, d.failure(rig.Type("\nCode ABcd\n")), `became "Code Abcd"`)
	rig.Contains(t, d.failure(fill(numbered("This is paragraph %d.", 1000))), "cannot be checked")
	rig.Contains(t, d.output("read: {window: Writer}"), "that are blank here may hold text")
}

func TestAFirefoxThatThePersonStartedIsRead(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := plainDesk(t)
	// It is also the proxy, so that Firefox's calls to its maker end here.
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Order</title><p>Read <a href="#" onclick="document.title='Terms'">the terms</a> first.
			<p><label>PIN <input type=password value=8765></label><table><tr><td>Total<td>12.50</table><p style="margin-top: 3000px">The end`)
	}))
	t.Cleanup(site.Close)
	profile := rig.ShortTempDir(t)
	rig.Must(t, os.CopyFS(profile, os.DirFS("../../../tools/private/firstrun/firefox")))
	rig.Command(t, append(slices.Clone(d.screen.Env), "http_proxy="+site.URL, "https_proxy="+site.URL), "firefox-esr", "--no-remote", "--profile", profile, site.URL).Begin()
	d.screen.AwaitWindow("Firefox")
	d.screen.AwaitWindow("Order")
	rig.Contains(t, d.output("wait: {for: {role: link}}", "read"), "Read the terms first.\nPIN\nTotal\t12.50\nThe end")
	d.Complete(clickLabel("the terms"), "wait: {for: {window: Terms}}")
	rig.Contains(t, d.screen.Run("dbus-send", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties.Get", "string:org.a11y.Status", "string:IsEnabled"), "false")
}

func TestATerminalIsReadWithItsScrollBack(t *testing.T) {
	t.Parallel()
	d := plainDesk(t)
	printed := numbered("%d "+strings.Repeat("wraps ", 15)+"here", 50) + "\nfinished"
	d.screen.Start("xfce4-terminal", "--disable-server", "-x", "sh", "-c", "cat "+rig.WriteFile(t, "out", printed)+"; sleep 600")
	rig.Equal(t, "all of it", d.output("wait: {for: {text: finished}}", "read"), printed)
	rig.Contains(t, d.output("elements"), "finished")
}

func TestGTK4IsReadButForItsPasswords(t *testing.T) {
	t.Parallel()
	d := plainDesk(t)
	d.screen.Start("/usr/bin/python3", "-c", `
import gi
gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk
box, button = Gtk.Box(orientation=1), Gtk.Button(label="Send")
button.connect("clicked", lambda _: button.set_label("Thanks"))
for widget in Gtk.Entry(text="plain"), Gtk.Entry(text="hunter22", visibility=False), Gtk.PasswordEntry(text="hunter33"), button:
    box.append(widget)
Gtk.Window(title="Four", child=box).present()
GLib.MainLoop().run()`)
	task := d.Complete("wait: {for: {text: plain}}", clickLabel("Send"), "wait: {for: {text: Send, gone: true}}", "elements", "read")
	rig.Equal(t, "the text", lastStep(task).Output, "plain\nThanks")
	d.neverLogged(t, task.ID, "hunter")
}

func TestTheFilesThatAFileManagerDrawsAreListed(t *testing.T) {
	t.Parallel()
	d := plainDesk(t)
	folder := filepath.Dir(rig.WriteFile(t, "notes.txt", ""))
	rig.Must(t, os.Mkdir(filepath.Join(folder, "Invoices of the northern region"), 0o700))
	d.screen.Start("thunar", folder)
	rig.Contains(t, d.output("wait: {for: {text: notes.txt}}", "elements"), "tesseract", `label "notes.txt"`)
	d.Complete("click: {label: Invoices of the northern region, count: 2}", "wait: {for: {window: Invoices}}")
}

func TestAWindowWithNoTreeIsReadFromItsPixelsAndALabelIsExported(t *testing.T) {
	t.Parallel()
	d, model := busDesk(t, fullHD), modeltest.Start(t)
	d.WithModel(model).Serve()
	form := d.screen.Form("tk")
	model.Add(calls(typing("K7\tBonn"), function("read", "{}"), function("click", `{"label":"Add"}`)), finished)
	id := d.Goal("Add Bonn")
	rig.Contains(t, d.Ended(id, "completed").Steps[1].Output, "City  Bonn", "tesseract")

	file := filepath.Join(t.TempDir(), "add.yaml")
	d.CLI("export", id, "-o", file).Succeed()
	rig.Contains(t, rig.MustRead(t, file), "click: {label: Add, window: Ledger (window)")
	d.screen.MoveWindow(form.Window, image.Pt(300, 200))
	d.Complete("key: {keys: f2}")
	d.CLI("run", "--script", file, "--allow", "input").Succeed()
	rig.Equal(t, "what was added", fmt.Sprint(form.Lines(2)), "[K7|Bonn K7|Bonn]")
	d.Complete("key: {keys: f9}", "wait: {for: {text: Add, gone: true}}", "wait: {for: {text: Save, window: Ledger}}")
}

func TestAWordAboveAnXtermsCursorIsRead(t *testing.T) {
	t.Parallel()
	d := plainDesk(t)
	d.screen.Start("xterm", "-e", "sh", "-c", "echo Order 4711 shipped; sleep 600")
	rig.Contains(t, d.output("wait: {for: {text: 4711 shipped}}", "read"), "Order 4711 shipped\n", "tesseract")
}

// withTesseract starts a daemon whose PATH has a shell, and a script in tesseract's place unless that is empty.
func withTesseract(t *testing.T, script string) desk {
	d, programs := busDesk(t, image.Pt(1280, 800)), t.TempDir()
	for _, name := range []string{"sh", "sleep"} {
		path, err := exec.LookPath(name)
		rig.Must(t, err)
		rig.Must(t, os.Symlink(path, filepath.Join(programs, name)))
	}
	if script != "" {
		rig.Must(t, os.WriteFile(filepath.Join(programs, "tesseract"), []byte("#!/bin/sh\n"+script), 0o700))
	}
	d.Env = append(slices.Clone(d.Env), "PATH="+programs)
	d.Serve()
	d.screen.Form("tk")
	return d
}

func TestWithoutTesseractTheCureIsNamedAndNothingCountsAsGone(t *testing.T) {
	t.Parallel()
	d := withTesseract(t, "")
	for _, step := range []string{"read", "click: {label: Add, window: Ledger}", "wait: {for: {text: Add, gone: true}, ms: 200}"} {
		rig.Contains(t, d.Ended(d.Script(step), "failed/error").Detail, "apt install tesseract-ocr")
	}
}

func TestAStopEndsTesseract(t *testing.T) {
	t.Parallel()
	mark := "HANGS_IN=" + t.TempDir()
	d := withTesseract(t, mark+" sleep 600")
	d.Script("read")
	rig.Eventually(t, "tesseract to start", func() bool { return len(rig.Marked(mark)) > 0 })
	d.StopAll()
	rig.Eventually(t, "tesseract to end", func() bool { return len(rig.Marked(mark)) == 0 })
}
