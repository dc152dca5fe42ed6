package api

import (
	"net/http"
	"os"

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
	if err := s.refuseOwnInput(order.Action == "resume" && !s.hasToken(r)); err != nil {
		return err
	}
	switch order.Action {
	case "pause":
		return replyDone(w, s.Tasks.Pause(ctx, id, "paused from "+s.trigger(r)))
	case "resume":
		return replyDone(w, s.Tasks.Resume(ctx, id))
	case "stop":
		report, err := s.Tasks.Stop(ctx, id, s.trigger(r), func() { sendProcessing(w, r) })
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, report)
	}
	return refuse(http.StatusBadRequest, `the action must be "pause", "resume" or "stop", not %q`, order.Action)
}

func (s *Server) stopAll(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, s.Tasks.StopAll(s.trigger(r), func() { sendProcessing(w, r) }))
}

// sendProcessing sends status 102 to `reins stop`, which would otherwise kill a daemon that is only waiting for the fleet.
// Other clients do not get it, as some mistake an interim response for the final one.
func sendProcessing(w http.ResponseWriter, r *http.Request) {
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
		err = s.refuseOwnInput(answer.Typed || !s.hasToken(r))
	}
	if err != nil {
		return err
	}
	return replyDone(w, s.Tasks.Answer(r.Context(), r.PathValue("id"), answer.Decision))
}

func (s *Server) listGrants(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Runner.Grants())
}

func (s *Server) revokeGrant(w http.ResponseWriter, r *http.Request) error {
	return replyDone(w, s.Runner.Revoke(r.Context(), r.PathValue("id"), hitl.Scope(r.PathValue("scope"))))
}

func (s *Server) rearm(w http.ResponseWriter, r *http.Request) error {
	s.Desktop.Rearm()
	return s.getStatus(w, r)
}

func (s *Server) offerSession(w http.ResponseWriter, r *http.Request) error {
	if !s.hasToken(r) {
		return refuse(http.StatusUnauthorized, "this needs the token from daemon.json")
	}
	offer, err := read[wire.Offer](w, r)
	if err == nil && offer.User == os.Getuid() {
		s.Offer(offer.Session)
	}
	return replyDone(w, err)
}

func (s *Server) getStatus(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Status())
}

func (s *Server) quit(w http.ResponseWriter, _ *http.Request) error {
	s.Quit()
	return replyDone(w, nil)
}
