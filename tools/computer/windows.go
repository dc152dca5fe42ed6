package computer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/locate"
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
		lines[i] = describeWindow(window, env.View, focus)
	}
	return tools.Result{Text: strings.Join(lines, "\n")}, focusErr
}

func describeWindow(window desktop.Window, view tools.View, focus desktop.WindowID) string {
	name := fmt.Sprintf("%q", tools.Shorten(window.Title, 200))
	if window.App != "" {
		name += fmt.Sprintf(" of %q", tools.Shorten(window.App, 80))
	}
	if window.Hidden {
		return name + ", hidden"
	}
	corner, size := view.FromScreen(window.Bounds.Min), view.SpanFromScreen(window.Bounds.Size())
	text := fmt.Sprintf("%s at %d,%d, %dx%d", name, corner.X, corner.Y, size.X, size.Y)
	if window.ID == focus {
		text += ", focused"
	}
	return text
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

func (f focus) Aim(_ context.Context, env *tools.Env) (tools.Aim, error) {
	window, err := locate.FindWindow(env, f.Title)
	if errors.As(err, new(locate.NotFound)) {
		err = fmt.Errorf("the window %w: %w", tools.ErrGone, err)
	}
	return tools.Aim{Window: window, Raise: true, Recorded: locate.IsRecorded(f.Title)}, err
}

func (f focus) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	window := env.Aim.Window
	window.Hidden = false
	return tools.Result{Text: describeWindow(window, env.View, 0)}, env.Seat.Focus(ctx, window)
}
