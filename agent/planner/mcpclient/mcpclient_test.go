package mcpclient

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/picture"
)

func TestEachCallIsATurnAndGetsOneAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, _ := new(control.Registry).Register()
		p := New(Options{Session: context.Background(), IdleAfter: time.Minute, Holds: func(hitl.Scope) bool { return true }})
		_, _ = p.Prepare(run.Context(), tools.Registry{{Name: "click", Scope: hitl.Input}})
		answers := make(chan planner.Result, 2)
		call := func() { answers <- p.Call(t.Context(), "click", nil) }
		next := func(results ...planner.Result) planner.Turn {
			turn, err := p.Next(run.Context(), planner.News{Results: results})
			if err != nil {
				t.Fatal(err)
			}
			return turn
		}

		go call()
		action, look := next(), next(planner.Result{Text: "Clicked"})
		seen, began := new(picture.Picture), time.Now()
		idle := next(planner.Result{Picture: seen})
		if answer := <-answers; action.Calls[0].Tool != "click" || look.Calls[0].Tool != "screenshot" || answer.Text != "Clicked" || answer.Picture != seen {
			t.Errorf("the turns were %+v and %+v, and the answer %+v", action, look, answer)
		}
		if !idle.Idle || time.Since(began) != time.Minute {
			t.Errorf("after %s the turn was %+v", time.Since(began), idle)
		}

		go call()
		go call()
		next()
		stop := errors.New("stopped")
		p.Close(planner.News{}, stop)
		if first, second := <-answers, <-answers; !errors.Is(first.Err, stop) || !errors.Is(second.Err, stop) {
			t.Errorf("the call under way and the one behind it got %v and %v", first.Err, second.Err)
		}
	})
}
