package api

import (
	"net/http"

	"reins/agent"
	"reins/agent/planner/model/providers"
	"reins/store/config"
	"reins/tools/spelling"
	"reins/ui/demo"
)

// Providers is what a task box can offer.
type Providers struct {
	Default string `json:"default"`
	// Configured says that config.yaml names the default.
	Configured bool                 `json:"configured,omitempty"`
	Providers  []providers.Provider `json:"providers"`
}

// Key gives reins a provider's API key. No route gives one back.
type Key struct {
	Provider string `json:"provider"`
	Key      string `json:"key"`
}

// KeyKept says where the key went, and where the one in use comes from.
type KeyKept struct {
	Kept  config.KeySource `json:"kept"`
	InUse config.KeySource `json:"in_use"`
}

func (s *Server) listProviders(w http.ResponseWriter, r *http.Request) error {
	settings, _ := s.Home.Load(spelling.Hint) // a fault in it is reported when a task starts
	return reply(w, http.StatusOK, Providers{Default: providers.Default(settings, s.Keys), Configured: settings.Model != "", Providers: providers.List(r.Context(), settings, s.Keys)})
}

func (s *Server) setKey(w http.ResponseWriter, r *http.Request) error {
	key, err := read[Key](w, r)
	if err != nil {
		return err
	}
	provider, err := providers.Find(key.Provider)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	kept, err := s.Keys.Set(provider.ID, key.Key)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, KeyKept{Kept: kept, InUse: s.Keys.Source(provider.ID)})
}

// startDemo takes a private desktop if the person's cannot be used.
func (s *Server) startDemo(w http.ResponseWriter, r *http.Request) error {
	arrival, err := s.arrive(r)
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
	return s.startHere(w, arrival, note.Request)
}
