package api

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/ui/wire"
)

// fakeFleet notes what it is asked to do.
type fakeFleet struct {
	Fleet
	calls    chan string
	onSubmit func()
}

func newFleetServer(t *testing.T) (testServer, *fakeFleet) {
	fleet := &fakeFleet{calls: make(chan string, 10), onSubmit: func() {}}
	return newTestServer(t, fleet), fleet
}

func (f *fakeFleet) note(words ...any) { f.calls <- strings.TrimSpace(fmt.Sprintln(words...)) }

func (f *fakeFleet) expectCalls(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for len(f.calls) > 0 {
		got = append(got, <-f.calls)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the fleet was asked %q, want %q", got, want)
	}
}

func (f *fakeFleet) Submit(_ context.Context, request agent.Request) (string, error) {
	f.note("submit", request.On, request.Allow)
	f.onSubmit()
	return "ann_1", nil
}

func (f *fakeFleet) Continue(_ context.Context, id string, _ agent.FollowUp) error {
	f.note("continue", id)
	return nil
}

func (f *fakeFleet) Detail(_ context.Context, id string, _ bool) (store.TaskDetail, error) {
	return store.TaskDetail{Task: store.Task{ID: id, Title: "remote"}}, nil
}

func (f *fakeFleet) Pause(_ context.Context, id string, paused bool) error {
	f.note("pause", id, paused)
	return nil
}

func (f *fakeFleet) Stop(_ context.Context, id string) (control.Report, error) {
	f.note("stop", id)
	return control.Report{Stopped: 1}, nil
}

func (f *fakeFleet) AwaitStop() control.Report {
	return control.Report{Stopped: 2, Unconfirmed: []string{"bo"}}
}

func (f *fakeFleet) Resume() { f.note("resume") }

func (f *fakeFleet) Approvals(context.Context) []hitl.Request { return []hitl.Request{{ID: "asked"}} }

func (f *fakeFleet) Answer(_ context.Context, id string, decision hitl.Decision) error {
	f.note("answer", id, decision)
	return nil
}

func TestTheSameRoutesServeAFleetsTask(t *testing.T) {
	s, fleet := newFleetServer(t)
	s.expect(201, "ann_1", "POST /api/tasks", `{"goal":"x","on":"bo","allow":["input"]}`)
	s.expect(200, "remote", "GET /api/tasks/ann_1", "")
	for _, action := range []string{"pause", "resume", "stop"} {
		s.expect(200, "", "POST /api/tasks/ann_1/control", `{"action":"`+action+`"}`)
	}
	s.expect(201, "ann_1", "POST /api/tasks/ann_1/messages", "{}")
	s.expect(200, "asked", "GET /api/approvals", "")
	s.expect(200, "", "POST /api/approvals/asked", `{"decision":"deny"}`)
	s.expect(200, "", "POST /api/tasks/resume-all", "")
	fleet.expectCalls(t, "submit bo [input]", "pause ann_1 true", "pause ann_1 false", "stop ann_1", "continue ann_1", "answer asked deny", "resume")
}

func TestALocalTaskStaysLocalInAFleet(t *testing.T) {
	s, fleet := newFleetServer(t)
	id := s.startScript(`[{"hold":{"forever":true}}]`)
	s.eventsUntil(store.StepStarted, "task="+id)
	s.expect(200, `"changed":1`, "POST /api/tasks/pause-all", "")
	s.expect(200, "", "POST /api/tasks/"+id+"/control", `{"action":"resume"}`)
	s.expect(200, "Hold", "GET /api/tasks/"+id, "")
	s.expect(200, `{"stopped":3,"unconfirmed":["bo"],"unconfirmed_in_fleet":["bo"]}`, "POST /api/tasks/stop-all", "")
	fleet.expectCalls(t)
}

func TestAStopDuringASubmissionFollowsItIntoTheFleet(t *testing.T) {
	s, fleet := newFleetServer(t)
	fleet.onSubmit = func() { s.Runner.StopAll("a test") }
	s.expect(201, "ann_1", "POST /api/tasks", `{"goal":"x","on":"bo"}`)
	fleet.expectCalls(t, "submit bo []", "stop ann_1")
}

func TestACommandThatBeganBeforeAStopSendsNothingToTheFleet(t *testing.T) {
	s, fleet := newFleetServer(t)
	origin := fmt.Sprintf(`%s: {"began":%q}`, wire.OriginHeader, time.Now().Add(-time.Second).Format(time.RFC3339Nano))
	s.Latch.StoppedAll(control.StoppedBy("a test"))
	s.expect(409, `nothing was sent to the fleet","stopped":true`, "POST /api/tasks", `{"goal":"x","on":"bo"}`, origin)
	s.expect(409, `"stopped":true`, "POST /api/tasks/ann_1/messages", "{}", origin)
	fleet.expectCalls(t)
}
