package api

import (
	"errors"
	"net/http"

	"reins/agent/record"
	"reins/tools/desktops/login"
	"reins/ui/wire"
)

// startRecording holds an attached request open, so that the recording ends with its command however that dies.
func (s *Server) startRecording(w http.ResponseWriter, r *http.Request) error {
	origin, err := originOf(r)
	if err != nil {
		return err
	}
	request, err := read[record.Request](w, r)
	if err != nil {
		return err
	}
	desk, err := s.Runner.DeskToRecord(r.Context(), request, origin.Display)
	if err != nil {
		return err
	}
	status, err := s.Recorder.Start(desk, request)
	if err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	if !request.Attached {
		return reply(w, http.StatusCreated, status)
	}
	defer s.Recorder.Discard(status.ID)
	if reply(w, http.StatusCreated, status) == nil && http.NewResponseController(w).Flush() == nil {
		<-r.Context().Done()
	}
	return nil
}

func (s *Server) getRecording(w http.ResponseWriter, r *http.Request) error {
	status := s.Recorder.Status()
	if status.State == record.None || status.State == record.Ended {
		if _, err := s.Runner.DeskToRecord(r.Context(), record.Request{}, login.Display{}); err != nil {
			status.Problem = err.Error()
		}
	}
	return reply(w, http.StatusOK, status)
}

func (s *Server) finishRecording(w http.ResponseWriter, r *http.Request) error {
	status, err := s.Recorder.Finish(r.Context())
	if err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	return reply(w, http.StatusOK, status)
}

func (s *Server) getRecordedScript(w http.ResponseWriter, r *http.Request) error {
	choices, err := read[record.Choices](w, r)
	if err != nil {
		return err
	}
	script, err := s.Recorder.Script(choices)
	switch {
	case errors.Is(err, record.ErrState):
		return refuse(http.StatusConflict, "%v", err)
	case err != nil:
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return reply(w, http.StatusOK, wire.RecordedScript{Script: string(script)})
}

func (s *Server) discardRecording(w http.ResponseWriter, r *http.Request) error {
	s.Recorder.Discard(r.URL.Query().Get("id"))
	return replyDone(w, nil)
}
