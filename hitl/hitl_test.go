package hitl

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"reins/control"
)

func TestCompetingAnswersAndAStopSettleOnce(t *testing.T) {
	for range 500 {
		var broker Broker
		run, _ := new(control.Registry).Register()
		question := broker.Open(run, "task", []Scope{Screen}).Ask(Request{Scope: Input})
		var accepted atomic.Value
		var wg sync.WaitGroup
		for _, decision := range []Decision{Once, Task, Deny} {
			wg.Go(func() {
				if broker.Answer(question.ID, decision) == nil && accepted.Swap(decision) != nil {
					t.Error("two answers were taken")
				}
			})
		}
		wg.Go(func() { run.Stop(control.StoppedBy("the test")) })
		decision, err := question.Await(run.Context(), time.Hour)
		wg.Wait()
		if want, _ := accepted.Load().(Decision); decision != want || err == nil && decision != Once && decision != Task {
			t.Fatalf("the run heard %q (%v), and %q was taken", decision, err, want)
		}
		if len(broker.Grants())+len(broker.Pending()) > 0 {
			t.Fatal("a grant or a request outlived the stop")
		}
	}
}

func TestParseScope(t *testing.T) {
	for text, want := range map[string]Scope{
		"Input": Input, "shell": "shell", "files:/Docs": "files:/Docs", "files:a/../b": "files:/from/b", "": "", "all": "", "files": "", "input:Editor": "input:editor", "input:": "", "shell:ls": "",
		"read:a": "read:/from/a", "read": "", "read:": "", "safety": "", "step": "", "mcp": "", "mcp:Hub": "mcp:Hub", "profile:work": "profile:work", "profile:../x": "",
	} {
		if got, err := ParseScope(text, "/from"); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}
