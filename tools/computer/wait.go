package computer

import (
	"context"
	"errors"
	"fmt"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/condition"
	"reins/tools/locate"
)

type wait struct {
	MS  *int                 `json:"ms,omitempty" jsonschema:"how long to wait; with for, the longest to wait"`
	For *condition.Condition `json:"for,omitempty"`
}

func waitTool() tools.Tool {
	tool := tools.Define[wait]("wait", "", "Wait for some time, until a text, window, element or image is there, or until a file holds a text.")
	tool.Waits = true
	return tool
}

func (w wait) Check(tools.View) error {
	if w.MS == nil && w.For == nil {
		return errors.New("needs ms or for")
	}
	if w.For != nil {
		if err := w.For.Check(); err != nil {
			return fmt.Errorf("for: %w", err)
		}
	}
	return checkRange("ms", orOne(w.MS), 0, maxMS)
}

func (w wait) Scopes(env *tools.Env) ([]hitl.Scope, error) {
	if w.For == nil {
		return nil, nil
	}
	return w.For.Scopes(env)
}

func (w wait) WatchesScreen() bool { return w.For != nil && w.For.WatchesScreen() }

func (w wait) Images() []string {
	if w.For == nil {
		return nil
	}
	return w.For.Images()
}

func (w wait) Describe() string {
	if w.For != nil {
		return "Wait for " + w.For.Describe()
	}
	return "Wait " + millis(*w.MS).String()
}

func (w wait) Aim(_ context.Context, env *tools.Env) (tools.Aim, error) {
	if len(w.Images()) == 0 {
		return tools.Aim{}, nil
	}
	inline, err := locate.InlineImage(env, w.For.Image)
	w.For = new(*w.For)
	w.For.Image = inline
	return tools.Aim{Replay: func() tools.Replay { return tools.NewReplay("", w, "") }}, err
}

func (w wait) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	limit := millis(maxMS) // the tool's own timeout ends it sooner
	if w.MS != nil {
		limit = millis(*w.MS)
		control.ExtendClocks(ctx, limit)
	}
	if w.For == nil {
		if env.Seat != nil {
			defer env.Seat.Waited()
		}
		return tools.Result{}, control.Wait(ctx, limit)
	}
	match, err := w.For.WaitFor(ctx, env, limit)
	cause, ended := errors.AsType[*control.Cause](err)
	switch {
	case !w.WatchesScreen():
		return tools.Result{}, err
	case ended && cause.Reason == control.Timeout && !w.For.Gone:
		return tools.Result{}, fmt.Errorf("%w, which %w", err, tools.ErrGone)
	case err != nil:
		return tools.Result{}, err
	case w.For.Gone:
		return tools.Result{Text: "It is gone."}, nil
	case w.For.Anchor().IsWindow():
		return tools.Result{Text: describeWindow(match.Window, env.View, 0), Found: match.Window.ID}, nil
	}
	at := env.View.FromScreen(locate.Center(match.Bounds))
	return tools.Result{Text: fmt.Sprintf("It is at %d,%d.", at.X, at.Y), Found: match.Window.ID}, nil
}
