package script

import (
	"encoding/binary"
	"encoding/json"
	"image"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"reins/tools"
	"reins/tools/computer"
)

var view = tools.NewView(image.Pt(1280, 800), tools.ScreenPixels)

// actions reads and checks a script, as `reins run` does.
func actions(text string) (all []tools.Action, err error) {
	registry := computer.Tools()
	s, err := Parse([]byte(text), registry)
	if err != nil {
		return nil, err
	}
	p, err := New(s, Options{Tools: registry, View: view})
	if err != nil {
		return nil, err
	}
	for _, call := range p.Left() {
		_, action, _ := registry.Prepare(call.Tool, call.Args, view)
		all = append(all, action)
	}
	return all, nil
}

const clean = `name: Note
steps:
  - launch: {command: ed, args: ["1.10"], env: {Path: "yes"}}
  - click: {x: 10, y: 20}
  - type: {text: "007 😀"}
  - key: {keys: "y"}
  - screenshot: {}
`

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	want, err := actions(clean)
	if err != nil {
		t.Fatal(err)
	}
	asJSON := `{"name":"Note","steps":[` + "\n\t" + `{"launch":{"command":"ed","args":["1.10"],"env":{"Path":"yes"}}},{"Click":{"X":10,"y":20}},
		{"type":{"text":"007 \ud83d\ude00"}},{"key":{"keys":"y"}},"screenshot"]}`
	utf16LE, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+clean)))
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\uFEFF" + clean,
		"UTF-16":          string(utf16LE),
		"no quotes":       strings.ReplaceAll(clean, `"`, ""),
		"other case":      strings.NewReplacer("steps", "Steps", "click", "CLICK", "x:", "X:").Replace(clean),
		"comments":        "# mine\n---\n" + strings.ReplaceAll(clean, "\n", " # why\n\n") + "  -\n---\n",
		"a bare list":     strings.TrimPrefix(clean, "name: Note\nsteps:\n"),
		"other numbers":   strings.NewReplacer("x: 10", `x: "010"`, "y: 20", "y: 20.0", "screenshot: {}", "screenshot").Replace(clean),
		"JSON":            asJSON,
		"JSON with a BOM": "\uFEFF" + asJSON,
	} {
		if got, err := actions(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", name, got, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "no steps",
		"hello":                                  "line 1: a script is",
		"name: x\nstep:\n- windows":              `line 2: unknown field "step": did you mean "steps"?`,
		"steps:\n  click: {x: 1, y: 1}":          "line 2: steps must be a list",
		"- click:\n  x: 1\n  y: 1":               "line 2: this step names click and x",
		"- windows\n- type: hello":               "line 2: type wants named arguments, as in {text: ...}",
		"- click:\n    x: 1\n    y: two":         `line 3: y must be a whole number, not "two"`,
		"- click: {x: 1, y: 1, x: 2}":            `line 1: "x" stands twice`,
		"- type: {text: Hello, world}":           "line 1: text is cut short at a comma",
		"- type:\n    text: [a]":                 "line 2: text must be text: put it in quotes",
		"- type:\n    text: !wow yes":            "line 2: text begins with !",
		"- windows\n- wait: {}":                  "line 2 (step 2): wait: needs ms or for",
		"- wait: {for: {windw: a}}":              `did you mean "window"?`,
		"- click: {x: 1, y: 1, count: 0}":        "count must be from 1 to 10",
		"[\n\"windows\",\n{\"move\":{\"x\":1}}]": "line 3 (step 2): move: needs x and y",
		"- type: {text: \"caf\xe9\"}":            "UTF-8",
		"- &a {type: {text: " + strings.Repeat("x", 900_000) + "}}\n" + strings.Repeat("- *a\n", 10_000): "larger than 8 MiB",
	} {
		if _, err := actions(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v", text, err)
		}
	}
}

func FuzzParseGivesValidJSONOrAnError(f *testing.F) {
	f.Add(clean)
	f.Add(`{"steps":[{"drag":{"path":[[1,2],[3,4]]}}]}`)
	registry := computer.Tools()
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse([]byte(text), registry)
		if err != nil {
			return
		}
		if _, err := json.Marshal(s); err != nil || len(s.Lines) != len(s.Steps) {
			t.Errorf("%q gave %d lines for %d steps: %v", text, len(s.Lines), len(s.Steps), err)
		}
		all, _ := actions(text)
		for _, action := range all {
			if action.Describe() == "" {
				t.Errorf("%q has a step that cannot say what it does", text)
			}
		}
	})
}
