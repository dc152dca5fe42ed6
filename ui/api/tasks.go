package api

import (
	"net/http"
	"strconv"

	"reins/agent"
	"reins/store"
	"reins/ui/wire"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

func (s *Server) startTask(w http.ResponseWriter, r *http.Request) error {
	arrival, err := s.registerArrival(r)
	if err != nil {
		return err
	}
	defer arrival.Close()
	request, err := read[agent.Request](w, r)
	if err != nil {
		return err
	}
	return s.start(w, r, arrival, request)
}

func (s *Server) start(w http.ResponseWriter, r *http.Request, arrival *agent.Arrival, request agent.Request) error {
	id, err := s.Tasks.Start(r.Context(), arrival, request)
	if err != nil {
		return err
	}
	return reply(w, http.StatusCreated, wire.Started{ID: id})
}

func (s *Server) followUp(w http.ResponseWriter, r *http.Request) error {
	arrival, err := s.registerArrival(r)
	if err != nil {
		return err
	}
	defer arrival.Close()
	followUp, err := read[agent.FollowUp](w, r)
	if err != nil {
		return err
	}
	id := r.PathValue("id")
	followUp.Arrival = arrival
	if err := s.Tasks.Continue(r.Context(), id, followUp); err != nil {
		return err
	}
	return reply(w, http.StatusCreated, wire.Started{ID: id})
}

func (s *Server) listTasks(w http.ResponseWriter, r *http.Request) (err error) {
	query := r.URL.Query()
	page := store.Page{Limit: defaultPageSize, Before: query.Get("before"), Search: query.Get("q")}
	if query.Has("limit") {
		page.Limit, err = strconv.Atoi(query.Get("limit"))
		if err != nil || page.Limit < 1 || page.Limit > maxPageSize {
			return refuse(http.StatusBadRequest, "limit must be from 1 to %d", maxPageSize)
		}
	}
	tasks, err := s.Tasks.List(r.Context(), page)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, tasks)
}

func (s *Server) getTask(w http.ResponseWriter, r *http.Request) error {
	view, err := s.Tasks.Get(r.Context(), r.PathValue("id"), r.URL.Query().Has("brief"))
	switch {
	case err != nil:
		return err
	case view.Brief:
		return reply(w, http.StatusOK, view.Task)
	}
	return reply(w, http.StatusOK, view.TaskDetail)
}

func (s *Server) deleteTask(w http.ResponseWriter, r *http.Request) error {
	return replyDone(w, s.Tasks.Delete(r.Context(), r.PathValue("id")))
}

func (s *Server) getScreenshot(w http.ResponseWriter, r *http.Request) error {
	number, _ := strconv.ParseInt(r.PathValue("n"), 10, 64) // 0 is not found either
	picture, err := s.Store.TaskScreenshot(r.Context(), r.PathValue("id"), number)
	if err != nil {
		return err
	}
	return sendPicture(w, picture.MIME, picture.Data)
}

func (s *Server) listStopScreens(w http.ResponseWriter, r *http.Request) error {
	screens, err := s.Store.StopScreens(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, screens)
}

func sendPicture(w http.ResponseWriter, mime string, data []byte) error {
	w.Header().Set("Content-Type", mime)
	_, _ = w.Write(data) // a client that has gone needs no answer
	return nil
}
