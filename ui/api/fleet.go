package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"reins/agent"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/ui/fleet/fleetinfo"
)

// Fleet is this daemon's membership of a fleet.
type Fleet interface {
	Overview(ctx context.Context) fleetinfo.Overview
	Task(ctx context.Context, id string) (fleetinfo.Task, error)
	// Detail may leave out the task's runs and steps if brief is set.
	Detail(ctx context.Context, id string, brief bool) (store.TaskDetail, error)
	// Sent lists the tasks that this member has queued, newest first.
	Sent(ctx context.Context) []store.Task
	// Follow reports the tasks of which there is news, until ctx ends or report fails.
	Follow(ctx context.Context, report func(id string, status store.Status) error)
	Call(ctx context.Context, id string, call fleetinfo.Call) (fleetinfo.Response, error)
	Submit(ctx context.Context, request agent.Request) (id string, err error)
	Continue(ctx context.Context, id string, followUp agent.FollowUp) error
	Pause(ctx context.Context, id string, paused bool) error
	Stop(ctx context.Context, id string) (control.Report, error)
	// StopAll stops all that this member may control.
	StopAll(ctx context.Context) (control.Report, error)
	// AwaitStop waits for the workers to confirm the latest stop of this member's own tasks.
	AwaitStop() control.Report
	// Resume lets this member take tasks again after a stop.
	Resume()
	Approvals(ctx context.Context) []hitl.Request
	Answer(ctx context.Context, id string, decision hitl.Decision) error
}

// inFleet guards a route that is about the fleet itself.
func (s *Server) inFleet(handle route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if s.Fleet == nil {
			return refuse(http.StatusConflict, "this daemon is in no fleet: start it with `reins serve --fleet URL`")
		}
		return handle(w, r)
	}
}

func (s *Server) getFleet(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, s.Fleet.Overview(r.Context()))
}

func (s *Server) getFleetTask(w http.ResponseWriter, r *http.Request) error {
	task, err := s.Fleet.Task(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, task)
}

func (s *Server) stopFleet(w http.ResponseWriter, r *http.Request) error {
	report, err := s.Fleet.StopAll(r.Context())
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, report)
}

func (s *Server) resumeFleet(w http.ResponseWriter, _ *http.Request) error {
	s.Fleet.Resume()
	return replyDone(w, nil)
}

// announceFleetTasks tells a page of each change in a task whose events are in another machine's log.
func (s *Server) announceFleetTasks(ctx context.Context, send func([]store.Entry) error) {
	if s.Fleet == nil {
		return
	}
	s.Fleet.Follow(ctx, func(id string, status store.Status) error {
		// This worker's own events say more, and sooner.
		if !isElsewhere(ctx, s.Store, id) {
			return nil
		}
		notice, _ := json.Marshal(store.Event{Type: store.TaskChanged, TaskID: id, At: time.Now(), Status: status}) // plain data cannot fail
		return send([]store.Entry{{Data: notice}})
	})
}
