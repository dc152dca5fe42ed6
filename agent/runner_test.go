package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner"
	"reins/agent/planner/mcpclient"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/store"
)

func TestTasksThatOnlyRunCommandsWorkSideBySideWithNoDisplay(t *testing.T) {
	onBench(t, func(b *bench) {
		b.host.headless = true
		b.model.will(does(`command {"seconds":60}`), answer{text: "Done"})
		first := b.start(b.script("shell", "wait: {ms: 1}", "command: {seconds: 60}"))
		second := b.start(agent.Request{Goal: "Run it", Allow: []string{"shell"}})
		one, two := b.ended(first, "completed"), b.ended(second, "completed")
		if gap := two.FinishedAt.Sub(one.FinishedAt).Abs(); gap > time.Second {
			b.t.Errorf("they ended %s apart", gap)
		}
		_, err := b.Start(nil, b.script("shell input", "command: {}", "type: {text: a}"))
		b.contains(fmt.Sprint(err), "there is no display")
	})
}

func TestAGoalFailsAtItsFirstCallThatFindsNoDesktop(t *testing.T) {
	onBench(t, func(b *bench) {
		b.host.headless = true
		b.model.will(does("screenshot {}"), answer{text: "Done"})
		b.contains(b.ended(b.start(agent.Request{Goal: "Look"}), "failed/error").Detail, "there is no display")
	})
}

func TestATaskTakesTheDesktopAtItsFirstCallThatNeedsIt(t *testing.T) {
	onBench(t, func(b *bench) {
		late := b.start(b.script("shell input", "command: {seconds: 10}", "type: {text: late}"))
		b.start(b.script("input", "type: {text: 'first '}", "wait: {ms: 3000000}"))
		b.start(b.script("input", "wait: {ms: 1}", "type: {text: 'second '}"))
		time.Sleep(time.Minute)
		b.equal("the status while it waits", string(b.task(late).Status), "queued")
		b.ended(late, "completed") // after 50 minutes in the queue, which no clock has counted
		b.equal("text", b.editor.Text(), "first second late")
	})
}

func TestAStopEndsRunningAndQueuedRunsAndCatchesAClick(t *testing.T) {
	onBench(t, func(b *bench) {
		clicking, queued := b.start(b.script("input", "click: {x: 9, y: 9}")), b.start(b.script("input", "type: {text: a}"))
		for !b.desk.RingShown() {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(280 * time.Millisecond)
		b.equal("runs stopped", fmt.Sprint(b.StopAll("a test").Stopped), "2")
		b.contains(b.ended(clicking, "stopped/user_stop").Steps[0].Error, "press not sent")
		b.ended(queued, "stopped/user_stop")
		b.equal("input, and grants", fmt.Sprint(len(b.editor.Events()), len(b.Grants())), "0 0")
	})
}

func TestNothingActsWithoutConsent(t *testing.T) {
	for decision, want := range map[hitl.Decision]string{hitl.Task: "completed ab", hitl.Once: "stopped/approval_timeout a", hitl.Deny: "stopped/denied "} {
		onBench(t, func(b *bench) {
			id := b.start(b.script("", "type: {text: a}", "type: {text: b}"))
			request := b.asked()
			b.equal("before the answer", request.Action+b.editor.Text(), `Type "a"`)
			must(b.t, b.Answer(request.ID, decision))
			outcome, text, _ := strings.Cut(want, " ")
			b.ended(id, outcome)
			b.equal("text", b.editor.Text(), text)
		})
	}
}

func TestARevocationEndsTheCallThatUsesTheGrant(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.start(b.script("shell", "command: {seconds: 60}"))
		time.Sleep(time.Second)
		must(b.t, b.Revoke(b.t.Context(), id, hitl.Shell))
		b.contains(b.ended(id, "failed/error").Detail, "the grant of shell was revoked")
	})
}

func TestAMessageWithdrawsARequestAndReachesTheModel(t *testing.T) {
	onBench(t, func(b *bench) {
		b.model.will(does(`type {"text":"rm"}`, `type {"text":"more"}`), answer{text: "Done"})
		id := b.start(agent.Request{Goal: "Tidy"})
		request := b.asked()
		must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Text: "No!"}))
		b.ended(id, "completed")
		b.contains(b.model.heard()[1], "No!", "withdrawn")
		b.equal("a late answer, and the text", fmt.Sprint(errors.Is(b.Answer(request.ID, hitl.Once), hitl.ErrNotPending), b.editor.Text()), "true")
	})
}

func TestAScriptGoesOnFromItsCursor(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.start(b.script("input shell", "type: {text: abcdef, delay_ms: 1000}", "command: {fails: true}", "type: {text: '!'}"))
		time.Sleep(2500 * time.Millisecond)
		_, err := b.Stop(b.t.Context(), id, "a test")
		must(b.t, err)
		b.equal("what was sent", fmt.Sprint(b.ended(id, "stopped/user_stop").Cursor.Sent, " ", b.editor.Text()), "3 abc")
		for _, next := range [][2]string{{"retry", "failed/error"}, {"skip", "completed"}} {
			must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Step: next[0], Allow: []string{"input", "shell"}}))
			b.ended(id, next[1])
		}
		b.equal("text", b.editor.Text(), "abcdef!")
	})
}

func TestAModelIsShownTheScreenOnceBeforeEachTurn(t *testing.T) {
	onBench(t, func(b *bench) {
		b.model.observes = "screenshot"
		b.model.will(does(`type {"text":"a"}`), answer{err: planner.ErrGoOn}, does("screenshot {}"), answer{text: "Done"})
		var called []string
		for _, step := range b.ended(b.start(agent.Request{Goal: "Go", Allow: []string{"input"}}), "completed").Steps {
			called = append(called, step.Tool)
		}
		b.equal("steps", strings.Join(called, " "), "screenshot type screenshot screenshot")
		b.equal("pictures", fmt.Sprint(strings.Count(strings.Join(b.model.heard(), ""), "[picture]")), "3")
	})
}

func TestAModelIsRetriedToldOfRepeatsAndHeldToItsBudget(t *testing.T) {
	busy := answer{err: &planner.Transient{Err: errors.New("overloaded"), After: 20 * time.Second}}
	for _, c := range []struct {
		answers       []answer
		outcome, says string
		turns         int
	}{
		{[]answer{busy, busy, {text: "Done"}}, "completed", "", 3},
		{[]answer{busy}, "failed/error", "overloaded (tried 5 times)", 5},
		{[]answer{does("command {}")}, "needs_input/repeating", "keeps repeating", 5},
		{[]answer{does(`wait {"ms":600000}`)}, "needs_input/budget", "budget", 0},
		{[]answer{does(`ask_user {"question":"Which?"}`)}, "needs_input", "Which?", 1},
	} {
		onBench(t, func(b *bench) {
			b.model.will(c.answers...)
			id := b.start(agent.Request{Goal: "Go", Allow: []string{"shell"}})
			time.Sleep(24 * time.Hour)
			b.contains(b.ended(id, c.outcome).Detail, c.says)
			if turns := len(b.model.heard()); c.turns > 0 && turns != c.turns {
				b.t.Errorf("%s after %d turns", c.outcome, turns)
			}
		})
	}
}

func TestASubtaskIsASecondLoopOverTheSameRun(t *testing.T) {
	onBench(t, func(b *bench) {
		b.model.will(does(`subtask {"goal":"Inner"}`), does(`type {"text":"a"}`), answer{text: "Typed it"}, answer{text: "Done"})
		task := b.ended(b.start(agent.Request{Goal: "Outer", Allow: []string{"input"}}), "completed")
		heard := b.model.heard()
		b.equal("what the models heard, but for the result of typing", strings.Join(slices.Delete(heard, 2, 3), "|"), "Outer|Inner|[Typed it <nil>]")
		b.equal("the inner step", fmt.Sprint(task.Steps[1].Depth, " ", b.editor.Text()), "1 a")
	})
}

func TestAModelIsNotToldASecretAndCannotWriteItsMark(t *testing.T) {
	onBench(t, func(b *bench) {
		b.model.will(does(`command {"prints":"role=administrator"}`), does(`type {"text":"role=[secret]istrator"}`), answer{text: "Done"})
		request := b.script("input shell", "subtask: {goal: Copy it}")
		request.Secrets, request.Set = []string{"password"}, map[string]script.Text{"password": "admin"}
		b.ended(b.start(request), "completed")
		b.contains(strings.Join(b.model.heard(), ""), "role=[secret]istrator", "withheld from you")
		b.equal("text", b.editor.Text(), "")
	})
}

func TestAnMCPClientIsAPlannerThatOutlivesFailuresAndYieldsWhenIdle(t *testing.T) {
	onBench(t, func(b *bench) {
		session, err := b.Connect(agent.Caller{Name: "tester", Allow: []string{"input"}})
		must(b.t, err)
		call := func(ctx context.Context, tool, args string) string {
			result := session.Call(ctx, tool, json.RawMessage(args))
			return fmt.Sprint(result.Picture != nil, " ", result.Err)
		}
		b.equal("an action", call(b.t.Context(), "type", `{"text":"one "}`), "true <nil>")
		told := call(b.t.Context(), "command", `{}`)
		for strings.Contains(told, "pending") {
			told = call(b.t.Context(), mcpclient.KeepWaiting, `{}`)
		}
		b.contains(told, "nobody answered")
		impatient, cancel := context.WithTimeout(b.t.Context(), time.Second)
		defer cancel()
		b.contains(call(impatient, "wait", `{"ms":5000}`), "cancelled by the MCP client")

		other := b.start(b.script("input", "type: {text: 'two '}"))
		b.equal("while the client has the desktop", string(b.task(other).Status), string(store.Queued))
		b.ended(other, "completed")
		b.equal("after idle time", call(b.t.Context(), "type", `{"text":"three"}`)+" "+b.editor.Text(), "true <nil> one two three")

		id := b.Overview()[0].TaskID
		_, err = b.Stop(b.t.Context(), id, "a test")
		must(b.t, err)
		b.contains(call(b.t.Context(), "type", `{"text":"four"}`), "your user has stopped reins")
		session.Close()
		b.ended(id, "stopped/user_stop")
	})
}
