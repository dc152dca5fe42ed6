package api

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"reins/agent/export"
	"reins/store"
)

var paramName = regexp.MustCompile(`^[\pL\pN_-]+$`)

func (s *Server) endedTask(r *http.Request) (export.Task, error) {
	task, err := s.Runner.Exportable(r.Context(), r.PathValue("id"))
	if err == nil && task.Status.Live() {
		err = refuse(http.StatusConflict, "task %s is still live: stop it, or wait for it to end", task.ID)
	}
	return task, err
}

// taskRepair answers with what a model did in the place of a script's steps, as a change to that script.
func (s *Server) taskRepair(w http.ResponseWriter, r *http.Request) error {
	task, err := s.endedTask(r)
	if err != nil {
		return err
	}
	repair, err := task.Repair(s.Tools)
	if errors.Is(err, export.ErrNoRepair) {
		return refuse(http.StatusNotFound, "%v", err)
	}
	if err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	return reply(w, http.StatusOK, repair)
}

// exportTask answers with a script or, for ?format=html, with a page. Either comes as a download.
func (s *Server) exportTask(w http.ResponseWriter, r *http.Request) error {
	task, err := s.endedTask(r)
	if err != nil {
		return err
	}
	setDownloadHeaders := func(kind, extension string) {
		w.Header().Set("Content-Type", kind+"; charset=utf-8")
		w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="reins-%s.%s"`, task.ID, extension))
	}
	switch format := r.URL.Query().Get("format"); format {
	case "html":
		setDownloadHeaders("text/html", "html")
		if export.Page(w, task.TaskDetail, func(id int64) (store.Picture, error) { return s.Store.Screenshot(r.Context(), id) }) != nil {
			panic(http.ErrAbortHandler) // half a page must not pass for a whole one
		}
		return nil
	case "", "script":
	default:
		return refuse(http.StatusBadRequest, `the format must be "script" or "html", not %q`, format)
	}
	params := map[string]string{}
	for _, param := range r.URL.Query()["param"] {
		name, value, _ := strings.Cut(param, "=")
		if !paramName.MatchString(name) || value == "" {
			return refuse(http.StatusBadRequest, "a parameter is NAME=VALUE, with a name of letters and digits, not %q", param)
		}
		params[name] = value
	}
	text, err := task.Script(s.Tools, params)
	if err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	setDownloadHeaders("application/yaml", "yaml")
	_, _ = w.Write(text) // a client that has gone needs no answer
	return nil
}
