package api

import (
	"encoding/json"
	"net/http"

	"reins/agent"
	"reins/ui/wire"
)

func originOf(r *http.Request) (origin agent.Origin, err error) {
	if text := r.Header.Get(wire.OriginHeader); text != "" {
		if err := json.Unmarshal([]byte(text), &origin); err != nil {
			return origin, refuse(http.StatusBadRequest, "the %s header is not right: %v", wire.OriginHeader, err)
		}
	}
	return origin, nil
}

// registerArrival makes a request visible to a stop. Call it before reading the body, which can take long.
func (s *Server) registerArrival(r *http.Request) (*agent.Arrival, error) {
	origin, err := originOf(r)
	if err != nil {
		return nil, err
	}
	origin.Sender = s.trigger(r)
	return s.Runner.Arrive(r.Context(), origin)
}
