package api

import (
	"errors"
	"net/http"

	"reins/agent/planner/script"
	"reins/store/library"
	"reins/ui/scripts"
	"reins/ui/wire"
)

func libraryRefusal(err error) error {
	switch {
	case errors.Is(err, library.ErrNotFound):
		return refuse(http.StatusNotFound, "%v", err)
	case errors.Is(err, library.ErrExists):
		return refuse(http.StatusConflict, "%v: choose another name", err)
	case errors.Is(err, library.ErrChanged):
		return refuse(http.StatusConflict, "%v: open it again", err)
	case errors.Is(err, library.ErrBadName), errors.Is(err, library.ErrTooLarge):
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return err
}

// nameIn returns the script that a request is about. It is in the query, as a path cannot hold every name.
func nameIn(r *http.Request) string { return r.URL.Query().Get("name") }

func (s *Server) replyScript(w http.ResponseWriter, status int, saved library.Script, err error) error {
	if err != nil {
		return libraryRefusal(err)
	}
	_, check := scripts.Check(saved.Text, s.Tools)
	return reply(w, status, wire.SavedScript{Name: saved.Name, Version: saved.Version, Text: string(saved.Text), Check: check})
}

// soundScript refuses a script that the library would not keep.
func (s *Server) soundScript(text []byte) (script.Script, error) {
	parsed, check := scripts.Check(text, s.Tools)
	if check.Problem != "" {
		return parsed, refuse(http.StatusBadRequest, "%s", check.Problem)
	}
	return parsed, nil
}

func (s *Server) listScripts(w http.ResponseWriter, _ *http.Request) error {
	entries, err := s.Library.List()
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, wire.ScriptList{Folder: s.Library.Dir(), Scripts: entries})
}

func (s *Server) getScript(w http.ResponseWriter, r *http.Request) error {
	saved, err := s.Library.Read(nameIn(r))
	return s.replyScript(w, http.StatusOK, saved, err)
}

func (s *Server) createScript(w http.ResponseWriter, r *http.Request) error {
	given, err := read[wire.NewScript](w, r)
	if err != nil {
		return err
	}
	if _, err := s.soundScript([]byte(given.Text)); err != nil {
		return err
	}
	create := s.Library.Create
	if given.Numbered {
		create = s.Library.Add
	}
	saved, err := create(given.Name, []byte(given.Text))
	return s.replyScript(w, http.StatusCreated, saved, err)
}

func (s *Server) saveScript(w http.ResponseWriter, r *http.Request) error {
	edit, err := read[wire.ScriptEdit](w, r)
	if err != nil {
		return err
	}
	if _, err := s.soundScript([]byte(edit.Text)); err != nil {
		return err
	}
	saved, err := s.Library.Save(nameIn(r), edit.Version, []byte(edit.Text))
	return s.replyScript(w, http.StatusOK, saved, err)
}

func (s *Server) renameScript(w http.ResponseWriter, r *http.Request) error {
	given, err := read[wire.ScriptName](w, r)
	if err != nil {
		return err
	}
	saved, err := s.Library.Rename(nameIn(r), given.Name)
	return s.replyScript(w, http.StatusOK, saved, err)
}

func (s *Server) deleteScript(w http.ResponseWriter, r *http.Request) error {
	return replyDone(w, libraryRefusal(s.Library.Delete(nameIn(r), r.URL.Query().Get("version"))))
}

func (s *Server) checkScript(w http.ResponseWriter, r *http.Request) error {
	draft, err := read[wire.ScriptDraft](w, r)
	if err != nil {
		return err
	}
	checked, err := scripts.Import(draft, s.Tools)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return reply(w, http.StatusOK, checked)
}

func (s *Server) prepareScript(w http.ResponseWriter, r *http.Request) error {
	saved, err := s.Library.Read(nameIn(r))
	if err != nil {
		return libraryRefusal(err)
	}
	parsed, err := s.soundScript(saved.Text)
	if err != nil {
		return err
	}
	parsed.Name = saved.Name
	runnable, err := scripts.Runnable(parsed, s.Tools)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, runnable)
}

func readTable(w http.ResponseWriter, r *http.Request) error {
	file, err := read[wire.TableFile](w, r)
	if err != nil {
		return err
	}
	table, err := scripts.ReadTable(file)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return reply(w, http.StatusOK, table)
}

func (s *Server) previewRepair(w http.ResponseWriter, r *http.Request) error {
	asked, err := read[wire.ScriptRepair](w, r)
	if err != nil {
		return err
	}
	repaired, err := scripts.Repaired(s.Library, asked, s.Tools)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return reply(w, http.StatusOK, repaired)
}
