// Package web is the dashboard: static files that are built into the binary.
package web

import (
	"embed"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
)

//go:generate go run ./typegen

//go:embed *.html pages static
var files embed.FS

var document = template.Must(template.ParseFS(files, "*.html"))

// contents fills index.html. A page is pages/NAME.html with static/NAME-page.js, and is listed nowhere else.
type contents struct {
	Session string
	Styles  []string
	// Modules are all named, as one that is not would be fetched only after its importer.
	Modules     []string
	PageScripts []string
	Pages       []page
}

type page struct {
	Name   string
	Markup template.HTML
}

func matching(pattern string) []string {
	names, _ := fs.Glob(files, pattern) // only a malformed pattern fails
	return names
}

func contentsFor(session string) contents {
	// The shared styles come first, so that a page's own can override them.
	shared := []string{"static/base.css", "static/layout.css"}
	own := slices.DeleteFunc(matching("static/*.css"), func(name string) bool { return slices.Contains(shared, name) })
	all := contents{Session: session, Styles: slices.Concat(shared, own), Modules: matching("static/*.js"), PageScripts: matching("static/*-page.js")}
	for _, name := range matching("pages/*.html") {
		markup, _ := files.ReadFile(name) // it is built in
		all.Pages = append(all.Pages, page{Name: strings.TrimSuffix(path.Base(name), ".html"), Markup: template.HTML(markup)})
	}
	return all
}

// WritePage sends the page, with a new session for it to keep if that is not empty.
func WritePage(w http.ResponseWriter, status int, session string) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	return document.ExecuteTemplate(w, "index.html", contentsFor(session))
}

// ServePage sends the page, which signs in with the session that its browser has.
func ServePage(w http.ResponseWriter, _ *http.Request) error { return WritePage(w, http.StatusOK, "") }

// ServeFile sends the file that the route names.
func ServeFile(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("file")
	data, err := files.ReadFile("static/" + name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	_, _ = w.Write(data) // a client that has gone needs no answer
	return nil
}
