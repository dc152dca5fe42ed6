package computer

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

// maxElements keeps the list within a small model's context.
const maxElements = 200

type elements struct {
	Window string `json:"window,omitempty" jsonschema:"only this window, by its title or application"`
}

func elementsTool() tools.Tool {
	return tools.Define[elements]("elements", hitl.Screen, "List the windows in view, with their controls and text numbered.")
}

func (elements) Check(tools.View) error { return nil }

func (elements) Describe() string { return "List the elements" }

func (e elements) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if _, err := env.Seat.Settle(ctx); err != nil {
		return tools.Result{}, err
	}
	env.Seat.Observed()
	env.Listing.Store(nil)
	wanted, all, err := searched(env, e.Window)
	if err != nil || len(wanted) == 0 {
		return tools.Result{Text: "No window is in view."}, err
	}
	focus, err := env.Seat.Desktop().Focused()
	if err != nil {
		return tools.Result{}, err
	}
	var lines []string
	var listing tools.Listing
	for i, read := range readWindows(ctx, env, wanted, all, e.Window != "") {
		lines = append(lines, describeWindow(read.window, env.View, focus))
		if read.err != nil && i == 0 && !errors.Is(read.err, desktop.ErrNoTree) {
			return tools.Result{}, read.explain()
		} else if read.err != nil {
			lines = append(lines, "Its elements cannot be listed: "+read.err.Error()+".")
		}
		shown := read.elements[:min(len(read.elements), maxElements-len(listing))]
		for _, element := range shown {
			listing = append(listing, element)
			lines = append(lines, describeElement(len(listing), element.Element, env.View))
		}
		if read.partial || len(shown) < len(read.elements) {
			lines = append(lines, "It has more, which are not listed.")
		}
	}
	env.Listing.Store(&listing)
	return tools.Result{Text: tools.Cap(strings.Join(lines, "\n"))}, nil
}

// reading is what one window said of itself.
type reading struct {
	window   desktop.Window
	elements []tools.Listed
	partial  bool
	err      error
}

func (r reading) explain() error {
	return fmt.Errorf("the window %q cannot be read: %w", r.window.Title, r.err)
}

// readWindows reads some of all the windows, side by side. Unless coveredToo, it leaves out what lies behind another.
func readWindows(ctx context.Context, env *tools.Env, wanted, all []desktop.Window, coveredToo bool) []reading {
	screen := env.Seat.Desktop().Bounds()
	readings := make([]reading, len(wanted))
	var wg sync.WaitGroup
	for i, window := range wanted {
		read := &readings[i]
		read.window = window
		inFront := all[:slices.Index(all, window)]
		covered := func(area image.Rectangle) bool {
			return !coveredToo && slices.ContainsFunc(inFront, func(w desktop.Window) bool { return area.In(w.Bounds) })
		}
		if covered(window.Bounds.Intersect(screen)) {
			continue
		}
		wg.Go(func() {
			var tree desktop.Tree
			ownsMenus := !slices.ContainsFunc(inFront, func(w desktop.Window) bool { return w.PID == window.PID })
			tree, read.err = env.Access.Elements(ctx, window, ownsMenus)
			read.partial = tree.Partial
			for _, element := range tree.Elements {
				element.Bounds = element.Bounds.Intersect(screen)
				if at := middle(element.Bounds); !element.Bounds.Empty() && !covered(image.Rect(at.X, at.Y, at.X+1, at.Y+1)) {
					read.elements = append(read.elements, tools.Listed{Element: element, Window: window})
				}
			}
		})
	}
	wg.Wait()
	return readings
}

func describeElement(number int, e desktop.Element, view tools.View) string {
	line := fmt.Sprintf("[%d] %s %q", number, tools.Shorten(e.Role, 40), tools.Shorten(e.Name, 120))
	if e.Value != "" {
		line += fmt.Sprintf(" = %q", e.Value)
	}
	at, size := view.FromScreen(middle(e.Bounds)), view.SpanFromScreen(e.Bounds.Size())
	line += fmt.Sprintf(" at %d,%d, %dx%d", at.X, at.Y, size.X, size.Y)
	for i, holds := range []bool{e.Focused, e.Checked, e.Disabled} {
		if holds {
			line += []string{", focused", ", checked", ", disabled"}[i]
		}
	}
	return line
}
