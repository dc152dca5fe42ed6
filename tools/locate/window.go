package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
)

// windowLocator finds a window by its title or application. Of several, it takes the frontmost.
type windowLocator struct{}

func (windowLocator) describe(anchor Anchor) string {
	return "the window " + tools.Quote(anchor.Window)
}

func (windowLocator) search(env *tools.Env, anchor Anchor, _ Purpose) (SearchFunc, error) {
	return func(context.Context) (Match, error) {
		visible, err := visibleWindows(env)
		if err != nil {
			return Match{}, err
		}
		window, err := frontmostNamed(visible, anchor.Window)
		return Match{Bounds: window.Bounds, Window: window}, err
	}, nil
}

// FindWindow returns the frontmost window that a name stands for, even if it is hidden.
func FindWindow(env *tools.Env, name string) (desktop.Window, error) {
	all, err := env.Seat.Desktop().List()
	if err != nil {
		return desktop.Window{}, err
	}
	return frontmostNamed(all, name)
}

// WindowsInView returns the visible windows that a name stands for, and all visible
// ones, frontmost first. An empty name stands for all.
func WindowsInView(env *tools.Env, name string) (named, all []desktop.Window, err error) {
	all, err = visibleWindows(env)
	if err != nil || name == "" {
		return all, all, err
	}
	named, err = matchWindows(all, name)
	return named, all, err
}

func visibleWindows(env *tools.Env) ([]desktop.Window, error) {
	all, err := env.Seat.Desktop().List()
	if err != nil {
		return nil, err
	}
	screen := env.Seat.Desktop().Bounds()
	return slices.DeleteFunc(all, func(w desktop.Window) bool { return w.Hidden || !w.Bounds.Overlaps(screen) }), nil
}

func frontmostNamed(windows []desktop.Window, name string) (desktop.Window, error) {
	matches, err := matchWindows(windows, name)
	if err != nil {
		return desktop.Window{}, err
	}
	return matches[0], nil
}

// matchWindows prefers a whole title to an application's name, and that to part of a title.
// A recorded name stands for one window: the frontmost that fits.
func matchWindows(all []desktop.Window, name string) ([]desktop.Window, error) {
	recorded, isRecorded := ParseWindowName(name)
	if at := slices.IndexFunc(all, recorded.matcher()); isRecorded && at >= 0 {
		return all[at : at+1 : at+1], nil
	}
	for _, matches := range []func(desktop.Window) bool{
		func(w desktop.Window) bool { return strings.EqualFold(w.Title, name) },
		func(w desktop.Window) bool { return strings.EqualFold(w.App, name) },
		func(w desktop.Window) bool { return strings.Contains(strings.ToLower(w.Title), strings.ToLower(name)) },
	} {
		if hits := slices.DeleteFunc(slices.Clone(all), func(w desktop.Window) bool { return !matches(w) }); len(hits) > 0 {
			return hits, nil
		}
	}
	if isRecorded {
		return nil, NotFound{Hint: "no window of that title and kind is open"}
	}
	return nil, NotFound{Hint: fmt.Sprintf("no window's title holds %q: the windows tool lists them", name)}
}

func hasWindow(windows []desktop.Window, id desktop.WindowID) bool {
	return slices.ContainsFunc(windows, func(w desktop.Window) bool { return w.ID == id })
}

// windowAt returns what is on top at a point, be it a window, a menu or a title bar.
func windowAt(env *tools.Env, at image.Point) (desktop.Window, error) {
	id, err := env.Seat.Desktop().At(at)
	window, _ := env.Seat.Desktop().Describe(id) // the bare desktop has no description
	return window, err
}

// OwnerAt returns the window at a point. For a menu, it returns the frontmost window of the menu's application.
func OwnerAt(env *tools.Env, at image.Point) (desktop.Window, error) {
	top, err := windowAt(env, at)
	if err != nil || top.PID == 0 {
		return top, err
	}
	all, err := visibleWindows(env)
	owner := slices.IndexFunc(all, func(w desktop.Window) bool { return w.PID == top.PID })
	if owner < 0 || hasWindow(all, top.ID) {
		return top, err
	}
	return all[owner], nil
}

// ActiveWindow returns the window in view that has the keyboard, or else the frontmost.
func ActiveWindow(env *tools.Env) (desktop.Window, error) {
	all, err := visibleWindows(env)
	if err != nil || len(all) == 0 {
		return desktop.Window{}, cmp.Or(err, errors.New("no window is in view"))
	}
	focus, err := env.Seat.Desktop().Focused()
	return all[max(0, slices.IndexFunc(all, func(w desktop.Window) bool { return w.ID == focus }))], err
}

// Pixels returns a window as one with no tree, with the windows that may cover it.
func Pixels(env *tools.Env, window desktop.Window) (WindowTree, error) {
	all, err := visibleWindows(env)
	return WindowTree{Window: window, InFront: inFrontOf(window, all), Err: desktop.ErrNoTree}, err
}
