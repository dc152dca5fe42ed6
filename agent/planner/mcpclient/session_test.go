package mcpclient

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
)

const testLimit = 45 * time.Second

// bench is a session whose every call waits for an approval, and then acts.
type bench struct {
	t       *testing.T
	session *Session
	run     Run
	approve chan struct{}
	acted   atomic.Int32
}

func newBench(t *testing.T) *bench {
	controls, _ := new(control.Registry).Register()
	p := New(Options{Session: t.Context(), IdleAfter: time.Hour, Holds: func(hitl.Scope) bool { return false }})
	b := &bench{t: t, session: NewSession(), approve: make(chan struct{})}
	b.run = Run{Planner: p, Control: controls, Limit: testLimit, Obstacle: func() Obstacle { return Obstacle{Words: "waits", Idle: true} }}
	b.run.ReadOnly = func(tool string) bool { return tool == "screenshot" }
	go func() {
		var news planner.News
		for {
			turn, _ := p.Next(controls.Context(), news)
			if turn.Done {
				return
			}
			news = planner.News{Results: []planner.Result{b.carryOut(control.WithRunOf(turn.Calls[0].Wanted, controls.Context()))}}
		}
	}()
	return b
}

func (b *bench) carryOut(ctx context.Context) planner.Result {
	select {
	case <-b.approve:
	case <-ctx.Done():
	}
	if err := control.AwaitResume(ctx); err != nil {
		return planner.Result{Err: err}
	}
	b.acted.Add(1)
	return planner.Result{Text: "acted"}
}

// expect makes a request, and checks its answer and how often a call has acted by then.
func (b *bench) expect(tool, args, want string, acted int32) {
	b.t.Helper()
	began := time.Now()
	result := b.session.Call(b.t.Context(), b.run, tool, json.RawMessage(args))
	told := result.Text
	if result.Err != nil {
		told = result.Err.Error()
	}
	if !strings.Contains(told, want) || b.acted.Load() != acted || time.Since(began) > testLimit {
		b.t.Errorf("%s %s: got %q after %s and %d actions, want %q and %d", tool, args, told, time.Since(began), b.acted.Load(), want, acted)
	}
}

func TestAPendingCallActsOnlyOnceItsClientIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		b.expect("click", `{}`, `pending: click waits. Call keep_waiting with {"round":1}`, 0)
		b.expect(KeepWaiting, `{"round":1}`, `{"round":2}`, 0)
		b.approve <- struct{}{}
		time.Sleep(abandonAfter - time.Second)
		b.expect(KeepWaiting, `{"cancel":"yes"}`, "true or false", 0)
		b.expect(KeepWaiting, ``, "acted", 1)
		b.expect(KeepWaiting, ``, "no call is pending", 1)
	})
}

func TestAPendingCallThatIsGivenUpNeverActs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		b.expect("click", `{}`, "pending", 0)
		b.approve <- struct{}{}
		b.expect(KeepWaiting, `{"cancel":true}`, "cancelled", 0)

		b.expect("click", `{}`, "pending", 0)
		b.approve <- struct{}{}
		time.Sleep(abandonAfter + time.Second)
		b.expect("click", `{}`, "did not come back", 0)

		close(b.approve)
		b.expect("click", `{}`, "acted", 1)
	})
}

func TestNoActionOvertakesAPendingOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		for _, tool := range []string{"click", "type"} {
			time.AfterFunc(time.Second, func() { b.expect(tool, `{}`, "not done", 0) })
		}
		b.expect("click", `{}`, "pending", 0)
		synctest.Wait()
		b.expect("type", `{}`, "not done, as an earlier call is pending", 0)
		close(b.approve)
		b.expect(KeepWaiting, ``, "acted", 1)
	})
}
