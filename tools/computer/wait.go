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
	"reins/tools/locate"
)

const (
	// focusGrace lets a window that has just opened get the focus.
	focusGrace = 300 * time.Millisecond
	focusPoll  = 20 * time.Millisecond
)

type wait struct {
	MS  *int       `json:"ms,omitempty" jsonschema:"how long to wait; with for, the longest to wait"`
	For *condition `json:"for,omitempty" jsonschema:"what to wait for"`
}

type condition struct {
	Role string `json:"role,omitempty" jsonschema:"an element's role"`
	Name string `json:"name,omitempty" jsonschema:"all or part of an element's name"`
	locate.Anchor
	files.Content
}

func (c condition) anchor() locate.Anchor {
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
	case w.For.Content.IsSet() && w.For.anchor().IsSet():
		return errors.New("for: a file goes with nothing on the screen")
	case w.For.Content.IsSet():
		if err := w.For.Content.Check(); err != nil {
			return fmt.Errorf("for: %w", err)
		}
	case !w.For.anchor().IsSet() || w.For.Element != nil && w.For.Role+w.For.Name != "":
		return errors.New("for: needs a window, an image, a file, or an element's role or name")
	default:
		if err := w.For.anchor().Check(); err != nil {
			return fmt.Errorf("for: %w", err)
		}
	}
	return checkRange("ms", orOne(w.MS), 0, maxMS)
}

func (w wait) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	if w.For == nil {
		return nil, nil
	}
	if w.For.Content.IsSet() {
		return w.For.Scopes(env)
	}
	return []hitl.Scope{hitl.Screen}, nil
}

func (w wait) WatchesScreen() bool { return w.For != nil && !w.For.Content.IsSet() }

func (w wait) Images() []string {
	if w.For == nil {
		return nil
	}
	return w.For.Images()
}

func (w wait) Describe() string {
	if w.For != nil && w.For.Content.IsSet() {
		return "Wait for " + w.For.Content.Describe()
	}
	if w.For != nil {
		return "Wait for " + w.For.anchor().Describe()
	}
	return "Wait " + millis(*w.MS).String()
}

func (w wait) Aim(_ context.Context, env *tools.Env) (tools.Aim, error) {
	if len(w.Images()) == 0 {
		return tools.Aim{}, nil
	}
	inline, err := locate.InlineImage(env, w.For.Image)
	w.For = &condition{Anchor: locate.Anchor{Image: inline, Window: w.For.Window}}
	return tools.Aim{Replay: func() tools.Replay { return tools.NewReplay("", w, "") }}, err
}

func (w wait) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	limit := millis(maxMS) // the tool's own timeout ends it sooner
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
	if w.For.Content.IsSet() {
		return tools.Result{}, w.For.Await(ctx, env, limit)
	}
	anchor := w.For.anchor()
	match, err := locate.Await(ctx, env, anchor, limit, locate.ToWait)
	if cause, timed := errors.AsType[*control.Cause](err); timed && cause.Reason == control.Timeout {
		err = fmt.Errorf("%w, which %w", err, tools.ErrGone)
	}
	if err != nil {
		return tools.Result{}, err
	}
	if !anchor.IsWindow() {
		env.Seat.Waited()
		at := env.View.FromScreen(locate.Center(match.Bounds))
		return tools.Result{Text: fmt.Sprintf("It is at %d,%d.", at.X, at.Y)}, nil
	}
	for seenAt := time.Now(); err == nil && time.Since(seenAt) < focusGrace; err = control.Sleep(ctx, focusPoll) {
		if focus, _ := env.Seat.Desktop().Focused(); focus == match.Window.ID {
			break
		}
	}
	env.Seat.Expect(match.Window.ID)
	return tools.Result{Text: describeWindow(match.Window, env.View, 0)}, err
}
