package api

import (
	"net/http"

	"reins/hitl"
	"reins/ui/wire"
)

// trigger names where a request came from, for the log.
func (s *Server) trigger(r *http.Request) string {
	switch {
	case !s.hasToken(r):
		return "the dashboard"
	case r.UserAgent() == wire.CommandLineAgent:
		return "the command line"
	}
	return "the API"
}

func (s *Server) controlTask(w http.ResponseWriter, r *http.Request) error {
	order, err := read[wire.Control](w, r)
	if err != nil {
		return err
	}
	ctx, id := r.Context(), r.PathValue("id")
	if err := s.mustBePerson(order.Action == "resume" && !s.hasToken(r)); err != nil {
		return err
	}
	switch order.Action {
	case "pause":
		return done(w, s.Tasks.Pause(ctx, id, "paused from "+s.trigger(r)))
	case "resume":
		return done(w, s.Tasks.Resume(ctx, id))
	case "stop":
		report, err := s.Tasks.Stop(ctx, id, s.trigger(r), func() { tellWaiting(w, r) })
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, report)
	}
	return refuse(http.StatusBadRequest, `the action must be "pause", "resume" or "stop", not %q`, order.Action)
}

func (s *Server) stopAll(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, s.Tasks.StopAll(s.trigger(r), func() { tellWaiting(w, r) }))
}

// tellWaiting tells `reins stop`, which kills a daemon that is slow to answer, that only the fleet is still to be heard.
// Other clients are not told, as some take any interim answer for the final one.
func tellWaiting(w http.ResponseWriter, r *http.Request) {
	if r.UserAgent() == wire.CommandLineAgent {
		w.WriteHeader(http.StatusProcessing)
	}
}

func (s *Server) pauseAll(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, wire.Changed{Changed: s.Tasks.PauseAll("paused from " + s.trigger(r))})
}

func (s *Server) resumeAll(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, wire.Changed{Changed: s.Tasks.ResumeAll()})
}

func (s *Server) listApprovals(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, s.Tasks.Approvals(r.Context()))
}

func (s *Server) answerApproval(w http.ResponseWriter, r *http.Request) error {
	answer, err := read[wire.Answer](w, r)
	if err == nil && answer.Decision != hitl.Deny {
		err = s.mustBePerson(answer.Typed || !s.hasToken(r))
	}
	if err != nil {
		return err
	}
	return done(w, s.Tasks.Answer(r.Context(), r.PathValue("id"), answer.Decision))
}

func (s *Server) listGrants(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Runner.Grants())
}

func (s *Server) revokeGrant(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Runner.Revoke(r.Context(), r.PathValue("id"), hitl.Scope(r.PathValue("scope"))))
}

func (s *Server) rearm(w http.ResponseWriter, r *http.Request) error {
	s.Desktop.Rearm()
	return s.getStatus(w, r)
}

func (s *Server) getStatus(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Status())
}

func (s *Server) quit(w http.ResponseWriter, _ *http.Request) error {
	s.Quit()
	return done(w, nil)
}
