package computer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

type windows struct{}

func windowsTool() tools.Tool {
	return tools.Define[windows]("windows", hitl.Screen, "List the open windows, frontmost first.")
}

func (windows) Check(tools.View) error { return nil }

func (windows) Describe() string { return "List the windows" }

func (windows) Run(_ context.Context, env *tools.Env) (tools.Result, error) {
	list, listErr := env.Seat.Desktop().List()
	focus, focusErr := env.Seat.Desktop().Focused()
	if len(list) == 0 {
		return tools.Result{Text: "No window is open."}, errors.Join(listErr, focusErr)
	}
	lines := make([]string, len(list))
	for i, window := range list {
		if lines[i] = describeWindow(window, env.View); window.ID == focus {
			lines[i] += ", focused"
		}
	}
	return tools.Result{Text: strings.Join(lines, "\n")}, focusErr
}

func describeWindow(window desktop.Window, view tools.View) string {
	name := fmt.Sprintf("%.200q", window.Title)
	if window.App != "" {
		name += fmt.Sprintf(" of %.80q", window.App)
	}
	if window.Hidden {
		return name + ", hidden"
	}
	corner, size := view.FromScreen(window.Bounds.Min), view.FromScreen(window.Bounds.Size())
	return fmt.Sprintf("%s at %d,%d, %dx%d", name, corner.X, corner.Y, size.X, size.Y)
}

// findWindow prefers a whole title to an application's name, and that to part
// of a title. Among equals it takes the frontmost.
func findWindow(env *tools.Env, name string, hiddenToo bool) (desktop.Window, error) {
	list, err := env.Seat.Desktop().List()
	if err != nil {
		return desktop.Window{}, err
	}
	for _, matches := range []func(desktop.Window) bool{
		func(w desktop.Window) bool { return strings.EqualFold(w.Title, name) },
		func(w desktop.Window) bool { return strings.EqualFold(w.App, name) },
		func(w desktop.Window) bool { return strings.Contains(strings.ToLower(w.Title), strings.ToLower(name)) },
	} {
		for _, window := range list {
			if (hiddenToo || !window.Hidden) && matches(window) {
				return window, nil
			}
		}
	}
	return desktop.Window{}, fmt.Errorf("no window's title holds %q: the windows tool lists them", name)
}

type focus struct {
	Title string `json:"title" jsonschema:"part of the window's title, or its application's name"`
}

func focusTool() tools.Tool {
	return tools.Define[focus]("focus", hitl.Input, "Bring a window to the front and give it the keyboard.")
}

func (f focus) Check(tools.View) error {
	if strings.TrimSpace(f.Title) == "" {
		return errors.New("title is empty")
	}
	return nil
}

func (f focus) Describe() string { return "Focus the window " + tools.Quote(f.Title) }

func (f focus) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	window, err := findWindow(env, f.Title, true)
	if err != nil {
		return tools.Result{}, err
	}
	window.Hidden = false
	return tools.Result{Text: describeWindow(window, env.View)}, env.Seat.Focus(ctx, window)
}
