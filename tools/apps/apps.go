// Package apps finds an installed application by the name that a person knows it by,
// and says which program starts it. It reads what the system's own menu reads, and starts nothing.
package apps

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"reins/tools/spelling"
)

// maxListed bounds the applications that one error names.
const maxListed = 8

// The kinds that go by several names, or for which the person may have chosen a default.
const (
	fileManager = "file manager"
	webBrowser  = "web browser"
	textEditor  = "text editor"
	terminal    = "terminal emulator"
)

var kindsBySynonym = map[string]string{
	"files": fileManager, "file browser": fileManager, "file explorer": fileManager,
	"browser": webBrowser, "editor": textEditor, "terminal": terminal,
}

// App is an installed application.
type App struct {
	// ID tells it from others of the same name.
	ID string
	// Name is what the person's menu calls it.
	Name string
	// Dir is the folder that it asks to be started in, or "".
	Dir string
	// Command returns the program and all its arguments. It fails if it cannot pass args on as they are.
	Command func(args []string) ([]string, error)

	// names are those of the menu, in the person's language and untranslated.
	names []string
	// aliases are its names in other languages, and those of its program.
	aliases []string
	// kinds say what it is, such as "text editor".
	kinds []string
	// defaultFor lists the kinds for which the person has chosen it.
	defaultFor []string
	// keywords serve only to suggest it.
	keywords []string

	unlisted   bool // the menu does not show it
	inTerminal bool
	isSettings bool
}

// Find returns the one installed application that name means. environ is the environment that it would start in.
func Find(name string, environ []string) (App, error) { return choose(name, installed(environ)) }

func choose(name string, all []App) (App, error) {
	asked := normalize(name)
	kind := asked
	if usual, isSynonym := kindsBySynonym[asked]; isSynonym {
		kind = usual
	}
	// The surest way to match comes first, and the first that matches anything decides.
	for _, matches := range []func(App) bool{
		func(app App) bool { return strings.EqualFold(app.ID, name) },
		func(app App) bool { return !app.unlisted && hasName(app.names, asked) },
		func(app App) bool { return !app.unlisted && hasName(app.kinds, kind) },
		func(app App) bool { return !app.unlisted && hasName(app.aliases, asked) },
		func(app App) bool { return !app.unlisted && hasWords(app.names, asked) },
		func(app App) bool { return hasName(app.names, asked) },
	} {
		found := preferred(filter(all, matches), kind)
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return App{}, fmt.Errorf("%q could mean %s: give one of these names, or what is in brackets", name, list(found))
		}
	}
	advice := "install it, or give its full path"
	if near := filter(all, func(app App) bool { return app.resembles(name) }); len(near) > 0 {
		advice = "the nearest installed are " + list(near)
	}
	return App{}, fmt.Errorf("there is no program or application %q: %s; its arguments go in args", name, advice)
}

// preferred narrows applications that match equally well to those that a person would mean.
func preferred(found []App, kind string) []App {
	for _, isBetter := range []func(App) bool{
		func(app App) bool { return !app.isSettings },
		func(app App) bool { return slices.Contains(app.defaultFor, kind) },
		func(app App) bool { return !app.inTerminal },
	} {
		if better := filter(found, isBetter); len(better) > 0 {
			found = better
		}
	}
	return slices.CompactFunc(found, startAlike)
}

func startAlike(a, b App) bool {
	first, _ := a.Command(nil) // one that cannot start is like no other
	second, _ := b.Command(nil)
	return first != nil && slices.Equal(first, second)
}

func (a App) resembles(name string) bool {
	return !a.unlisted && (hasName(a.keywords, normalize(name)) ||
		slices.ContainsFunc(slices.Concat(a.names, a.kinds), func(known string) bool { return spelling.Resembles(name, known) }))
}

func filter(all []App, keep func(App) bool) []App {
	return slices.DeleteFunc(slices.Clone(all), func(app App) bool { return !keep(app) })
}

func list(found []App) string {
	var named []string
	for _, app := range found[:min(len(found), maxListed)] {
		named = append(named, fmt.Sprintf("%q (%s)", app.Name, app.ID))
	}
	if len(found) > maxListed {
		named = append(named, fmt.Sprintf("and %d more", len(found)-maxListed))
	}
	return strings.Join(named, ", ")
}

// normalize drops letter case and the punctuation between words. It keeps that of "Notepad++".
func normalize(name string) string {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-_(),:®™", r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), separates), " ")
}

func hasName(names []string, asked string) bool {
	return asked != "" && slices.ContainsFunc(names, func(name string) bool { return normalize(name) == asked })
}

func hasWords(names []string, asked string) bool {
	return asked != "" && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(" "+normalize(name)+" ", " "+asked+" ") })
}
