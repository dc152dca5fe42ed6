package scripts

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/export"
	"reins/agent/planner/script"
	"reins/store/config"
	"reins/store/library"
	"reins/tools/builtin"
	"reins/ui/wire"
)

var registry = builtin.All()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) script.Script { return must(script.Parse([]byte(text), registry)) }

func jsonOf[T any](value T) string { return string(must(json.Marshal(value))) }

func TestAFaultNamesItsLineAndAPasswordIsRefused(t *testing.T) {
	for _, c := range []struct {
		text, problem string
		line          int
	}{
		{"steps:\n- windows\n- clik: {x: 1}\n", "click", 3},
		{"steps:\n- windows\n- type: {text: \"a}\n", "not valid YAML", 4},
		{"steps:\n- if:\n    when: {window: A}\n    then:\n    - key: {keys: ctrl+nokey}\n", "nokey", 5},
		{"params: {k: nokey}\nsteps:\n- key: {keys: \"{{k}}\"}\n", "nokey", 3},
		{"- type: {text: hunter2, secret: true}\n", "keeps no password", 1},
		{"- fill: {element: {role: password}, text: hunter2}\n", "keeps no password", 1},
		{"params: {pw: hunter2}\nsecrets: [pw]\nsteps: [windows]\n", "keeps no password", 0},
		{"params: {pw: hunter2}\nsteps:\n- type: {text: \"{{pw}}\\n\", secret: true}\n", "keeps no password", 0},
		{"params: {user: ada}\nsecrets: [pw]\nsteps:\n- type: {text: \"{{user}}\\t{{pw}}\\n\", secret: true}\n", "", 0},
		{"params: {k: }\nsteps:\n- key: {keys: \"{{k}}\"}\n", "", 0},
	} {
		_, check := Check([]byte(c.text), registry)
		if !strings.Contains(check.Problem, c.problem) || (check.Outline != nil) != (c.problem == "") || check.Line != c.line || strings.Contains(check.Problem, "hunter2") {
			t.Errorf("%q gave %+v", c.text, check)
		}
	}
}

func patch() []byte {
	noise := image.NewGray(image.Rect(0, 0, 24, 24))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // it never fails
	var data bytes.Buffer
	_ = png.Encode(&data, noise) // nor does a buffer
	return data.Bytes()
}

func TestImagesBesideAScriptAreCopiedIntoIt(t *testing.T) {
	held := "images: {old: " + jsonOf(patch()) + "}\n"
	for _, text := range []string{
		"# mine\nsteps:\n- click: {image: pics/ok.png}\n- type: {text: 007}",
		"# mine\n- click: {image: pics/ok.png}\n- type: {text: 007}\n",
		"# mine\n" + held + "steps:\n- click: {image: pics/ok.png}\n- type: {text: 007}\n",
		`{"steps": [{"click": {"image": "pics/ok.png"}}, {"type": {"text": "007"}}]}`,
	} {
		bare := must(Import(wire.ScriptDraft{Text: text}, registry))
		if !slices.Equal(bare.Check.MissingImages, []string{"pics/ok.png"}) || bare.Check.Outline != nil {
			t.Errorf("%q without its picture gave %+v", text, bare.Check)
		}
		whole := must(Import(wire.ScriptDraft{File: []byte("\ufeff" + text), Images: map[string][]byte{"ok.png": patch(), "other.png": patch()}}, registry))
		s := parse(whole.Text)
		if whole.Check.Problem != "" || !bytes.Equal(s.Images["pics/ok.png"], patch()) || s.Images["other.png"] != nil || !sameSteps(s, parse(text)) ||
			strings.Contains(text, "# mine") != strings.Contains(whole.Text, "# mine") {
			t.Errorf("%q became %.200q: %s", text, whole.Text, whole.Check.Problem)
		}
	}
	twins := wire.ScriptDraft{Text: "- click: {image: a/ok.png}\n- click: {image: b/ok.png}\n", Images: map[string][]byte{"ok.png": patch()}}
	if _, err := Import(twins, registry); err == nil {
		t.Error("one picture stood for two")
	}
}

func TestATablesMessagesPointToThePage(t *testing.T) {
	runnable := must(Runnable(parse("params: {name: , city: Rome}\nsteps:\n- type: {text: \"{{name}} {{city}}\"}\n"), registry))
	for file, needs := range map[string]string{"name,city\nJ\xfcrgen,Bonn\n": "encoding", "name,citty\nAda,Oslo\n": "set"} {
		table := must(ReadTable(wire.TableFile{Script: runnable.Script, Rows: []byte(file)}))
		if table.Needs != needs || !strings.HasSuffix(table.Problem, cures[needs]) || strings.Contains(table.Problem, "--") || table.Values != nil {
			t.Errorf("%q gave %+v", file, table)
		}
	}
}

func TestRunningAgainAsksForAllThatTheLogMasked(t *testing.T) {
	logged := agent.Request{Script: parse(`[{type: {text: "{{a}} [secret]"}}]`), Allow: []string{"shell"}, Profile: "bank", Keep: true, Output: "/out.csv"}
	again := must(Again(logged, registry))
	if !strings.Contains(again.Script, `{{{{a}} {{password for step 1}}`) || jsonOf(again.Parameters) != `[{"name":"password for step 1","secret":true}]` || jsonOf(again.Request) != "{}" {
		t.Errorf("got %s", jsonOf(again))
	}

	logged = agent.Request{Script: parse("params: {city: , pw: }\nsteps:\n- type: {text: \"{{city}}{{pw}}{{token}}\"}\n")}
	logged.Set = map[string]script.Text{"City": "Oslo", "pw": "[secret]", "token": "abc"}
	again = must(Again(logged, registry))
	if jsonOf(again.Request.Set) != `{"city":"Oslo"}` || !slices.Contains(again.NotKept, "pw") {
		t.Errorf("got %s", jsonOf(again))
	}
	logged.Rows = script.RowList{{"pw": "[secret]"}}
	if again = must(Again(logged, registry)); again.Table != nil || !again.NeedsTable {
		t.Errorf("got %s", jsonOf(again))
	}
}

func repairOf(changes ...export.Change) json.RawMessage {
	return must(json.Marshal(export.Repair{Script: "whole", Changes: changes}))
}

func TestARepairChangesOnlyItsOwnLines(t *testing.T) {
	const before = "# mine\nparams: {n: 1}\nsteps:\n- windows  # first\n- if:\n    when: {window: A}\n    then:\n      - click:\n          label: Old\n\n      # stays\n      - key: {keys: esc}\n- click: {label: Gone}\n- key: {keys: tab}\n"
	scripts := library.Open(config.Home(t.TempDir()))
	saved := must(scripts.Create("Mine", []byte(before)))
	asked := wire.ScriptRepair{Script: jsonOf(parse(before)), Repair: repairOf(
		export.Change{Position: 3, Count: 1, Steps: "- click: {label: New}\n- key: {keys: up}\n"}, export.Change{Position: 5, Count: 2, Steps: "- click: {label: Last}\n"},
	)}
	want := strings.NewReplacer("click:\n          label: Old\n", "click: {label: New}\n      - key: {keys: up}\n", "Gone}\n- key: {keys: tab}", "Last}").Replace(before)
	if got := must(Repaired(scripts, asked, registry)); got.Text != want || got.Version != saved.Version || !strings.Contains(got.Diff, "\n-          label: Old\n") {
		t.Errorf("got %+v", got)
	}

	must(scripts.Save("Mine", saved.Version, []byte(before+"- windows\n")))
	if got := must(Repaired(scripts, asked, registry)); got.Version != "" {
		t.Errorf("a repair would undo an edit: %+v", got)
	}

	const oneLine = "steps:\n- batch: {steps: [{key: {keys: a}}, {click: {label: Old}}]}\n"
	must(scripts.Create("One line", []byte(oneLine)))
	asked.Script, asked.Repair = jsonOf(parse(oneLine)), repairOf(export.Change{Position: 2, Count: 1, Steps: "- click: {label: New}\n"})
	if got := must(Repaired(scripts, asked, registry)); got.Text != "whole" || !strings.Contains(got.Diff, "-- batch") {
		t.Errorf("steps that share a line gave %+v", got)
	}
}
