// Package web is the dashboard: static files that are built into the binary.
package web

import (
	"embed"
	"html/template"
	"mime"
	"net/http"
	"path"
)

//go:generate go run ./typegen

//go:embed *.html pages static
var files embed.FS

var document = template.Must(template.ParseFS(files, "*.html"))

// WritePage sends the page, with a new session for it to keep if that is not empty.
func WritePage(w http.ResponseWriter, status int, session string) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	filled := readContents()
	filled.Session = session
	return document.ExecuteTemplate(w, "index.html", filled)
}

// ServePage sends the page, which signs in with the session that its browser has.
func ServePage(w http.ResponseWriter, _ *http.Request) error { return WritePage(w, http.StatusOK, "") }

// ServeFile sends the file that the route names.
func ServeFile(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("file")
	data, err := readStatic(name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	_, _ = w.Write(data) // a client that has gone needs no answer
	return nil
}
