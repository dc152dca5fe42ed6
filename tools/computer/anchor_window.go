package computer

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
)

func inView(windows []desktop.Window, screen image.Rectangle) []desktop.Window {
	return slices.DeleteFunc(windows, func(w desktop.Window) bool { return w.Hidden || !w.Bounds.Overlaps(screen) })
}

// matchWindows prefers a whole title to an application's name, and that to part of a title.
func matchWindows(all []desktop.Window, name string) ([]desktop.Window, error) {
	for _, matches := range []func(desktop.Window) bool{
		func(w desktop.Window) bool { return strings.EqualFold(w.Title, name) },
		func(w desktop.Window) bool { return strings.EqualFold(w.App, name) },
		func(w desktop.Window) bool { return strings.Contains(strings.ToLower(w.Title), strings.ToLower(name)) },
	} {
		if hits := slices.DeleteFunc(slices.Clone(all), func(w desktop.Window) bool { return !matches(w) }); len(hits) > 0 {
			return hits, nil
		}
	}
	return nil, missing{fmt.Sprintf("no window's title holds %q: the windows tool lists them", name)}
}

// findWindow takes the frontmost of those that match.
func findWindow(env *tools.Env, name string, hiddenToo bool) (desktop.Window, error) {
	list, err := env.Seat.Desktop().List()
	if !hiddenToo {
		list = inView(list, env.Seat.Desktop().Bounds())
	}
	if err == nil {
		list, err = matchWindows(list, name)
	}
	if err != nil {
		return desktop.Window{}, err
	}
	return list[0], nil
}

// nameOf returns what a later run could find a window by, or "". A title often
// holds a document's name, so the application's serves while it has one window.
func nameOf(env *tools.Env, window desktop.Window) string {
	_, all, _ := searched(env, "") // with none, it has no name
	switch {
	case !slices.ContainsFunc(all, func(w desktop.Window) bool { return w.ID == window.ID }):
		return ""
	case slices.ContainsFunc(all, func(w desktop.Window) bool { return w.ID != window.ID && w.App == window.App }):
		return cmp.Or(window.Title, window.App)
	}
	return cmp.Or(window.App, window.Title)
}

// windowAt returns what is on top at a point, be it a window, a menu or a title bar.
func windowAt(env *tools.Env, at image.Point) (desktop.Window, error) {
	id, err := env.Seat.Desktop().At(at)
	window, _ := env.Seat.Desktop().Describe(id) // the bare desktop has no description
	return window, err
}

// ownerAt is windowAt, but for a menu it returns the frontmost window of that application.
func ownerAt(env *tools.Env, at image.Point) (desktop.Window, error) {
	top, err := windowAt(env, at)
	if err != nil || top.PID == 0 {
		return top, err
	}
	_, all, err := searched(env, "")
	owner := slices.IndexFunc(all, func(w desktop.Window) bool { return w.PID == top.PID })
	if owner < 0 || slices.ContainsFunc(all, func(w desktop.Window) bool { return w.ID == top.ID }) {
		return top, err
	}
	return all[owner], nil
}
