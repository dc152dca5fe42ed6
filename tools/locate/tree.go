package locate

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/ocr"
)

// WindowTree is the elements that one window shows, or why they could not be read.
type WindowTree struct {
	desktop.Tree
	Window desktop.Window
	// InFront are the windows that may cover it.
	InFront []desktop.Window
	Err     error
}

// Failure returns Err with the window's title.
func (t WindowTree) Failure() error { return unreadable(t.Window, t.Err) }

func unreadable(window desktop.Window, err error) error {
	return fmt.Errorf("the window %q cannot be read: %w", window.Title, err)
}

// Listed returns the elements with their window.
func (t WindowTree) Listed() []tools.Listed {
	listed := make([]tools.Listed, len(t.Elements))
	for i, element := range t.Elements {
		listed[i] = tools.Listed{Element: element, Window: t.Window}
	}
	return listed
}

// Survey says which windows to read, and how.
type Survey struct {
	// Wanted are the windows to read. All is every window in view, frontmost first.
	Wanted, All []desktop.Window
	// IncludeCovered keeps what lies behind another window.
	IncludeCovered bool
	// Pick, if not nil, chooses the trees' Spots.
	Pick desktop.Picker
}

// SurveyOf returns the survey of the windows that a name stands for, or of all that is in view if it is empty.
func SurveyOf(env *tools.Env, name string) (Survey, error) {
	wanted, all, err := WindowsInView(env, name)
	return Survey{Wanted: wanted, All: all, IncludeCovered: name != ""}, err
}

// Trees reads the windows in parallel.
func (s Survey) Trees(ctx context.Context, env *tools.Env) []WindowTree {
	trees := make([]WindowTree, len(s.Wanted))
	var wg sync.WaitGroup
	for i, window := range s.Wanted {
		wg.Go(func() { trees[i] = s.tree(ctx, env, window) })
	}
	wg.Wait()
	return trees
}

func (s Survey) tree(ctx context.Context, env *tools.Env, window desktop.Window) WindowTree {
	screen := env.Seat.Desktop().Bounds()
	t := WindowTree{Window: window, InFront: inFrontOf(window, s.All)}
	if !s.IncludeCovered && s.Hides(window, window.Bounds.Intersect(screen)) {
		return t
	}
	// An application's open menus are listed with its frontmost window.
	ownsMenus := !slices.ContainsFunc(t.InFront, func(w desktop.Window) bool { return w.PID == window.PID })
	if s.Pick == nil {
		t.Tree, t.Err = env.Access.Elements(ctx, window, ownsMenus)
	} else {
		t.Tree, t.Err = desktop.FindText(ctx, env.Access, window, ownsMenus, s.Pick)
	}
	if t.Err == nil && len(t.Elements) == 0 {
		t.Err = desktop.ErrNoTree // a browser with accessibility turned off has an empty one
	}
	hidden := func(bounds image.Rectangle, inMenu bool) bool {
		middle := image.Rect(0, 0, 1, 1).Add(Center(bounds))
		return bounds.Empty() || !s.IncludeCovered && !inMenu && t.covers(middle)
	}
	menus := scrollingMenus(env, t.Elements, s.All)
	room := func(e desktop.Element) image.Rectangle {
		if menu, scrolls := menus[e.Bounds.Min.X]; scrolls && e.InMenu {
			return menu
		}
		return screen
	}
	for i, element := range t.Elements {
		t.Elements[i].Bounds = element.Bounds.Intersect(room(element))
	}
	for i, spot := range t.Spots {
		t.Spots[i].Bounds = spot.Bounds.Intersect(room(spot.Element))
	}
	t.Elements = slices.DeleteFunc(t.Elements, func(e desktop.Element) bool {
		return hidden(e.Bounds, e.InMenu) && e.Role != desktop.RoleCanvas // a part of it may show
	})
	t.Spots = slices.DeleteFunc(t.Spots, func(spot desktop.Spot) bool { return hidden(spot.Bounds, spot.Element.InMenu) })
	return t
}

// Hides reports whether an area of a window is all behind another.
func (s Survey) Hides(window desktop.Window, area image.Rectangle) bool {
	return WindowTree{InFront: inFrontOf(window, s.All)}.covers(area)
}

func inFrontOf(window desktop.Window, all []desktop.Window) []desktop.Window {
	return all[:max(0, slices.IndexFunc(all, func(w desktop.Window) bool { return w.ID == window.ID }))]
}

// covers reports whether an area is all behind another window.
func (t WindowTree) covers(area image.Rectangle) bool {
	return slices.ContainsFunc(t.InFront, func(w desktop.Window) bool { return area.In(w.Bounds) })
}

// Covered reports whether another window lies over any of an area.
func (t WindowTree) Covered(area image.Rectangle) bool {
	return slices.ContainsFunc(t.InFront, func(w desktop.Window) bool { return area.Overlaps(w.Bounds) })
}

// Recognize reads the text in an area of the window from the pixels, but for those of the windows in front.
func (t WindowTree) Recognize(ctx context.Context, env *tools.Env, area image.Rectangle) ([]ocr.Line, error) {
	if t.covers(area) {
		return nil, nil
	}
	var covered []image.Rectangle
	for _, window := range t.InFront {
		covered = append(covered, withFrame(window.Bounds))
	}
	return ocr.Read(ctx, env, area, covered)
}

// withFrame adds a window's title bar and borders, whose size desktops do not tell.
func withFrame(bounds image.Rectangle) image.Rectangle {
	const titleBar, border = 24, 2
	bounds.Min.Y -= titleBar - border
	return bounds.Inset(-border)
}

// prefer keeps the hits that are better, if there are any.
func prefer[T any](hits []T, better func(T) bool) []T {
	if !slices.ContainsFunc(hits, better) {
		return hits
	}
	return slices.DeleteFunc(hits, func(hit T) bool { return !better(hit) })
}

// reachable prefers the hits that a click could work: those in an open menu, and those that no dialog blocks.
func reachable[T any](hits []T, trees []WindowTree, listed func(T) tools.Listed) []T {
	hits = prefer(hits, func(hit T) bool { return listed(hit).InMenu })
	return prefer(hits, func(hit T) bool { return !blocked(trees, listed(hit).Window) })
}

// blocked reports whether a modal dialog of the same application is in front of one of the trees' windows.
func blocked(trees []WindowTree, window desktop.Window) bool {
	for _, tree := range trees {
		if tree.Window.ID == window.ID {
			break
		}
		if tree.Modal && tree.Window.PID == window.PID {
			return true
		}
	}
	return false
}
