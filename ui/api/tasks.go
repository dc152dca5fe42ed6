package api

import (
	"net/http"
	"strconv"

	"reins/agent"
	"reins/store"
)

const (
	defaultPage = 50
	largestPage = 1000
)

// Started is the answer to a new task or a follow-up.
type Started struct {
	ID string `json:"id"`
}

func (s *Server) startTask(w http.ResponseWriter, r *http.Request) error {
	arrival, err := s.arrive(r)
	if err != nil {
		return err
	}
	defer arrival.Close()
	request, err := read[agent.Request](w, r)
	if err != nil {
		return err
	}
	if request.On != "" && s.Fleet != nil {
		return s.sendToFleet(w, r, arrival, func(held bool) (string, error) {
			if held {
				request.Allow = nil
			}
			return s.Fleet.Submit(r.Context(), request)
		})
	}
	return s.startHere(w, arrival, request)
}

func (s *Server) startHere(w http.ResponseWriter, arrival *agent.Arrival, request agent.Request) error {
	id, err := s.Runner.Start(arrival, request)
	if err != nil {
		return err
	}
	return reply(w, http.StatusCreated, Started{ID: id})
}

func (s *Server) followUp(w http.ResponseWriter, r *http.Request) error {
	arrival, err := s.arrive(r)
	if err != nil {
		return err
	}
	defer arrival.Close()
	followUp, err := read[agent.FollowUp](w, r)
	if err != nil {
		return err
	}
	id := r.PathValue("id")
	if s.elsewhere(r.Context(), id) {
		return s.sendToFleet(w, r, arrival, func(held bool) (string, error) {
			if held {
				followUp.Allow = nil
			}
			return id, s.Fleet.Continue(r.Context(), id, followUp)
		})
	}
	followUp.Arrival = arrival
	if err := s.Runner.Continue(r.Context(), id, followUp); err != nil {
		return err
	}
	return reply(w, http.StatusCreated, Started{ID: id})
}

func (s *Server) listTasks(w http.ResponseWriter, r *http.Request) (err error) {
	query := r.URL.Query()
	page := store.Page{Limit: defaultPage, Before: query.Get("before"), Search: query.Get("q")}
	if query.Has("limit") {
		if page.Limit, err = strconv.Atoi(query.Get("limit")); err != nil || page.Limit < 1 || page.Limit > largestPage {
			return refuse(http.StatusBadRequest, "limit must be from 1 to %d", largestPage)
		}
	}
	tasks, err := s.Runner.Tasks(r.Context(), page)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, tasks)
}

func (s *Server) getTask(w http.ResponseWriter, r *http.Request) error {
	if !s.known(r.Context(), r.PathValue("id")) {
		detail, err := s.Fleet.Detail(r.Context(), r.PathValue("id"))
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, detail)
	}
	if r.URL.Query().Has("brief") {
		task, err := s.Runner.Task(r.Context(), r.PathValue("id"))
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, task)
	}
	detail, err := s.Runner.TaskDetail(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, detail)
}

func (s *Server) deleteTask(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Runner.Delete(r.Context(), r.PathValue("id")))
}

func (s *Server) getScreenshot(w http.ResponseWriter, r *http.Request) error {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // 0 is not found either
	picture, err := s.Store.Screenshot(r.Context(), id)
	if err != nil {
		return err
	}
	return sendPicture(w, picture.MIME, picture.Data)
}

func sendPicture(w http.ResponseWriter, mime string, data []byte) error {
	w.Header().Set("Content-Type", mime)
	_, _ = w.Write(data) // a client that has gone needs no answer
	return nil
}
