package agent_test

import (
	"encoding/json"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
)

func (b *bench) client(allow string) *agent.ClientSession {
	session, err := b.Connect(agent.Caller{Allow: strings.Fields(allow)})
	must(b.t, err)
	return session
}

func (b *bench) batch(session *agent.ClientSession, look string, steps ...string) planner.Result {
	return session.Call(b.t.Context(), "batch", fmt.Appendf(nil, `{"look":%q,"steps":[%s]}`, look, strings.Join(steps, ",")))
}

// loggedSteps words the steps of the only task, as in "type ok".
func (b *bench) loggedSteps() string {
	var words []string
	for _, step := range b.task(b.onlyTask()).Steps {
		words = append(words, step.Tool+" "+string(step.Status))
	}
	return strings.Join(words, ", ")
}

func (b *bench) onlyTask() string {
	runs := b.Overview()
	if len(runs) != 1 {
		b.t.Fatalf("%d runs are live", len(runs))
	}
	return runs[0].TaskID
}

// dialogAtF2 has the editor open a dialog at that key, and returns a function that gives its text.
func (b *bench) dialogAtF2() (typed func() string) {
	var dialog *memory.Window
	b.editor.OnEvent(func(e memory.Event) {
		if e.Kind == desktop.KeyDown && e.Text == "" && dialog == nil {
			dialog = b.desk.Open(desktop.Window{Title: "Rename", App: "editor", Bounds: image.Rect(100, 100, 400, 300)})
		}
	})
	return func() string { return dialog.Text() }
}

func TestABatchLogsEachStepAsItselfAndLooksOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		session := b.client("input screen shell")
		defer session.Close()
		began := time.Now()
		result := b.batch(session, "", `{"click":{"x":9,"y":9}}`, `{"type":{"text":"ab"}}`, `{"command":{"prints":"hello"}}`)
		must(t, result.Err)
		b.contains(result.Text, "Step 3, command: hello", "All 3 steps were done.", `"Notes"`)
		b.equal("text", b.editor.Text(), "ab")
		b.equal("the log", b.loggedSteps(), "click ok, type ok, command ok, screenshot ok")
		if wait := b.editor.Clicks()[0].Time.Sub(began); wait < 300*time.Millisecond || result.Picture == nil {
			t.Errorf("the click came after %s, and the picture is %v", wait, result.Picture)
		}
	})
}

func TestABatchIsCheckedWholeBeforeItsFirstStep(t *testing.T) {
	onBench(t, func(b *bench) {
		session := b.client("input")
		defer session.Close()
		for step, want := range map[string]string{
			`{"key":{"kesy":"a"}}`:               `step 2: key: unknown argument "kesy"`,
			`{"batch":{"steps":["cursor"]}}`:     "step 2: batch cannot be a step of a batch",
			`{"tool":"key","args":{"keys":"a"}}`: "step 2: this step names args and tool",
		} {
			b.contains(fmt.Sprint(b.batch(session, "none", `{"type":{"text":"hunter2","secret":true}}`, step).Err), want, "nothing was sent")
		}
		logged, _ := json.Marshal(b.task(b.onlyTask()))
		if b.editor.Text() != "" || strings.Contains(string(logged), "hunter2") {
			t.Errorf("the editor has %q, and the log %s", b.editor.Text(), logged)
		}
	})
}

func TestABatchEndsAtAFailureOrADenial(t *testing.T) {
	onBench(t, func(b *bench) {
		session := b.client("input")
		defer session.Close()
		ended := make(chan planner.Result)
		go func() {
			ended <- b.batch(session, "none", `{"type":{"text":"a"}}`, `{"command":{}}`, `{"type":{"text":"b"}}`)
		}()
		request := b.asked()
		b.equal("the request", request.Action, "Run a command")
		must(t, b.Answer(request.ID, hitl.Deny))
		b.contains(fmt.Sprint((<-ended).Err), "step 2 of 3, command", "Steps done before it: 1. Steps not tried: 1.")
		b.equal("text", b.editor.Text(), "a")
	})
}

func TestAStopCatchesABatchsClick(t *testing.T) {
	onBench(t, func(b *bench) {
		session := b.client("input")
		defer session.Close()
		ended := make(chan planner.Result)
		go func() {
			ended <- b.batch(session, "", `{"type":{"text":"a"}}`, `{"click":{"x":9,"y":9}}`, `{"type":{"text":"b"}}`)
		}()
		for !b.desk.RingShown() {
			time.Sleep(10 * time.Millisecond)
		}
		b.StopAll("a test")
		b.contains(fmt.Sprint((<-ended).Err), "step 2 of 3, click")
		b.equal("what the editor got", fmt.Sprint(b.editor.Text(), len(b.editor.Clicks())), "a0")
	})
}

func TestABatchEntersOnlyAWindowThatItNames(t *testing.T) {
	const openDialog, typeName = `{"key":{"keys":"f2"}}`, `{"type":{"text":"name"}}`
	for name, c := range map[string]struct {
		steps []string
		typed string
	}{
		"keys":                  {steps: []string{openDialog, typeName}},
		"a point":               {steps: []string{openDialog, `{"click":{"x":200,"y":200}}`, typeName}},
		"the window behind it":  {steps: []string{openDialog, `{"click":{"window":"Notes"}}`, typeName}},
		"a wait for another":    {steps: []string{openDialog, `{"wait":{"for":{"window":"Notes"}}}`, typeName}},
		"a wait for it":         {steps: []string{openDialog, `{"wait":{"for":{"window":"Rename"}}}`, typeName}, typed: "name"},
		"a click that names it": {steps: []string{openDialog, `{"click":{"window":"Rename"}}`, typeName}, typed: "name"},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(b *bench) {
				typed, session := b.dialogAtF2(), b.client("input screen")
				defer session.Close()
				result := b.batch(session, "", c.steps...)
				b.equal("the dialog's text", typed(), c.typed)
				b.equal("the editor's text", b.editor.Text(), "")
				if c.typed == "" {
					b.contains(fmt.Sprint(result.Err), `the window "Rename" has opened, and this step does not name it`)
				}
				if result.Picture == nil {
					t.Error("there is no picture")
				}
			})
		})
	}
}

func TestALookAtTheWindowMovesTheCoordinatesAndNoLookLeavesThem(t *testing.T) {
	onBench(t, func(b *bench) {
		b.dialogAtF2()
		session := b.client("input screen")
		defer session.Close()
		seen := b.batch(session, "window", `{"key":{"keys":"f2"}}`)
		b.contains(seen.Text, `Opened "Rename"`)
		if seen.Picture == nil || seen.Picture.Size != image.Pt(300, 200) {
			t.Fatalf("got %+v", seen)
		}
		unseen := b.batch(session, "none", `{"move":{"x":5,"y":6}}`)
		at, err := b.desk.Pointer()
		if err != nil || at != image.Pt(105, 106) || unseen.Picture != nil {
			t.Errorf("the pointer is at %v, %v, after %+v", at, err, unseen)
		}
	})
}

func TestAScriptsBatchIsItsSteps(t *testing.T) {
	onBench(t, func(b *bench) {
		fromFile := b.script("input", "batch: {steps: [{type: {text: 007}}, cursor], look: none}")
		fromFile.Allow = append(fromFile.Allow, "screen")
		fromAPI := agent.Request{Allow: []string{"input"}, Script: script.Script{Steps: []json.RawMessage{[]byte(`{"batch":{"steps":[{"type":{"text":"a"}},{"type":{"text":"b"}}]}}`)}}}
		for _, request := range []agent.Request{fromFile, fromAPI} {
			if steps := b.ended(b.start(request), "completed").Steps; len(steps) != 2 || steps[1].Position != 2 {
				t.Errorf("the log has %+v", steps)
			}
		}
		b.equal("text", b.editor.Text(), "007ab")
	})
}

func TestAnActionsResultSaysWhatChanged(t *testing.T) {
	onBench(t, func(b *bench) {
		b.dialogAtF2()
		b.model.will(does(`key {"keys":"f2"}`), answer{text: "Done"})
		b.ended(b.start(agent.Request{Goal: "Rename it", Allow: []string{"input", "screen"}}), "completed")
		b.contains(b.model.heard()[1], `Opened "Rename"`)
	})
}
