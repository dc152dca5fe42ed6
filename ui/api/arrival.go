package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"reins/agent"
)

// OriginHeader carries an agent.Origin as JSON. reins's own commands send it.
const OriginHeader = "Reins-Origin"

// Stopped is the Failure for a request that a stop ended before there was a task to show for it.
type Stopped struct {
	Failure
	Stopped bool `json:"stopped"`
}

func originOf(r *http.Request) (origin agent.Origin, err error) {
	if text := r.Header.Get(OriginHeader); text != "" {
		if err := json.Unmarshal([]byte(text), &origin); err != nil {
			return origin, refuse(http.StatusBadRequest, "the %s header is not right: %v", OriginHeader, err)
		}
	}
	return origin, nil
}

// arrive must come before the body is read, which can take long.
func (s *Server) arrive(r *http.Request) (*agent.Arrival, error) {
	origin, err := originOf(r)
	if err != nil {
		return nil, err
	}
	origin.Sender = s.trigger(r)
	return s.Runner.Arrive(r.Context(), origin)
}

// sendToFleet lets a stop bear on a request for another machine as it does on
// one for this. send is told whether to leave the request's permissions out.
func (s *Server) sendToFleet(w http.ResponseWriter, r *http.Request, arrival *agent.Arrival, send func(held bool) (id string, err error)) error {
	if cause := arrival.Stopped(); cause != nil {
		return reply(w, http.StatusConflict, Stopped{Failure: Failure{Error: cause.Message + "; nothing was sent to the fleet"}, Stopped: true})
	}
	id, err := send(arrival.Held())
	if err != nil {
		return err
	}
	arrival.SentElsewhere(id)
	// A stop that came meanwhile could not find the task in the fleet yet.
	if cause := arrival.Stopped(); cause != nil {
		if _, err := s.Fleet.Stop(r.Context(), id); err != nil {
			return errors.Join(cause, err)
		}
	}
	return reply(w, http.StatusCreated, Started{ID: id})
}
