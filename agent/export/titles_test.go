package export

import (
	"encoding/json"
	"strings"
	"testing"

	"reins/tools/desktop"
	"reins/tools/locate"
)

func editorTitled(title string) desktop.Window {
	return desktop.Window{ID: 1, PID: 7, App: "Pad", Title: title}
}

func sceneWith(windows ...desktop.Window) *locate.Scene {
	return &locate.Scene{Windows: windows, Focus: windows[0].ID}
}

// pressed returns the step of keys that changed an editor's title.
func pressed(t *testing.T, keys, before, after string) Step {
	return NewStep(t.Context(), nil, Action{
		Tool: "key", Args: object{}.with("keys", keys).json(), Window: editorTitled(before),
		Before: sceneWith(editorTitled(before)), After: sceneWith(editorTitled(after)),
	})
}

// savedAs returns the step that types a path into a dialog, which closes.
func savedAs(t *testing.T, path, before, after string) Step {
	dialog := desktop.Window{ID: 2, PID: 7, App: "Pad", Title: "Save as", Kind: desktop.Dialog}
	args, _ := json.Marshal(map[string]string{"text": path + "\n"})
	return NewStep(t.Context(), nil, Action{
		Tool: "type", Args: args, Window: dialog, Before: sceneWith(dialog, editorTitled(before)), After: sceneWith(editorTitled(after)),
	})
}

func TestADocumentsNameStaysInItsWindowsName(t *testing.T) {
	for title, want := range map[string]string{
		"*/home/ada/Letters/memo.txt":   "/home/ada/Letters/memo.txt (Pad window)",
		"~/Letters/2026 - Pad":          "~/Letters/2026 - Pad (window)",
		`C:\Letters\memo 2.txt - Pad`:   `C:\Letters\memo 2.txt - Pad (window)`,
		"invoice-17.txt - Pad 4.2":      "invoice-17.txt - Pad 4.2 (window)",
		"May 2026 report (2).odt — Pad": "May 2026 report (2).odt — Pad (window)",
		"2026 - Pad":                    "2026 - Pad (window)",
		"12:30":                         "12:30 (Pad window)",
	} {
		if got := newData(nil, nil).window(title + " (Pad window)"); got != want {
			t.Errorf("%q becomes %q, want %q", title, got, want)
		}
	}
}

func TestTheCheckOfASaveFailsIfNothingWasSaved(t *testing.T) {
	for want, c := range map[string]struct {
		step Step
		file string
	}{
		`/a/memo.txt (Pad saved window)`:       {step: pressed(t, "ctrl+s", "*/a/memo.txt", "/a/memo.txt")},
		`"/a/{{file}}.txt (Pad saved window)"`: {savedAs(t, "/a/memo.txt", "*Untitled", "/a/memo.txt"), "memo"},
		`"{{file}} - Pad (window)"`:            {savedAs(t, "/a/memo.txt", "Untitled 1 - Pad", "memo.txt - Pad"), "/a/memo.txt"},
		`"{{file}} (*) - Pad (window)"`:        {savedAs(t, "/home/ada/b/memo.txt", "Untitled 1 - Pad", "memo.txt (~/b) - Pad"), "/home/ada/b/memo.txt"},
	} {
		params := map[string]string{}
		if c.file != "" {
			params["file"] = c.file
		}
		text, err := Write("", []Step{c.step}, params)
		if err != nil || !strings.HasSuffix(string(text), "- expect: {window: "+want+"}\n") {
			t.Errorf("want a last check of %s: %v\n%s", want, err, text)
		}
	}
}

func TestACheckThatHeldBeforeItsStepCountsAsNone(t *testing.T) {
	steps := []Step{
		pressed(t, "ctrl+s", "*memo.txt", "memo.txt"),
		pressed(t, "ctrl+s", "memo.txt", "memo.txt"),
		pressed(t, "ctrl+a", "memo.txt", "memo.txt"),
		pressed(t, "enter", "Inbox", "Inbox (3)"),
		pressed(t, "enter", "Inbox (3)", "Sent"),
		pressed(t, "f5", "Sent", "Sent"),
	}
	if got, _ := json.Marshal(Unchecked(steps)); string(got) != "[2,4,6]" {
		t.Errorf("the steps with no check are %s", got)
	}
}

func TestANumberInATitleStaysUnlessTheChoreProducedIt(t *testing.T) {
	listed := pressed(t, "enter", "Orders - Shop", "Order 17 - Shop")
	before := sceneWith(editorTitled("Orders - Shop"))
	before.Trees = map[desktop.WindowID]desktop.Tree{1: {Elements: []desktop.Element{{Role: "label", Name: "Order 17, Ada"}}}}
	listed.seen.Outcome = new(before.Outcome(sceneWith(editorTitled("Order 17 - Shop")), locate.Act{Window: editorTitled("Orders - Shop")}))
	lookedUp := pressed(t, "enter", "Shop", "Order 17 - Shop")
	lookedUp.Tool, lookedUp.Args = "type", object{}.with("text", "17\n").json()
	launch := Step{Tool: "launch", Args: object{}.with("command", "pad").json()}
	for name, c := range map[string]struct {
		steps []Step
		want  string
	}{
		"it was there":              {[]Step{pressed(t, "f2", "Order 17 - Shop", "Order 17 - Shop")}, "Order 17 - Shop"},
		"it is carried on":          {[]Step{pressed(t, "f2", "Order 17 - Shop", "Invoice 4711 for order 17 - Shop")}, "Invoice * for order 17 - Shop"},
		"it is new":                 {[]Step{pressed(t, "enter", "New booking - Trips", "Booking 4711 - Trips")}, "Booking * - Trips"},
		"it was typed":              {[]Step{lookedUp}, "Order 17 - Shop"},
		"it was in a list":          {[]Step{listed}, "Order 17 - Shop"},
		"it came with its program":  {[]Step{launch, pressed(t, "f2", "Untitled 1 - Pad", "Untitled 1 - Pad")}, "Untitled * - Pad"},
		"beside a date and a clock": {[]Step{pressed(t, "f2", "Order 17, 4 May 2027 9:30", "Order 17, 4 May 2027 9:31")}, "'Order 17, *"},
	} {
		text, err := Write("", c.steps, nil)
		if lines := strings.Split(string(text), "\n"); err != nil || !strings.Contains(lines[len(lines)-2], "expect: {window: "+c.want+" (window)") {
			t.Errorf("%s: want a last check of %s: %v\n%s", name, c.want, err, text)
		}
	}
}
