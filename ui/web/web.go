// Package web is the dashboard: static files that are built into the binary.
package web

import (
	"cmp"
	"embed"
	"mime"
	"net/http"
	"path"
)

//go:embed static
var files embed.FS

// Serve sends the page, or the file that the route names.
func Serve(w http.ResponseWriter, r *http.Request) error {
	name := cmp.Or(r.PathValue("file"), "index.html")
	data, err := files.ReadFile("static/" + name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	_, _ = w.Write(data) // a client that has gone needs no answer
	return nil
}
