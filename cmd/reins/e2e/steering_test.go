package e2e

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestACorrectionReachesARunningTaskBeforeItsNextAction(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "", calls(act("wait", `{"duration":3}`), leftClick), calls(act("type", `{"text":"instead"}`)), finished)
	id := d.Goal("Click")
	d.Await(id, store.StepStarted)
	d.CLI("say", id, "Do not click").Succeed()
	task := d.Ended(id, "completed")
	rig.Contains(t, model.Seen()[1].Told, "Not executed", "Do not click")
	rig.Equal(t, "input", fmt.Sprint(d.window.Text(), len(d.window.Clicks())), "instead0")
	rig.Equal(t, "the run", fmt.Sprint(len(task.Runs), task.Runs[0].Message), "1Click\nDo not click")
}

func TestAQuestionKeepsThePrivateDesktopForItsAnswer(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, calls(function("launch", `{"command":"xterm","args":["-T","Kept"]}`), act("wait", `{"duration":1}`), function("ask_user", `{"question":"Which one?"}`)),
		calls(function("windows", `{}`)), finished)
	reins := rig.NewHome(t, rig.Environ(t), "").WithModel(model).Serve()
	run := reins.CLI("run", "--desktop", "private", "--allow", "launch", "Open it")
	rig.Equal(t, "exit code", run.Code(), 3)
	page := reins.Browse(regexp.MustCompile(`reins say (\w+)`).FindStringSubmatch(run.Err.String())[1])
	page.Shows("#answer", "Which one?")
	page.Shot("question")
	page.Click("#message")
	page.Type("The first" + kb.Enter)
	page.Shows("#now-status", "Completed")
	rig.Contains(t, model.Seen()[2].Told, `"Kept"`)
	rig.Eventually(t, "the desktop to end", func() bool { return !slices.Contains(rig.Marked("REINS_HOME="+string(reins.Home)), "Xvfb") })
}

func TestAModelThatGoesRoundInCirclesIsToldAndThenThePersonIsAsked(t *testing.T) {
	other := act("left_click", `{"coordinate":[400,400]}`)
	for name, cycle := range map[string][]call{"repeating": {leftClick}, "alternating": {leftClick, other}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, model := modelDesk(t, "")
			turn := 0
			model.Respond = func(modeltest.Seen) reply { turn++; return calls(cycle[turn%len(cycle)]) }
			d.Ended(d.Goal("Click"), "needs_input/repeating")
			told := slices.IndexFunc(model.Seen(), func(seen modeltest.Seen) bool { return strings.Contains(seen.Told, "you are repeating yourself") })
			rig.Equal(t, "turns before it was told, and in all", fmt.Sprint(told, len(model.Seen())), fmt.Sprint(len(cycle)+2, len(cycle)+4))
		})
	}
}

func TestTwentyScrollsThatChangeTheScreenAreLeftAlone(t *testing.T) {
	t.Parallel()
	var lines strings.Builder
	for i := range 2000 {
		fmt.Fprintln(&lines, "line", i)
	}
	scroll := calls(act("scroll", `{"coordinate":[640,450],"scroll_direction":"down","scroll_amount":3}`))
	d, _ := modelDesk(t, "", append(slices.Repeat([]reply{scroll}, 20), finished)...)
	d.Complete(fmt.Sprintf("launch: {command: mousepad, args: [--disable-server, %q]}", rig.WriteFile(t, "long.txt", lines.String())), "wait: {for: {window: long.txt}}")
	editor := d.screen.AwaitWindow("long.txt")
	d.screen.Run("xdotool", "windowmove", "--sync", fmt.Sprint(editor.ID), "400", "200")
	id := d.Goal("Read on")
	d.Ended(id, "completed")
	rig.Equal(t, "notices", len(d.Events(id, store.Notice)), 0)
}

func TestUITARSWritesItsActionsAsText(t *testing.T) {
	for model, grid := range map[string]image.Point{"ollama/ui-tars-1.5": {1260, 700}, "chat/UI-TARS-7B-DPO": {1000, 1000}} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, vendor{model: model, grid: grid}, "")
			write := func(action string, args ...any) reply {
				return reply{Text: "Thought: So.\nAction: " + tr.do("x "+action, args...).Input}
			}
			id := tr.start("Greet", write("click(start_box='<|box_start|>(%d,%d)<|box_end|>')", spot), reply{Text: "I am lost."},
				write(`type(content='It's\n')`), write("windows()"), write("finished(content='Greeted')"))
			tr.Ended(id, "completed")
			within2px(t, "the click", tr.window.Clicks()[0].At, spot)
			rig.Equal(t, "text", tr.window.Text(), "It's\n")
			rig.Contains(t, tr.server.Seen()[2].Told+tr.last().Told, "That action failed", "Action:", `"Recorder"`)
			rig.Equal(t, "tools", len(tr.last().Tools), 0)
		})
	}
}

func TestAModelWithoutVisionWorksFromElements(t *testing.T) {
	t.Parallel()
	model, file := modeltest.Start(t), rig.WriteFile(t, "note.txt", "")
	turn := 0
	model.Respond = func(seen modeltest.Seen) reply {
		click := func(element string) reply {
			number := regexp.MustCompile(`\[(\d+)\] ` + element).FindStringSubmatch(seen.Told)
			if number == nil {
				t.Errorf("there is no %s in: %s", element, seen.Told)
				return finished
			}
			return calls(function("click", `{"element":`+number[1]+`}`))
		}
		turn++
		switch turn {
		case 1:
			return calls(function("launch", fmt.Sprintf(`{"command":"mousepad","args":["--disable-server",%q]}`, file)), function("wait", `{"for":{"window":"note.txt"}}`),
				function("type", `{"text":"Unseen"}`))
		case 2:
			rig.Contains(t, seen.Told, `= "Unseen"`)
			return click(`menu "File"`)
		case 3:
			return click(`menu item "Save" `)
		}
		return calls(function("ask_user", `{"question":"Is it saved?"}`))
	}
	reins := rig.NewHome(t, rig.Environ(t), "").WithModel(model).Serve()
	id := reins.Submit(agent.Request{Goal: "Write", Model: "ollama/blind", Desktop: "private", Allow: []string{"input", "launch"}})
	reins.Ended(id, "needs_input")
	rig.Equal(t, "the file", rig.ReadFile(file), "Unseen")
	rig.Equal(t, "notices", len(reins.Events(id, store.Notice)), 1)
	rig.Contains(t, reins.Events(id, store.Notice)[0].Text, "loading blind")
}

func TestLocalModelsGetLongerClocksAndClearRefusals(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, vendor{model: "ollama/qwen3-vl"}, "clocks: {step: 300ms}")
	rig.Contains(t, tr.Ended(tr.start("Think", reply{Silent: true}), "failed/timeout").Detail, "step clock ran out after 1.5s")
	for model, cure := range map[string]string{"ollama/absent": "ollama pull absent", "ollama/mute": "cannot call tools"} {
		tr.model = model
		rig.Contains(t, tr.Ended(tr.start("Go"), "failed/error").Detail, cure)
	}
	refuses(t, rig.NewHome(t, tr.screen.Env, "").CLI("run", "--model", "chat/x", "Go"), 1, "config.yaml", "url")
}

func TestAChatServerFromTheConfigGetsItsOwnKeyAndSettings(t *testing.T) {
	t.Parallel()
	screen, server := rig.NewScreen(t), modeltest.Start(t, calls(function("click", `{"x":250,"y":500}`)), finished)
	settings := fmt.Sprintf("model: chat/Org/Model\nmodels:\n  chat/Org/Model: {url: %q, coordinates: thousandths}", server.URL+"/v1")
	window, reins := screen.Recorder(), rig.NewHome(t, append(screen.Env, "OPENAI_API_KEY="+modeltest.Key), settings).Serve()
	rig.Contains(t, reins.Ended(reins.Goal("Click"), "failed/error").Detail, "401", "reins login chat") // OpenAI's key is not for it
	login := rig.Command(t, reins.Env, rig.Binary, "login", "chat")
	login.Stdin = strings.NewReader(modeltest.Key + "\r\n")
	login.Begin().Succeed()
	reins.Ended(reins.Goal("Click"), "completed")
	rig.Equal(t, "the click", window.Clicks()[0].At, image.Pt(320, 400))
}

func TestPickingALocalModelInTheDashboard(t *testing.T) {
	t.Parallel()
	d, model := unservedDesk(t, ""), modeltest.Start(t, calls(function("type", `{"text":"local"}`)), finished)
	d.Env = append(d.Env, "OLLAMA_HOST="+model.URL)
	page := d.Serve().Browse("")
	page.Click("#setup-title")
	page.Click(`#local-models [data-key="ollama/qwen3-vl:latest"]`)
	page.Shot("local-models")
	page.Type("Type")
	page.Click("#start")
	page.Shows("#task-facts", "ollama/qwen3-vl:latest")
	rig.Eventually(t, "an approval", func() bool { return len(d.Approvals()) == 1 })
	d.Answer(d.Approvals()[0], hitl.Once)
	page.Shows("#now-status", "Completed")
	rig.Equal(t, "text", d.window.Text(), "local")
}
