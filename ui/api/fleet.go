package api

import (
	"context"
	"net/http"

	"reins/ui/fleet"
)

var errNoFleet = refuse(http.StatusConflict, "this daemon is in no fleet: start it with `reins serve --fleet URL`")

// elsewhere reports whether a task is the fleet's, and not live on this worker.
func (s *Server) elsewhere(ctx context.Context, id string) bool {
	if s.Fleet == nil || !fleet.IsTask(id) {
		return false
	}
	task, unknown := s.Runner.Task(ctx, id)
	return unknown != nil || !task.Status.Live()
}

// known reports whether a task is in this daemon's own log.
func (s *Server) known(ctx context.Context, id string) bool {
	if s.Fleet == nil || !fleet.IsTask(id) {
		return true
	}
	_, unknown := s.Store.Task(ctx, id)
	return unknown == nil
}

func (s *Server) getFleet(w http.ResponseWriter, r *http.Request) error {
	if s.Fleet == nil {
		return errNoFleet
	}
	return reply(w, http.StatusOK, s.Fleet.Overview(r.Context()))
}

func (s *Server) getFleetTask(w http.ResponseWriter, r *http.Request) error {
	if s.Fleet == nil {
		return errNoFleet
	}
	task, err := s.Fleet.Task(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, task)
}

func (s *Server) stopFleet(w http.ResponseWriter, r *http.Request) error {
	if s.Fleet == nil {
		return errNoFleet
	}
	report, err := s.Fleet.StopAll(r.Context())
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, report)
}

func (s *Server) resumeFleet(w http.ResponseWriter, _ *http.Request) error {
	if s.Fleet == nil {
		return errNoFleet
	}
	s.Fleet.Resume()
	return done(w, nil)
}

func (s *Server) controlElsewhere(w http.ResponseWriter, r *http.Request, action string) error {
	if action != "stop" {
		return done(w, s.Fleet.Pause(r.Context(), r.PathValue("id"), action == "pause"))
	}
	tellWaiting(w, r)
	report, err := s.Fleet.Stop(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, report)
}
