package e2e

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

type (
	reply = modeltest.Reply
	call  = modeltest.Call
)

func modelDesk(t *testing.T, settings string, replies ...reply) (desk, *modeltest.Server) {
	model, d := modeltest.Start(t, replies...), unservedDesk(t, settings)
	d.WithModel(model).Serve()
	return d, model
}

func act(name, input string) call { return call{Name: name, Input: input} }

func TestEveryActionOfTheToolsetOnAScaledScreen(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	model := modeltest.Start(t,
		reply{Text: "Looking.", Calls: []call{act("screenshot", `{}`), {Name: "windows", Input: `{}`, Function: true}}},
		reply{Calls: []call{
			act("left_click", `{"coordinate":[100,100],"text":"ctrl"}`), act("right_click", `{"coordinate":[200,100]}`), act("middle_click", `{}`),
			act("double_click", `{"coordinate":[100,200]}`), act("triple_click", `{"coordinate":[100,200]}`),
			act("left_click_drag", `{"start_coordinate":[100,100],"coordinate":[200,200]}`),
			act("mouse_move", `{"coordinate":[300,300]}`), act("left_mouse_down", `{}`), act("left_mouse_up", `{}`),
			act("scroll", `{"scroll_direction":"left","scroll_amount":1}`), act("type", `{"text":"Grüße"}`), act("key", `{"text":"ctrl+s","repeat":2}`),
			act("hold_key", `{"text":"shift","duration":0.1}`), act("wait", `{"duration":0.1}`), act("zoom", `{"region":[100,100,260,150]}`), act("cursor_position", `{}`),
		}},
		reply{Text: "Done. \x1b[2J"})
	screen := rig.NewScreenOf(t, image.Pt(1920, 1080))
	window, reins := screen.Recorder(), rig.NewHome(t, screen.Env, "").WithModel(model)

	// No daemon runs yet: the command starts one.
	rig.Equal(t, "the model's words", reins.CLI("run", "--allow", "input", "Try everything").Succeed(), "Looking.\nDone. \\x1b[2J\n")
	window.Flush()
	rig.Equal(t, "presses", pointerLog(window.Clicks()),
		"ctrl+1(150,150) +3(300,150) +2(300,150) "+strings.Repeat("+1(150,300) ", 5)+"+1(150,150) +1(450,450) +6(450,450)")
	rig.Equal(t, "the drag's end", window.Got(xproto.ButtonRelease)[8].At, image.Pt(300, 300))
	rig.Equal(t, "text", window.Text(), "Grüße^s^s")

	requests := model.Requests()
	sizeOf := func(result modeltest.Block) string {
		size, _, err := image.DecodeConfig(bytes.NewReader(result.Content[len(result.Content)-1].Source.Data))
		rig.Must(t, err)
		return fmt.Sprint(size.Width, "x", size.Height)
	}
	rig.Equal(t, "the goal", requests[0].Last()[0].Text, "Try everything")
	rig.Equal(t, "the screenshot", sizeOf(requests[1].Last()[0]), "1280x720")
	rig.Contains(t, requests[1].Last()[1].Content[0].Text, `"Recorder" at 27,40, 533x400`)
	rig.Equal(t, "the zoom", sizeOf(requests[2].Last()[14]), "1280x400")
	rig.Equal(t, "the cursor", requests[2].Last()[15].Content[0].Text, "X=300, Y=300")
	rig.Contains(t, reins.CLI("show").Succeed(), "> Try everything\n  | Looking. [150 tokens]\n   1  Take a screenshot", "Completed.", "Tokens: 360 in, 90 out")
}

func TestABatchEndsAtItsFirstFailure(t *testing.T) {
	t.Parallel()
	faults := map[call]string{
		act("left_click", `{"coordinate":[5000,1]}`):    "off the screen",
		act("left_click", `{"coordinate":["a",1]}`):     "left_click",
		act("left_click", `{"coordinate":[1]}`):         "a coordinate is [x, y]",
		act("key", `{"text":"ctrl+nope"}`):              "unknown key",
		act("type", `{}`):                               "needs text",
		act("teleport", `{}`):                           "no action",
		{Name: "teleport", Input: `{}`, Function: true}: "no tool",
		act("left_mouse_up", `{}`):                      "no button is down",
		act("scroll", `{"scroll_direction":"inward"}`):  "needs a direction",
	}
	d, model := modelDesk(t, "")
	var wants []string
	for fault, want := range faults {
		model.Add(reply{Calls: []call{act("type", `{"text":"a"}`), fault, leftClick}})
		wants = append(wants, want)
	}
	model.Add(reply{Text: "I give up."})
	d.Ended(d.Goal("Fumble"), "completed")
	for i, request := range model.Requests()[1:] {
		results := request.Last()
		rig.Equal(t, "which failed", fmt.Sprint(results[0].IsError, results[1].IsError, results[2].IsError), "false true true")
		rig.Contains(t, results[1].Content[0].Text, wants[i])
		rig.Equal(t, "the rest", results[2].Content[0].Text, "Not executed: an earlier computer action in this turn failed.")
	}
	rig.Equal(t, "text", d.window.Text(), strings.Repeat("a", len(faults)))
	rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
}

func TestPassingFailuresAreRetriedAndNoActionRunsTwice(t *testing.T) {
	t.Parallel()
	d, _ := modelDesk(t, "", reply{Calls: []call{leftClick}}, reply{Status: 529}, reply{Text: "Half", Break: true}, reply{Text: "Whole"})
	id := d.Goal("Click")
	task := d.Ended(id, "completed")
	rig.Equal(t, "retries", len(d.Events(id, store.ModelRetry)), 2)
	rig.Equal(t, "the broken reply", task.Replies[2].Text+"/"+string(task.Replies[2].Status), "Half/error")
	rig.Equal(t, "clicks", len(d.window.Clicks()), 1)
}

func TestAnswersThatEndARun(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "")
	for want, answer := range map[string]reply{
		"cut off":          {StopReason: "max_tokens", Calls: []call{leftClick}},
		"declined":         {StopReason: "refusal"},
		"context":          {StopReason: "model_context_window_exceeded"},
		"answered 400":     {Status: 400},
		"the model's name": {Status: 404},
	} {
		model.Add(answer)
		rig.Contains(t, d.Ended(d.Goal("Go for "+want), "failed/error").Detail, want)
	}
	rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
}

func TestToolsLimitsWhatAModelIsOfferedAndMayCall(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "", reply{Calls: []call{leftClick}}, reply{Text: "No."})
	d.Ended(d.Submit(agent.Request{Goal: "Look", Tools: []string{"screenshot", "windows"}, Allow: []string{"input"}}), "completed")
	offered := model.Requests()[0].Tools
	_, zoomIsOff := offered[0].Configs["zoom"]
	rig.Equal(t, "the tools", fmt.Sprint(len(offered), len(offered[0].Configs), zoomIsOff, " ", offered[1].Name), "2 15 false windows")
	rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
}

func TestFollowUpAfterAStopAnswersEveryCallAndHasNoGrants(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "", reply{Calls: []call{act("wait", `{"duration":200}`), leftClick}}, reply{Calls: []call{act("type", `{"text":"on"}`)}}, reply{Text: "Done."})
	id := d.Goal("First")
	d.Await(id, store.StepStarted)
	d.StopAll()
	say := d.CLI("say", id, "Go on")
	d.Answer(d.Asked(id), hitl.Once)
	rig.Equal(t, "the model's words", say.Succeed(), "Done.\n")
	sent := model.Requests()[1].Last()
	rig.Contains(t, sent[0].Content[0].Text+sent[1].Content[0].Text+sent[2].Text, "stopped by the command line", "Not executed", "Go on")
	task := d.Ended(id, "completed")
	rig.Equal(t, "runs", fmt.Sprint(task.Runs[0].Status, " ", task.Runs[1].Status), "stopped completed")

	d.Daemon.End()
	model.Add(reply{Text: "Yes."})
	d.Serve().CLI("say", id, "Remember?").Succeed()
	rig.Contains(t, model.Requests()[3].Last()[0].Text, "First", `Type "on": ok`, "Done.", "Remember?")
}

func TestClocks(t *testing.T) {
	rig.Slow(t)
	slowType := `type: {text: "abcdefghij", delay_ms: 150}`
	for name, c := range map[string]struct {
		settings string
		replies  []reply
		steps    []string
		want     string
		says     string
	}{
		"a silent model is retried":        {settings: "{chunk: 1s}", replies: []reply{{Text: "a", Stall: true}, {Text: "b"}}, want: "completed"},
		"and then given up":                {settings: "{chunk: 500ms}", replies: slices.Repeat([]reply{{Silent: true}}, 5), want: "failed/timeout", says: "chunk clock"},
		"pings are not silence":            {settings: "{chunk: 1s}", replies: []reply{{PingFor: 2 * time.Second, Text: "a"}}, want: "completed"},
		"the step clock ends the run":      {settings: "{step: 1s}", replies: []reply{{Silent: true}}, want: "failed/timeout", says: "step clock"},
		"a script ends with its step":      {settings: "{tool: 300ms}", steps: []string{"wait: {for: {window: Never}}"}, want: "failed/timeout", says: "tool clock"},
		"a tool's clock raises its step's": {settings: "{tool: 100ms, step: 500ms, tools: {wait: 1500ms}}", steps: []string{"wait: {for: {window: Never}}"}, want: "failed/timeout", says: "tool clock ran out after 1.5s"},
		"waits, holds and typing add time": {settings: "{tool: 1s, step: 1s}", steps: []string{"wait: {ms: 1500}", "key: {keys: shift, hold_ms: 1500}", slowType}, want: "completed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, _ := modelDesk(t, "clocks: "+c.settings, c.replies...)
			request := agent.Request{Goal: "Go"}
			if c.steps != nil {
				request = agent.Request{Script: rig.Steps(t, c.steps...), Allow: []string{"input"}}
			}
			rig.Contains(t, d.Ended(d.Submit(request), c.want).Detail, c.says)
		})
	}
}

func TestSetupClock(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "clocks: {setup: 300ms}")
	hangingXvfb(t, reins)
	id := reins.Serve().Submit(agent.Request{Script: rig.Steps(t, "screenshot:"), Desktop: "private"})
	rig.Contains(t, reins.Ended(id, "failed/timeout").Detail, "setup clock")
	rig.Eventually(t, "the half-started server's end", func() bool { return !sleepers(reins) })
}

func TestTimeSpentAskingOrPausedDoesNotCount(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "clocks: {tool: 1s, step: 1s}")
	id := d.Serve().Unallowed(rig.Type(prose(5000)))
	request := d.Asked(id)
	time.Sleep(1200 * time.Millisecond)
	d.Answer(request, hitl.Task)
	d.awaitTyped(t, 10)
	d.Control(id, "pause")
	time.Sleep(1200 * time.Millisecond)
	d.Control(id, "resume")
	d.Ended(id, "completed")
}

func TestToolClockFailsTheCallAndTheModelGoesOn(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "clocks: {tool: 1s}", reply{Calls: []call{act("type", `{"text":"abc"}`)}}, reply{Text: "It hangs."})
	d.screen.RecorderWith(rig.RecorderOptions{Title: "Hung", Bounds: image.Rect(900, 100, 1200, 300), PerKey: 2 * time.Second})
	rig.Equal(t, "the step", d.Ended(d.Goal("Type"), "completed").Steps[0].Status, store.StepError)
	rig.Contains(t, model.Requests()[1].Last()[0].Content[0].Text, "tool clock", "3 of 3 characters sent")
}
