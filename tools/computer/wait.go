package computer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/files"
)

// focusGrace lets a window that has just opened get the focus.
const focusGrace = 300 * time.Millisecond

type wait struct {
	MS  *int       `json:"ms,omitempty" jsonschema:"how long to wait; with for, the longest to wait"`
	For *condition `json:"for,omitempty" jsonschema:"what to wait for"`
}

type condition struct {
	Role string `json:"role,omitempty" jsonschema:"an element's role"`
	Name string `json:"name,omitempty" jsonschema:"all or part of an element's name"`
	Anchor
	files.Content
}

func (c condition) anchor() Anchor {
	if c.Role != "" || c.Name != "" {
		c.Element = &tools.ElementRef{ElementName: tools.ElementName{Role: c.Role, Name: c.Name}}
	}
	return c.Anchor
}

func waitTool() tools.Tool {
	tool := tools.Define[wait]("wait", "", "Wait for some time, until a window, an element or an image is there, or until a file holds a text.")
	tool.Waits = true
	return tool
}

func (w wait) Check(tools.View) error {
	switch {
	case w.MS == nil && w.For == nil:
		return errors.New("needs ms or for")
	case w.For == nil:
	case w.For.IsSet() && w.For.anchor().isSet():
		return errors.New("for: a file goes with nothing on the screen")
	case w.For.IsSet():
		if err := w.For.Content.Check(); err != nil {
			return fmt.Errorf("for: %w", err)
		}
	case !w.For.anchor().isSet() || w.For.Element != nil && w.For.Role+w.For.Name != "":
		return errors.New("for: needs a window, an image, a file, or an element's role or name")
	default:
		if err := w.For.anchor().check(); err != nil {
			return fmt.Errorf("for: %w", err)
		}
	}
	return within("ms", orOne(w.MS), 0, longestMS)
}

func (w wait) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	if w.For == nil {
		return nil, nil
	}
	if w.For.IsSet() {
		return w.For.Scopes(env)
	}
	return []hitl.Scope{hitl.Screen}, nil
}

func (w wait) WatchesScreen() bool { return w.For != nil && !w.For.IsSet() }

func (w wait) Images() []string {
	if w.For == nil {
		return nil
	}
	return w.For.Images()
}

func (w wait) Describe() string {
	if w.For != nil && w.For.IsSet() {
		return "Wait for " + w.For.Describe()
	}
	if w.For != nil {
		return "Wait for " + w.For.anchor().describe()
	}
	return "Wait " + millis(*w.MS).String()
}

func (w wait) Aim(_ context.Context, env *tools.Env) (tools.Aim, error) {
	if len(w.Images()) == 0 {
		return tools.Aim{}, nil
	}
	inline, err := inlineImage(env, w.For.Image)
	w.For = &condition{Anchor: Anchor{Image: inline, Window: w.For.Window}}
	return tools.Aim{Replay: func() tools.Replay { return tools.NewReplay("", w, "") }}, err
}

func (w wait) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	limit := millis(longestMS) // the tool's clock comes first
	if w.MS != nil {
		limit = millis(*w.MS)
		control.ExtendClocks(ctx, limit)
	}
	if !w.WatchesScreen() && env.Seat != nil {
		defer env.Seat.Waited()
	}
	if w.For == nil {
		return tools.Result{}, control.Wait(ctx, limit)
	}
	if w.For.IsSet() {
		return tools.Result{}, w.For.Await(ctx, env, limit)
	}
	anchor := w.For.anchor()
	there, err := anchor.await(ctx, env, limit, true)
	if cause, timed := errors.AsType[*control.Cause](err); timed && cause.Reason == control.Timeout {
		err = fmt.Errorf("%w, which %w", err, tools.ErrGone)
	}
	if err != nil {
		return tools.Result{}, err
	}
	if anchor.Element != nil || anchor.Image != "" {
		env.Seat.Waited()
		at := env.View.FromScreen(middle(there.bounds))
		return tools.Result{Text: fmt.Sprintf("It is at %d,%d.", at.X, at.Y)}, nil
	}
	for seenAt := time.Now(); err == nil && time.Since(seenAt) < focusGrace; err = control.Sleep(ctx, anchorPoll/2) {
		if focus, _ := env.Seat.Desktop().Focused(); focus == there.window.ID {
			break
		}
	}
	env.Seat.Expect(there.window.ID)
	return tools.Result{Text: describeWindow(there.window, env.View, 0)}, err
}
