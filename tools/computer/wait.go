package computer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"reins/control"
	"reins/tools"
)

const (
	windowPoll = 20 * time.Millisecond
	// focusGrace lets a window that has just opened get the focus.
	focusGrace = 300 * time.Millisecond
)

type wait struct {
	MS  *int       `json:"ms,omitempty" jsonschema:"how long to wait; with for, the longest to wait"`
	For *condition `json:"for,omitempty" jsonschema:"what to wait for"`
}

type condition struct {
	Window string `json:"window" jsonschema:"part of a window's title, or its application's name"`
}

func waitTool() tools.Tool {
	return tools.Define[wait]("wait", "", "Wait for some time, or until a window is open.")
}

func (w wait) Check(tools.View) error {
	switch {
	case w.For != nil && strings.TrimSpace(w.For.Window) == "":
		return errors.New("for: window is empty")
	case w.MS != nil:
		return within("ms", *w.MS, 0, longestMS)
	case w.For == nil:
		return errors.New("needs ms or for")
	}
	return nil
}

func (w wait) Describe() string {
	if w.For != nil {
		return "Wait for the window " + tools.Quote(w.For.Window)
	}
	return "Wait " + millis(*w.MS).String()
}

func (w wait) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if w.MS != nil {
		control.Allow(ctx, millis(*w.MS))
	}
	if w.For == nil {
		defer env.Seat.Waited()
		return tools.Result{}, control.Sleep(ctx, millis(*w.MS))
	}
	var seenAt time.Time
	for start := time.Now(); ; {
		window, absent := findWindow(env, w.For.Window, false)
		focus, err := env.Seat.Desktop().Focused()
		if err != nil {
			return tools.Result{}, err
		}
		if absent == nil && seenAt.IsZero() {
			seenAt = time.Now()
		}
		if absent == nil && (focus == window.ID || time.Since(seenAt) > focusGrace) {
			env.Seat.Expect(window.ID)
			return tools.Result{Text: describeWindow(window, env.View)}, nil
		}
		if absent != nil && w.MS != nil && time.Since(start) >= millis(*w.MS) {
			return tools.Result{}, fmt.Errorf("after %s, %w", millis(*w.MS), absent)
		}
		if err := control.Sleep(ctx, windowPoll); err != nil {
			return tools.Result{}, fmt.Errorf("%w while waiting for the window %q", err, w.For.Window)
		}
	}
}
