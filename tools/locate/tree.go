package locate

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"reins/tools"
	"reins/tools/desktop"
)

// WindowTree is the elements that one window shows, or why they could not be read.
type WindowTree struct {
	Window   desktop.Window
	Elements []tools.Listed
	// Partial says that there were too many to read.
	Partial bool
	Err     error
}

// Failure returns Err with the window's title.
func (t WindowTree) Failure() error {
	return fmt.Errorf("the window %q cannot be read: %w", t.Window.Title, t.Err)
}

// ReadTrees reads the wanted windows in parallel. all is every window in view, frontmost
// first. Unless includeCovered is set, it leaves out what lies behind another window.
func ReadTrees(ctx context.Context, env *tools.Env, wanted, all []desktop.Window, includeCovered bool) []WindowTree {
	trees := make([]WindowTree, len(wanted))
	var wg sync.WaitGroup
	for i, window := range wanted {
		inFront := all[:slices.Index(all, window)]
		wg.Go(func() { trees[i] = readTree(ctx, env, window, inFront, includeCovered) })
	}
	wg.Wait()
	return trees
}

func readTree(ctx context.Context, env *tools.Env, window desktop.Window, inFront []desktop.Window, includeCovered bool) WindowTree {
	screen := env.Seat.Desktop().Bounds()
	covered := func(area image.Rectangle) bool {
		return !includeCovered && slices.ContainsFunc(inFront, func(w desktop.Window) bool { return area.In(w.Bounds) })
	}
	if covered(window.Bounds.Intersect(screen)) {
		return WindowTree{Window: window}
	}
	// An application's open menus are listed with its frontmost window.
	ownsMenus := !slices.ContainsFunc(inFront, func(w desktop.Window) bool { return w.PID == window.PID })
	whole, err := env.Access.Elements(ctx, window, ownsMenus)
	tree := WindowTree{Window: window, Partial: whole.Partial, Err: err}
	for _, element := range whole.Elements {
		element.Bounds = element.Bounds.Intersect(screen)
		at := Center(element.Bounds)
		if !element.Bounds.Empty() && !covered(image.Rect(at.X, at.Y, at.X+1, at.Y+1)) {
			tree.Elements = append(tree.Elements, tools.Listed{Element: element, Window: window})
		}
	}
	return tree
}
