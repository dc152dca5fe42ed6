package api

import (
	"net/http"

	"reins/store/changes"
	"reins/ui/wire"
)

func (s *Server) listChanges(w http.ResponseWriter, r *http.Request) error {
	review, err := s.Runner.Changes(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, review)
}

func (s *Server) getDiff(w http.ResponseWriter, r *http.Request) error {
	diff, err := s.Runner.Diff(r.Context(), r.PathValue("id"), r.URL.Query().Get("path"))
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, diff)
}

func (s *Server) keepChanges(w http.ResponseWriter, r *http.Request) (err error) {
	var keep wire.Keep
	if r.ContentLength != 0 {
		if keep, err = read[wire.Keep](w, r); err != nil {
			return err
		}
	}
	// A selection of nothing must not be taken for one of everything.
	if keep.Paths != nil && len(keep.Paths) == 0 {
		return refuse(http.StatusBadRequest, "paths is empty: name some, or leave it out to keep every change")
	}
	report, err := s.Runner.Keep(r.Context(), r.PathValue("id"), keep.Paths)
	return replyReport(w, report, err)
}

func (s *Server) discardChanges(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength != 0 {
		// A body that names paths is refused, as all would be dropped.
		if _, err := read[struct{}](w, r); err != nil {
			return err
		}
	}
	report, err := s.Runner.Discard(r.Context(), r.PathValue("id"))
	return replyReport(w, report, err)
}

func (s *Server) undoChanges(w http.ResponseWriter, r *http.Request) error {
	report, err := s.Runner.Undo(r.Context(), r.PathValue("id"))
	return replyReport(w, report, err)
}

func replyReport(w http.ResponseWriter, report changes.Report, err error) error {
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, report)
}

// discardingIfAsked drops a task's waiting changes first, if the request says discard=true.
func (s *Server) discardingIfAsked(handle route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.Query().Get("discard") == "true" {
			if _, err := s.Runner.Discard(r.Context(), r.PathValue("id")); err != nil {
				return err
			}
		}
		return handle(w, r)
	}
}
