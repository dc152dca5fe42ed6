package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

const tellValues = "key: {keys: F5}"

func fillStep(name, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf("fill: {element: {name: %s}, text: %s}", name, quoted)
}

// inEachToolkit runs a test on the rig's fields. Those that only `make test-toolkits` installs come last.
func inEachToolkit(t *testing.T, test func(t *testing.T, d desk, fields *rig.Fields, inBrowser bool)) {
	toolkits := []string{"gtk3", "qt5", "chromium", "firefox"}
	if os.Getenv("REINS_ALL_TOOLKITS") != "" {
		toolkits = append(toolkits, "gtk4")
	}
	for _, toolkit := range toolkits {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			d := busDesk(t, image.Pt(1280, 800))
			d.Serve()
			fields := d.screen.Fields(toolkit)
			d.Complete("wait: {for: {name: Notes}}")
			test(t, d, fields, toolkit == "chromium" || toolkit == "firefox")
		})
	}
}

// failure runs steps that must fail, and returns the last one's error.
func (d desk) failure(steps ...string) string {
	return lastStep(d.Ended(d.Script(steps...), "failed/error")).Error
}

func TestFillMakesAFieldHoldExactlyTheText(t *testing.T) {
	rig.Slow(t)
	inEachToolkit(t, func(t *testing.T, d desk, fields *rig.Fields, inBrowser bool) {
		// The person has copied a picture, and not text.
		picture := strings.Repeat("\x89PNG\x00\xff", 200_000)
		owner := d.screen.Start("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png", rig.WriteFile(t, "picture", picture))
		rig.Eventually(t, "the clipboard's owner", func() bool { return strings.Contains(owner.Err.String(), "Waiting") })

		for _, want := range []map[string]string{
			{"Name": "Ann", "Code": "ü👍", "Password": password, "City": "Bo", "Amount": "42.5", "Notes": "say \"hi\"\n\tand\n  go 👍\n" + prose(10_000)},
			{"Name": "", "City": "Bonn am Rhein", "Notes": `"a"`},
			{"Notes": ""},
		} {
			var steps []string
			for name, text := range want {
				steps = append(steps, fillStep(name, text))
			}
			task := d.Complete(append(steps, tellValues)...)
			got := fields.Next()
			for name, text := range want {
				rig.Equal(t, name, got[name], text)
			}
			d.neverLogged(t, task.ID, password)
		}
		rig.Contains(t, d.failure(fillStep("Code", "123456")), `now holds "1234"`)
		rig.Contains(t, d.failure(fillStep("Name", "two\nlines")), "takes one line")
		if inBrowser {
			d.Complete(fillStep("Letter", "One  two\nthree"), tellValues)
			rig.Equal(t, "a rich editor", strings.Join(strings.Fields(fields.Next()["Letter"]), " "), "One two three")
		} else {
			rig.Contains(t, d.failure(fillStep("Amount", "250")), "now holds")
		}
		rig.Equal(t, "the clipboard is as it was", d.screen.Run("xclip", "-o", "-selection", "clipboard", "-t", "image/png") == picture, true)
	})
}

func TestTypeReadsBackAndRaisesNoFalseAlarm(t *testing.T) {
	rig.Slow(t)
	inEachToolkit(t, func(t *testing.T, d desk, fields *rig.Fields, inBrowser bool) {
		empty := func(name string) string { return fillStep(name, "") }
		rig.Contains(t, d.failure(empty("Name"), rig.Type("Ann\t12")), "3 of 6 characters sent")
		rig.Contains(t, d.failure(empty("Name"), rig.Type("Ann"), "key: {keys: enter}"), `"Ann" was typed, and became "Annabel"`)
		rig.Contains(t, d.failure(empty("Name"), rig.Type("Bob\t123456\n")), "was typed", "10 of 11 characters sent")
		rig.Contains(t, d.failure(empty("Name"), rig.Type("Ann"), clickField("Notes")), "which this step would commit")
		d.Complete(empty("Name"), rig.Type("Ann"), clickField("Name"))
		secret := d.Ended(d.Script(empty("Code"), "type: {text: zq9xkw, secret: true}"), "failed/error")
		if told := lastStep(secret).Error; strings.Contains(told, "zq9") || !strings.Contains(told, "another text") {
			t.Errorf("a secret that was cut: %s", told)
		}

		harmless := []string{
			empty("Name"), rig.Type("Ann"), "key: {keys: delete}", "key: {keys: tab}",
			empty("Code"), "type: {text: '123456', verify: false}",
			empty("Password"), rig.Type(password + "\t"),
			fillStep("Amount", "1"), "key: {keys: ctrl+a}", rig.Type("7.5\t"),
			empty("Notes"), rig.Type("say \"hi\"\nand go"),
		}
		if inBrowser {
			harmless = append(harmless, empty("Phone"), rig.Type("5551234\t1234"))
		}
		task := d.Complete(append(harmless, tellValues)...)
		for i, step := range task.Steps {
			quotesWereCurled := i > 0 && task.Steps[i-1].Tool == "fill" && strings.Contains(task.Steps[i-1].Summary, "Notes")
			rig.Equal(t, step.Summary, strings.Contains(step.Output, "Check this") && !strings.Contains(step.Output, "Annabel"), quotesWereCurled)
		}
		got := fields.Next()
		rig.Equal(t, "Name", got["Name"], "Ann")
		rig.Equal(t, "Notes", got["Notes"], "say “hi“\n    and go")
		d.neverLogged(t, task.ID, password)
	})
}

//nolint:misspell // the typos are for Calc to correct
func TestCalcGetsWhatWasMeant(t *testing.T) {
	t.Parallel()
	d := busDesk(t, image.Pt(1280, 800))
	d.Serve()
	sheet := rig.WriteFile(t, "names.fods", `<?xml version="1.0"?><office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
		office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:body><office:spreadsheet/></office:body></office:document>`)
	d.screen.Office(sheet)
	d.screen.AwaitWindow("names.fods")
	d.Complete("wait: {for: {name: A1}}", "focus: {title: names.fods}")

	rig.Contains(t, d.failure(rig.Type("Annabel\nAnn\n")), `"Ann" was typed, and became "Annabel"`, "11 of 12 characters sent")
	d.Complete("key: {keys: esc}")
	client := overHTTP(t, d.Reins, "allow=input")
	rig.Contains(t, client.call("type", `{"text":"Anna\n"}`), `"Anna" was typed, and became "Annabel"`)
	d.Control(latestTask(t, d.Reins).ID, "stop") // or the session would keep the desktop

	cells := []string{"Ann", `"teh" (c) - 1/2 teh`, "007", "12.50", "=A5*2", "two\nLines", ""}
	for i, text := range cells {
		if i == 1 {
			// This text is pasted, which must not go to the corner of a selected range.
			d.Complete(fillStep("Name Box", "A2:C9"), "key: {keys: enter}")
		}
		d.Complete(fillStep(fmt.Sprint("A", i+2), text))
	}
	d.Complete(fillStep("A1", ""))
	d.Complete(fillStep("Name Box", "B1"), "key: {keys: enter}")
	rig.Contains(t, d.failure(rig.Type("here\nadn\n")), "as the cell was left")
	rig.Contains(t, d.failure(rig.Type("adn"), "key: {keys: enter}"), "as the cell was left")
	d.Complete(fillStep("Name Box", "A12"), "key: {keys: enter}", `type: {text: "x\t\t\t\t=COLUMN()*111\n", verify: false}`)
	rig.Contains(t, d.Complete("read: {}").Steps[0].Output, "x\t\t\t\t555")
	d.Complete("key: {keys: ctrl+s}")
	rig.Eventually(t, "the saved sheet", func() bool { return strings.Contains(rig.ReadFile(sheet), "ere</text:p>") })
	saved := rig.MustRead(t, sheet)
	rig.Contains(t, saved, ">Ann<", ">&quot;teh&quot; (c) - 1/2 teh<", ">007<", `office:value="12.5"`, `"of:=[.A5]*2"`, ">two<", ">Lines<")
	rig.Equal(t, "Annabel is left", strings.Contains(saved, "Annabel"), false)
}

func TestAModelsFillIsExportedByNameAndWithoutThePassword(t *testing.T) {
	t.Parallel()
	d := busDesk(t, image.Pt(1280, 800))
	d.Serve()
	fields := d.screen.Fields("gtk3")
	d.Complete("wait: {for: {name: Notes}}")
	client := overHTTP(t, d.Reins, "allow=input")
	list := client.call("elements", `{}`)
	client.call("fill", fmt.Sprintf(`{"element":%s,"text":"Ann"}`, numberIn(t, list, `field "Name"`)))
	client.call("fill", fmt.Sprintf(`{"element":%s,"text":%q}`, numberIn(t, list, `password "Password"`), password))
	id := latestTask(t, d.Reins).ID
	d.Control(id, "stop")
	d.Ended(id, userStop)
	d.neverLogged(t, id, password)

	d.Complete(fillStep("Name", "other"))
	script := d.CLI("export", id).Succeed()
	rig.Contains(t, script, "fill: {element: {role: field, name: Name}", "{{password}}")
	d.CLI("run", "--script", rig.WriteFile(t, "again.yaml", script), "--allow", "input", "--set", "password=another one").Succeed()
	d.Complete(tellValues)
	got := fields.Next()
	rig.Equal(t, "the replay", got["Name"]+"|"+got["Password"], "Ann|another one")
}

func TestAStopInAPasteGivesTheClipboardBack(t *testing.T) {
	t.Parallel()
	d := busDesk(t, image.Pt(1280, 800))
	d.Serve()
	d.screen.Fields("chromium")
	d.Complete("wait: {for: {name: Notes}}")
	owner := d.screen.Copy("the person's own")
	// This field lets nothing be pasted, so the text stays on offer.
	id := d.Script(fillStep("Locked", strings.Repeat("lent text ", 20)))
	rig.Eventually(t, "the clipboard to be taken", owner.Exited)
	reader := d.screen.Start("xclip", "-o", "-selection", "clipboard")
	reader.Code()
	rig.Equal(t, "another program got the text", strings.Contains(reader.Out.String(), "lent"), false)
	d.StopAll()
	d.Ended(id, userStop)
	d.awaitNothingHeld(t)
	rig.Eventually(t, "the clipboard to come back", func() bool {
		reader := d.screen.Start("xclip", "-o", "-selection", "clipboard")
		return reader.Code() == 0 && reader.Out.String() == "the person's own"
	})
}
