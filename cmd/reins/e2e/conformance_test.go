package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// vendor is how one kind of model words its actions.
type vendor struct {
	model string
	// grid is the screen's size in its coordinates.
	grid image.Point
	// The actions are name, a space, and a format.
	click, typeText, key, drag, scrollDown string
	// malformed is a click with no place; functions says that even its own actions are functions.
	malformed      string
	functions      bool
	asksAboutRisks bool
}

func functionsOf(model string, grid image.Point) vendor {
	return vendor{
		model: model, grid: grid, functions: true, click: `click {"x":%d,"y":%d}`, typeText: `type {"text":%q}`, key: `key {"keys":"ctrl+s"}`,
		drag: `drag {"x":%d,"y":%d,"to_x":%d,"to_y":%d}`, scrollDown: `scroll {"x":%d,"y":%d,"dy":2}`, malformed: `click {"x":"left"}`,
	}
}

var vendors = []vendor{
	{
		model: "anthropic/claude-sonnet-5-5", grid: image.Pt(1280, 720), click: `left_click {"coordinate":[%d,%d]}`, typeText: `type {"text":%q}`,
		key: `key {"text":"ctrl+s"}`, drag: `left_click_drag {"start_coordinate":[%d,%d],"coordinate":[%d,%d]}`,
		scrollDown: `scroll {"coordinate":[%d,%d],"scroll_direction":"down","scroll_amount":2}`, malformed: `left_click {"coordinate":"left"}`,
	},
	{
		model: "openai/gpt-5.5", grid: image.Pt(1280, 720), asksAboutRisks: true, click: `click {"button":"left","x":%d,"y":%d}`, typeText: `type {"text":%q}`,
		key: `keypress {"keys":["CTRL","S"]}`, drag: `drag {"path":[{"x":%d,"y":%d},{"x":%d,"y":%d}]}`,
		scrollDown: `scroll {"x":%d,"y":%d,"scroll_x":0,"scroll_y":220}`, malformed: `click {"button":"left"}`,
	},
	{
		model: "gemini/gemini-3.6-flash", grid: image.Pt(1000, 1000), asksAboutRisks: true, click: `click {"x":%d,"y":%d,"intent":"To click"}`, typeText: `type {"text":%q}`,
		key: `hotkey {"keys":["Control","S"]}`, drag: `drag_and_drop {"start_x":%d,"start_y":%d,"destination_x":%d,"destination_y":%d}`,
		scrollDown: `scroll {"x":%d,"y":%d,"direction":"down","magnitude_in_pixels":200}`, malformed: `click {"y":5}`,
	},
	functionsOf("chat/some/model", image.Pt(1280, 720)),
	functionsOf("ollama/qwen3-vl", image.Pt(1000, 1000)),
	functionsOf("ollama/qwen2.5vl", image.Pt(1260, 700)),
}

var fullHD = image.Pt(1920, 1080)

// do words an action. A point among its arguments is in screen pixels.
func (v vendor) do(action string, args ...any) call {
	var words []any
	for _, arg := range args {
		if at, isPoint := arg.(image.Point); isPoint {
			words = append(words, at.X*v.grid.X/fullHD.X, at.Y*v.grid.Y/fullHD.Y)
		} else {
			words = append(words, arg)
		}
	}
	name, input, _ := strings.Cut(fmt.Sprintf(action, words...), " ")
	return call{Name: name, Input: input, Function: v.functions}
}

func function(name, input string) call { return call{Name: name, Input: input, Function: true} }

// trial is one vendor on a scaled screen.
type trial struct {
	desk
	vendor
	server *modeltest.Server
}

func forEachVendor(t *testing.T, settings string, test func(*testing.T, trial)) {
	for _, v := range vendors {
		t.Run(v.model, func(t *testing.T) {
			t.Parallel()
			test(t, newTrial(t, v, settings))
		})
	}
}

func newTrial(t *testing.T, v vendor, settings string) trial {
	screen, server := rig.NewScreenOf(t, fullHD), modeltest.Start(t)
	reins := rig.NewHome(t, screen.Env, settings).WithModel(server).Serve()
	return trial{desk{screen: screen, window: screen.Recorder(), person: screen.Person(), Reins: reins}, v, server}
}

func (tr trial) start(goal string, replies ...reply) string {
	tr.server.Add(replies...)
	return tr.Submit(agent.Request{Goal: goal, Model: tr.model, Allow: []string{"input", "launch"}})
}

func (tr trial) say(t *testing.T, id, text string, replies ...reply) {
	tr.server.Add(replies...)
	rig.Must(t, tr.Client.Continue(t.Context(), id, agent.FollowUp{Text: text}))
}

// last is the latest request.
func (tr trial) last() modeltest.Seen { return tr.server.Seen()[len(tr.server.Seen())-1] }

func calls(list ...call) reply { return reply{Calls: list} }

var finished = reply{Text: "Done."}

func within2px(t *testing.T, what string, got, want image.Point) {
	t.Helper()
	if !got.Sub(want).In(image.Rect(-2, -2, 3, 3)) {
		t.Errorf("%s is at %v, want %v", what, got, want)
	}
}

func TestEveryVendorFinishesATaskInARealEditor(t *testing.T) {
	rig.Slow(t)
	forEachVendor(t, "", func(t *testing.T, tr trial) {
		file, far := rig.WriteFile(t, "note.txt", ""), image.Pt(700, 600)
		id := tr.start("Write a note",
			reply{Text: "First the pointer.", Calls: []call{tr.do(tr.click, spot), tr.do(tr.drag, spot, far), tr.do(tr.scrollDown, far)}},
			reply{Status: 429, RetryAfter: "0.1"}, reply{Text: "Cut off", Break: true},
			calls(function("launch", fmt.Sprintf(`{"command":"mousepad","args":["--disable-server",%q]}`, file)), function("ask_user", `{"question":"Which words?"}`)))
		rig.Equal(t, "the question", tr.Ended(id, "needs_input").Detail, "Which words?")
		rig.Equal(t, "retries", len(tr.Events(id, store.ModelRetry)), 2)
		tr.screen.AwaitWindow("note.txt")
		tr.say(t, id, "Say Grüße", calls(function("focus", `{"title":"note.txt"}`), tr.do(tr.typeText, "Grüße, 世界"), tr.do(tr.key)), finished)
		tr.Answer(tr.Asked(id), hitl.Task)
		task := tr.Ended(id, "completed")
		rig.Eventually(t, "the file", func() bool { return rig.ReadFile(file) == "Grüße, 世界" })

		presses := tr.window.Clicks()
		if len(presses) != 4 || presses[1].Code != 1 || presses[3].Code != 5 {
			t.Fatalf("the window got %v:\n%s", presses, tr.CLI("show", id).Succeed())
		}
		within2px(t, "the click", presses[0].At, spot)
		within2px(t, "the drag's end", tr.window.Got(xproto.ButtonRelease)[1].At, far)
		rig.Contains(t, tr.server.Seen()[4].Told, "Say Grüße")
		rig.Contains(t, fmt.Sprint(tr.last().Tools), "launch", "windows", "focus", "elements", "ask_user")
		rig.Equal(t, "the first reply", task.Replies[0].Text+fmt.Sprint(task.Replies[0].Usage.Total()), "First the pointer.150")
		if shots := tr.last().Images; len(shots) > 0 && tr.grid.X != 1000 {
			rig.Equal(t, "the screenshot's size", shots[len(shots)-1], tr.grid)
		}
	})
}

func TestEveryVendorHearsOfABatchThatFailsMidway(t *testing.T) {
	rig.Slow(t)
	forEachVendor(t, "", func(t *testing.T, tr trial) {
		faults := []call{tr.do(tr.click, image.Pt(5000, 10)), tr.do(tr.malformed), tr.do("teleport {}"), function("launch", `{"comand":"x"}`)}
		says := []string{"off the screen", "click", "teleport", `did you mean "command"?`}
		if strings.HasPrefix(tr.model, "chat/") || strings.HasPrefix(tr.model, "openai/") {
			faults, says = append(faults, function("launch", `{"command":`)), append(says, "not valid JSON")
		}
		var replies []reply
		for _, fault := range faults {
			replies = append(replies, calls(tr.do(tr.typeText, "a"), fault, tr.do(tr.click, spot)))
		}
		tr.Ended(tr.start("Fumble", append(replies, finished)...), "completed")
		for i, seen := range tr.server.Seen()[1:] {
			rig.Contains(t, seen.Told, says[i])
			if !strings.Contains(seen.Told, "Not executed") && !strings.Contains(seen.Told, "Only the first 1 of these 3") {
				t.Errorf("the model was not told what did not run: %s", seen.Told)
			}
		}
		rig.Equal(t, "input", fmt.Sprint(tr.window.Text(), len(tr.window.Clicks())), strings.Repeat("a", len(faults))+"0")
	})
}

func TestAVendorsSafetyPromptAlwaysAsks(t *testing.T) {
	for _, v := range slices.DeleteFunc(slices.Clone(vendors), func(v vendor) bool { return !v.asksAboutRisks }) {
		t.Run(v.model, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, v, "")
			risky := reply{Safety: "This buys something.", Calls: []call{tr.do(tr.click, spot)}}
			id := tr.start("Shop", risky, risky)
			for i, decision := range []hitl.Decision{hitl.Task, hitl.Deny} {
				request := tr.Asked(id)
				rig.Equal(t, "the request", fmt.Sprint(request.Scope, " ", request.Reason), "safety This buys something.")
				rig.Equal(t, "clicks before the answer", len(tr.window.Clicks()), i)
				tr.Answer(request, decision)
			}
			tr.Ended(id, "stopped/denied")
			tr.say(t, id, "Leave it", finished)
			tr.Ended(id, "completed")
			rig.Contains(t, tr.last().Told, "Shop", "was denied", "Leave it")
			rig.Equal(t, "clicks", len(tr.window.Clicks()), 1)
		})
	}
}

func TestEveryVendorGoesOnAfterAStopAtEachBoundary(t *testing.T) {
	rig.Slow(t)
	forEachVendor(t, "ring_delay: 5s", func(t *testing.T, tr trial) {
		id := tr.start("Begin", reply{Silent: true})
		stop := func(what string, reached func() bool, next reply) {
			t.Helper()
			rig.Eventually(t, what, reached)
			tr.StopAll()
			tr.Ended(id, userStop)
			rig.Eventually(t, "the connection to close", func() bool { return tr.server.Open() == 0 })
			before := len(tr.server.Seen())
			tr.say(t, id, "After "+what, next)
			rig.Eventually(t, "the follow-up", func() bool { return len(tr.server.Seen()) > before })
			rig.Contains(t, tr.last().Told, "After "+what)
		}
		batch := calls(tr.do(tr.typeText, "a"), tr.do(tr.click, spot), tr.do(tr.typeText, "never"))
		stop("a silent model", func() bool { return tr.server.Open() == 1 }, reply{Text: "Half", Stall: true})
		stop("half an answer", func() bool { return len(tr.Events(id, store.ReplyText)) == 2 }, reply{Status: 503, RetryAfter: "200"})
		stop("a back-off", func() bool { return len(tr.Events(id, store.ModelRetry)) == 1 }, batch)
		stop("an approval", func() bool { return len(tr.Approvals()) == 1 }, batch)
		tr.Answer(tr.Asked(id), hitl.Task)
		stop("the middle of a batch", func() bool { return tr.screen.HasRing(spot) }, finished)
		tr.Ended(id, "completed")
		rig.Contains(t, tr.last().Told, "press not sent")
		rig.Contains(t, tr.last().Body, "Begin", "After a silent model")
		if strings.Contains(tr.last().Body, "Half") {
			t.Error("half an answer is in the history")
		}
		rig.Equal(t, "input", fmt.Sprint(tr.window.Text(), len(tr.window.Clicks())), "a0")
	})
}

func TestEveryVendorNeverGetsARejectedRequestAgain(t *testing.T) {
	forEachVendor(t, "", func(t *testing.T, tr trial) {
		id := tr.start("The goal", calls(tr.do(tr.typeText, "once")), reply{Status: 400, Message: "prompt is too long"}, calls(function("windows", `{}`)), reply{Status: 400})
		rig.Contains(t, tr.Ended(id, "failed/error").Detail, "answered 400")
		rig.Contains(t, tr.server.Seen()[2].Told, "history has been shortened", "The goal", "once")
		tr.say(t, id, "Try again", finished)
		tr.Ended(id, "completed")
		rig.Equal(t, "text", tr.window.Text(), "once")
	})
}

func TestEveryVendorsHistoryStaysShort(t *testing.T) {
	rig.Slow(t)
	forEachVendor(t, "", func(t *testing.T, tr trial) {
		turns, summaries := 0, 0
		tr.server.Respond = func(seen modeltest.Seen) reply {
			if strings.Contains(seen.Told, conversation.SummaryRequest) {
				summaries++
				return reply{Text: "The code is 4711."}
			}
			turns++
			if turns > 210 {
				return finished
			}
			tr.window.Paint(uint32(turns))
			if tr.model == vendors[0].model {
				return calls(act("screenshot", `{}`))
			}
			return calls(function("cursor", `{}`))
		}
		id := tr.start("The long goal")
		for turn := 20; turn <= 200; turn += 20 {
			rig.Eventually(t, "twenty more turns", func() bool { return len(tr.server.Seen()) >= turn })
		}
		task := tr.Ended(id, "completed")
		most := slices.MaxFunc(tr.server.Seen(), func(a, b modeltest.Seen) int { return len(a.Images) - len(b.Images) })
		least, limit := 2, 8
		switch tr.model {
		case vendors[0].model:
			limit = 61
		case vendors[1].model: // beside its computer tool, OpenAI takes one picture that answers no action
			least, limit = 1, 1
		}
		if summaries == 0 || len(most.Images) > limit || len(most.Images) < least {
			t.Errorf("%d summaries, and up to %d images in a request", summaries, len(most.Images))
		}
		afterSummary := slices.IndexFunc(tr.server.Seen(), func(seen modeltest.Seen) bool { return strings.Contains(seen.Told, "4711") })
		rig.Contains(t, tr.server.Seen()[afterSummary].Told, "The long goal")
		rig.Equal(t, "screenshots after the summary", len(tr.server.Seen()[afterSummary].Images), 1)
		rig.Equal(t, "usage", task.Usage.Total(), int64(150*(turns+summaries)))
	})
}
