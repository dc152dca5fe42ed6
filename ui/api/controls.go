package api

import (
	"errors"
	"net/http"
	"slices"

	"reins/control"
	"reins/hitl"
	"reins/ui/hotkey"
)

// Control asks for one task to be paused, resumed or stopped.
type Control struct {
	Action string `json:"action"`
}

// Answer settles an approval.
type Answer struct {
	Decision hitl.Decision `json:"decision"`
	// Typed says that the answer was typed at a prompt, where reins could have typed it.
	Typed bool `json:"typed,omitempty"`
}

// StoppedAll is the outcome of a stop of everything.
type StoppedAll struct {
	control.Report
	// InFleet is the part of Unconfirmed where a task may still be running.
	InFleet []string `json:"unconfirmed_in_fleet,omitempty"`
}

// Changed counts the runs that were paused or resumed.
type Changed struct {
	Changed int `json:"changed"`
}

// Status is how the daemon stands. An empty problem means that the thing works.
type Status struct {
	Version  string `json:"version"`
	Platform string `json:"platform,omitempty"`
	// Hotkey is the chord to show the person; empty if none is armed.
	Hotkey         string         `json:"hotkey"`
	Chords         []hotkey.Chord `json:"chords"`
	DesktopProblem string         `json:"desktop_problem,omitempty"`
	PrivateProblem string         `json:"private_problem,omitempty"`
	// MCPStopped says that MCP waits for the person to let it go on.
	MCPStopped  bool   `json:"mcp_stopped,omitempty"`
	TrayProblem string `json:"tray_problem,omitempty"`
	// Fleet is the daemon's name in one.
	Fleet        string `json:"fleet,omitempty"`
	FleetProblem string `json:"fleet_problem,omitempty"`
}

// trigger names where a request came from, for the log.
func (s *Server) trigger(r *http.Request) string {
	switch {
	case !s.hasToken(r):
		return "the dashboard"
	case r.UserAgent() == CommandLineAgent:
		return "the command line"
	}
	return "the API"
}

// CommandLineAgent is the User-Agent of reins's own commands.
const CommandLineAgent = "reins-cli"

func (s *Server) controlTask(w http.ResponseWriter, r *http.Request) error {
	control, err := read[Control](w, r)
	if err != nil {
		return err
	}
	ctx, id := r.Context(), r.PathValue("id")
	if err := s.mustBePerson(control.Action == "resume" && !s.hasToken(r)); err != nil {
		return err
	}
	switch {
	case !slices.Contains([]string{"pause", "resume", "stop"}, control.Action):
		return refuse(http.StatusBadRequest, `the action must be "pause", "resume" or "stop", not %q`, control.Action)
	case s.elsewhere(ctx, id):
		return s.controlElsewhere(w, r, control.Action)
	case control.Action == "pause":
		return done(w, s.Runner.Pause(ctx, id, "paused from "+s.trigger(r)))
	case control.Action == "resume":
		return done(w, s.Runner.Resume(ctx, id))
	}
	report, err := s.Runner.Stop(ctx, id, s.trigger(r))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, report)
}

func (s *Server) stopAll(w http.ResponseWriter, r *http.Request) error {
	stopped := StoppedAll{Report: s.Runner.StopAll(s.trigger(r))}
	if s.Fleet != nil {
		tellWaiting(w, r)
		sent := s.Fleet.AwaitStop()
		stopped.Stopped += sent.Stopped
		stopped.Unconfirmed = append(stopped.Unconfirmed, sent.Unconfirmed...)
		stopped.InFleet = sent.Unconfirmed
	}
	return reply(w, http.StatusOK, stopped)
}

// tellWaiting tells `reins stop`, which kills a daemon that is slow to answer, that only the fleet is still to be heard.
// Other clients are not told, as some take any interim answer for the final one.
func tellWaiting(w http.ResponseWriter, r *http.Request) {
	if r.UserAgent() == CommandLineAgent {
		w.WriteHeader(http.StatusProcessing)
	}
}

func (s *Server) pauseAll(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, Changed{s.Runner.PauseAll("paused from " + s.trigger(r))})
}

func (s *Server) resumeAll(w http.ResponseWriter, _ *http.Request) error {
	if s.Fleet != nil {
		s.Fleet.Resume()
	}
	return reply(w, http.StatusOK, Changed{s.Runner.ResumeAll()})
}

func (s *Server) listApprovals(w http.ResponseWriter, r *http.Request) error {
	requests := s.Runner.Approvals()
	if s.Fleet != nil {
		requests = append(requests, s.Fleet.Approvals(r.Context())...)
	}
	return reply(w, http.StatusOK, requests)
}

func (s *Server) answerApproval(w http.ResponseWriter, r *http.Request) error {
	answer, err := read[Answer](w, r)
	if err == nil && answer.Decision != hitl.Deny {
		err = s.mustBePerson(answer.Typed || !s.hasToken(r))
	}
	if err != nil {
		return err
	}
	if err = s.Runner.Answer(r.PathValue("id"), answer.Decision); errors.Is(err, hitl.ErrNotPending) && s.Fleet != nil {
		err = s.Fleet.Answer(r.Context(), r.PathValue("id"), answer.Decision)
	}
	return done(w, err)
}

func (s *Server) listGrants(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Runner.Grants())
}

func (s *Server) revokeGrant(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Runner.Revoke(r.Context(), r.PathValue("id"), hitl.Scope(r.PathValue("scope"))))
}

func (s *Server) rearm(w http.ResponseWriter, r *http.Request) error {
	s.Desktops.Rearm()
	return s.getStatus(w, r)
}

func (s *Server) getStatus(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Status())
}

func (s *Server) quit(w http.ResponseWriter, _ *http.Request) error {
	s.Quit()
	return done(w, nil)
}
