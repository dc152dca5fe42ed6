package api

import (
	"errors"
	"net/http"

	"reins/agent"
	"reins/store/config"
	"reins/ui/demo"
	"reins/ui/wire"
)

func (s *Server) listProviders(w http.ResponseWriter, r *http.Request) error {
	return reply(w, http.StatusOK, s.Providers.List(r.Context()))
}

func (s *Server) setKey(w http.ResponseWriter, r *http.Request) error {
	if err := s.refuseTasksProgram(r); err != nil {
		return err
	}
	key, err := read[wire.Key](w, r)
	if err != nil {
		return err
	}
	service, err := s.Providers.FindService(key.Provider)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	kept, err := service.Keep(r.Context(), s.Keys, key.Key)
	if errors.Is(err, config.ErrKeyRefused) {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, kept)
}

// startDemo takes a private desktop if the person's cannot be used.
func (s *Server) startDemo(w http.ResponseWriter, r *http.Request) error {
	arrival, err := s.registerArrival(r)
	if err != nil {
		return err
	}
	defer arrival.Close()
	desktop := agent.MainDesktop
	if s.Status().DesktopProblem != "" {
		desktop = agent.PrivateDesktop
	}
	note, err := demo.New(desktop)
	if err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	return s.start(w, r, arrival, note.Request)
}
