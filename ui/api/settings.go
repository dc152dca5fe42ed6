package api

import (
	"context"
	"net/http"

	"reins/ui/wire"
)

// Settings is all that the settings page shows and changes.
type Settings interface {
	Get() wire.Settings
	Change(wire.SettingsChange) error
	Check(context.Context) wire.Checks
	RemoveKey(service string) error
	DeleteProfile(name string) error
	StartAtLogin(on bool) error
	Examine(ctx context.Context, fix bool) []wire.Finding
}

// changesSettings guards a change, and answers it with the settings as they then stand.
func (s *Server) changesSettings(apply route) route {
	return s.personOnly(func(w http.ResponseWriter, r *http.Request) error {
		if err := s.refuseTasksProgram(r); err != nil {
			return err
		}
		if err := apply(w, r); err != nil {
			return err
		}
		return s.getSettings(w, r)
	})
}

func (s *Server) getSettings(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, http.StatusOK, s.Settings.Get())
}

func (s *Server) checkSettings(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, s.Settings.Check(r.Context()))
}

func (s *Server) editConfig(w http.ResponseWriter, r *http.Request) error {
	change, err := read[wire.SettingsChange](w, r)
	if err != nil {
		return err
	}
	return s.Settings.Change(change)
}

func (s *Server) setAutostart(w http.ResponseWriter, r *http.Request) error {
	wanted, err := read[wire.Switch](w, r)
	if err != nil {
		return err
	}
	return s.Settings.StartAtLogin(wanted.On)
}

func (s *Server) removeKey(_ http.ResponseWriter, r *http.Request) error {
	return s.Settings.RemoveKey(r.PathValue("service"))
}

func (s *Server) deleteProfile(_ http.ResponseWriter, r *http.Request) error {
	return s.Settings.DeleteProfile(r.PathValue("name"))
}

// examine also fixes what it can, for a POST.
func (s *Server) examine(w http.ResponseWriter, r *http.Request) error {
	fix := r.Method == http.MethodPost
	if err := s.refuseTasksProgram(r); fix && err != nil {
		return err
	}
	return reply(w, http.StatusOK, s.Settings.Examine(r.Context(), fix))
}
