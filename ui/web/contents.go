package web

import (
	"html/template"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// contents fills index.html. A page is pages/NAME.html with static/NAME-page.js, and is listed nowhere else.
type contents struct {
	Session string
	// Every module is named, as one that is not would be fetched only after its importer.
	// The first are those that main.js imports, which show the history. It loads the pages after that.
	FirstModules, LaterModules []string
	Pages                      []page
}

type page struct {
	Name   string
	Markup template.HTML
}

var readContents = sync.OnceValue(func() (all contents) {
	all.FirstModules = withImports("static/main.js")
	all.LaterModules = without(matching("static/*.js"), all.FirstModules)
	for _, name := range matching("pages/*.html") {
		all.Pages = append(all.Pages, page{Name: strings.TrimSuffix(path.Base(name), ".html"), Markup: template.HTML(builtIn(name))})
	}
	return all
})

func matching(pattern string) []string {
	names, _ := fs.Glob(files, pattern) // only a malformed pattern fails
	return names
}

func builtIn(name string) string {
	data, _ := files.ReadFile(name) // a test checks that each name is a file's
	return string(data)
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unwanted, name) })
}

var importLine = regexp.MustCompile(`(?m)^import .*"\./(.+)";$`)

// withImports returns a module and all that it imports, directly or not.
func withImports(module string) []string {
	found := []string{module}
	for i := 0; i < len(found); i++ {
		for _, match := range importLine.FindAllStringSubmatch(builtIn(found[i]), -1) {
			if name := "static/" + match[1]; !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}

// allStyles is served as one file, as each request delays the first paint.
const allStyles = "all.css"

func readStatic(name string) ([]byte, error) {
	if name != allStyles {
		return files.ReadFile("static/" + name)
	}
	// The shared styles come first, so that a page's own can override them.
	shared := []string{"static/base.css", "static/layout.css"}
	var styles []byte
	for _, name := range slices.Concat(shared, without(matching("static/*.css"), shared)) {
		styles = append(styles, builtIn(name)...)
	}
	return styles, nil
}
