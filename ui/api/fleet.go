package api

import (
	"context"
	"net/http"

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
	Detail(ctx context.Context, id string) (store.TaskDetail, error)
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
