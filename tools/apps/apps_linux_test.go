package apps

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// machine is a folder that stands for a whole file system: its programs are all that is on PATH.
type machine struct {
	t    *testing.T
	root string
}

func newMachine(t *testing.T, programs ...string) machine {
	m := machine{t, t.TempDir()}
	t.Setenv("PATH", filepath.Join(m.root, "bin"))
	for _, program := range programs {
		m.write("bin/"+program, "")
	}
	return m
}

func (m machine) write(name, content string) {
	path := filepath.Join(m.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) entry(name string, lines ...string) {
	m.write(name+".desktop", "# A comment\n[Desktop Entry]\nType=Application\n"+strings.Join(lines, "\n")+"\n[Desktop Action new]\nName=Action\nExec=action\n")
}

func (m machine) words(command []string, err error) string {
	if err != nil {
		return err.Error()
	}
	return strings.NewReplacer(m.root+"/bin/", "", m.root, "").Replace(strings.Join(command, "|"))
}

// command returns the words that a name starts, joined by bars, or the error.
func (m machine) command(name, variables string, args ...string) string {
	environ := append(strings.Fields(variables), "HOME="+m.root+"/home", "XDG_DATA_DIRS="+m.root+"/usr", "XDG_CONFIG_DIRS="+m.root+"/etc")
	app, err := Find(name, environ)
	if err != nil {
		return err.Error()
	}
	return m.words(app.Command(args))
}

func TestANameMeansTheApplicationThatAPersonWould(t *testing.T) {
	m := newMachine(t, "office", "thunar", "exo-open", "mousepad", "vim", "xterm", "flatpak", "chromium", "sums", "helper", "old", "mine", "action")
	const system, own = "usr/applications/", "home/.local/share/applications/"
	m.entry(system+"calc", "Name=LibreOffice Calc", "GenericName=Spreadsheet", "Keywords=Excel;", "Exec=office --calc %U")
	m.entry(system+"writer", "Name=LibreOffice Writer", "Exec=office --writer %U")
	m.entry(system+"thunar", "Name=Thunar File Manager", "Categories=System;FileManager;", "Exec=thunar %U")
	m.entry(system+"exo", "Name=File Manager", "OnlyShowIn=XFCE;", "Exec=exo-open")
	m.entry(system+"org.xfce.mousepad", "Name=Mousepad", "GenericName=Text Editor", "Exec=mousepad %U")
	m.entry(system+"mousepad-settings", "Name=Mousepad Editing Settings", "Categories=Settings;", "Exec=mousepad --preferences")
	m.entry(system+"vim", "Name=Vim", "GenericName=Text Editor", "Terminal=true", "Exec=vim %F")
	m.entry(system+"chromium", "Name=Chromium", "Categories=WebBrowser;", "Exec=chromium %U")
	m.entry("home/.local/share/flatpak/exports/share/applications/org.mozilla.firefox", "Name=Firefox Web Browser", "Categories=WebBrowser;", "DBusActivatable=true", "Exec=flatpak run org.mozilla.firefox @@u %u @@")
	m.entry(system+"kde/sums", "Name=Adder", "Name[de]=Rechner", "Name[sr@latin]=Kalkulator", "Exec=sums")
	m.entry(system+"computer", "Name=Machine", "Name[fr]=Rechner", "Name[hr]=Kalkulator", "Exec=helper --machine")
	m.entry(system+"helper", "Name=Quiet Helper", "NoDisplay=true", "Exec=helper")
	m.entry(system+"old", "Name=Old One", "Exec=old")
	m.entry(own+"old", "Name=Old One", "Exec=old", "Hidden=true")
	m.entry(system+"changed", "Name=Changed", "Exec=old")
	m.entry(own+"changed", "Name=Changed", "Exec=mine")
	m.entry(system+"removed", "Name=Removed", "Exec=old", "TryExec=removed")
	m.write("etc/sway-mimeapps.list", "[Default Applications]\nx-scheme-handler/http=absent.desktop;org.mozilla.firefox.desktop;chromium.desktop\n")

	const firefox, unknown = "flatpak|run|org.mozilla.firefox|@@u|@@", "there is no program or application %q: %s; its arguments go in args"
	const install = "install it, or give its full path"
	for _, c := range []struct{ name, variables, want string }{
		{"libreoffice  CALC", "", "office|--calc"},
		{"Calc", "", "office|--calc"},
		{"spreadsheet", "", "office|--calc"},
		{"Files", "", "thunar"},
		{"file manager", "", "thunar"},
		{"file manager", "XDG_CURRENT_DESKTOP=XFCE", "exo-open"},
		{"text editor", "", "mousepad"},
		{"Vim", "", "xterm|-e|vim"},
		{"Firefox", "", firefox},
		{"org.mozilla.firefox", "", firefox},
		{"browser", "XDG_CURRENT_DESKTOP=Sway", firefox},
		{"browser", "", `"browser" could mean "Chromium" (chromium.desktop), "Firefox Web Browser" (org.mozilla.firefox.desktop): give one of these names, or what is in brackets`},
		{"Rechner", "LANG=de_AT.UTF-8", "sums"},
		{"Rechner", "LANG=en_US.UTF-8 LANGUAGE=fr:en", "helper|--machine"},
		{"Kalkulator", "LC_ALL=sr_RS.UTF-8@latin", "sums"},
		{"Adder", "LANG=de_AT.UTF-8", "sums"},
		{"kde-sums.desktop", "", "sums"},
		{"Quiet Helper", "", "helper"},
		{"Changed", "", "mine"},
		{"Quiet", "", fmt.Sprintf(unknown, "Quiet", install)},
		{"Old One", "", fmt.Sprintf(unknown, "Old One", install)},
		{"Removed", "", fmt.Sprintf(unknown, "Removed", install)},
		{"Action", "", fmt.Sprintf(unknown, "Action", install)},
		{"--", "", fmt.Sprintf(unknown, "--", install)},
		{"Excel", "", fmt.Sprintf(unknown, "Excel", `the nearest installed are "LibreOffice Calc" (calc.desktop)`)},
		{"Chromuim", "", fmt.Sprintf(unknown, "Chromuim", `the nearest installed are "Chromium" (chromium.desktop)`)},
	} {
		if got := m.command(c.name, c.variables); got != c.want {
			t.Errorf("%q with %q:\n got %s\nwant %s", c.name, c.variables, got, c.want)
		}
	}
}

func TestArgsTakeThePlaceOfAFieldCodeAndStayText(t *testing.T) {
	m := newMachine(t, "app", "my app", "sh")
	odd := []string{"a b; $(c) %c", "-x"}
	for _, c := range []struct {
		exec string
		args []string
		want string
	}{
		{`app %F --last`, odd, "app|a b; $(c) %c|-x|--last"},
		{`app "%u" --last`, nil, "app|--last"},
		{`app --open=%f`, odd, "app|--open=a b; $(c) %c|--open=-x"},
		{`app --new`, odd, "app|--new|a b; $(c) %c|-x"},
		{`app %i --title %c %k %m 100%%f ""`, nil, "app|--icon|pic|--title|The App|/usr/applications/app.desktop|100%f|"},
		{`"my app" "a \\"b\\" \\\\ \\$c" 'd "e"' f\\ g`, nil, `my app|a "b" \ $c|d "e"|f g`},
		{`sh -c 'app "$@"' sh %U`, odd, `sh|-c|app "$@"|sh|a b; $(c) %c|-x`},
		{`sh -c "app %U"`, nil, "sh|-c|app "},
		{`sh -c "app %U"`, odd, `The App would have a shell read args, in "app %U": launch its program by name instead`},
		{"app\nTerminal=true", nil, "The App runs in a terminal, and none is installed: install one, such as xterm"},
		{`app "unclosed`, nil, `there is no program or application "The App": install it, or give its full path; its arguments go in args`},
	} {
		m.entry("usr/applications/app", "Name=The App", "Icon=pic", "Exec="+c.exec)
		if got := m.command("The App", "", c.args...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.exec, got, c.want)
		}
	}
}

func TestBundlesAreFoundByName(t *testing.T) {
	m := newMachine(t)
	for _, bundle := range []string{"own/Notes.app", "all/Notes.app", "all/Utilities/Terminal.app", "all/Microsoft Excel.app", "all/Xcode.app/Contents/Inner.app", "core/Finder.app"} {
		m.write(bundle+"/Contents/Info.plist", "")
	}
	all := bundlesIn(m.root+"/own", m.root+"/absent", m.root+"/all", m.root+"/core/Finder.app")
	for _, c := range []struct{ name, args, want string }{
		{"notes", "", "/usr/bin/open|-a|/own/Notes.app"},
		{"Excel", "a.xlsx", "/usr/bin/open|-a|/all/Microsoft Excel.app|a.xlsx"},
		{"Terminal.app", "-x y", "/usr/bin/open|-n|-a|/all/Utilities/Terminal.app|--args|-x|y"},
		{"Files", "", "/usr/bin/open|-a|/core/Finder.app"},
	} {
		app, err := choose(c.name, all)
		if err != nil {
			t.Fatal(err)
		}
		if got := m.words(app.Command(strings.Fields(c.args))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if app, err := choose("Inner", all); err == nil {
		t.Errorf("found %s, which is part of another application", app.ID)
	}
}
