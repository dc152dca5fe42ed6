package loop

import (
	"context"
	"fmt"
	"slices"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

// newWindows keeps a batch's input away from a window that its planner did not foresee,
// such as a question or an error. A step foresees a window by naming it. Nil guards nothing.
type newWindows struct {
	// start is nil until the batch has a desktop.
	start    *tools.Mark
	foreseen []desktop.WindowID
	// acted says that a step may have changed the screen, and typedSecret that one has typed a secret.
	acted, typedSecret bool
}

// begin notes the windows that were there before the batch's first step on the desktop.
func (n *newWindows) begin(ctx context.Context, env *tools.Env) {
	if n.start != nil || env.Seat == nil {
		return
	}
	mark, _ := control.Abandonable(ctx, func() (tools.Mark, error) { return env.Mark(ctx), nil }) // a stop fails the step
	n.start = &mark
}

// unforeseen returns the windows that have opened during the batch and that no step has named, frontmost first.
func (n *newWindows) unforeseen(ctx context.Context, env *tools.Env) ([]desktop.Window, error) {
	start := *n.start
	change, err := control.Abandonable(ctx, func() (tools.Change, error) { return env.WindowsChangedSince(ctx, start) })
	return slices.DeleteFunc(change.Opened, func(w desktop.Window) bool { return w.Hidden || slices.Contains(n.foreseen, w.ID) }), err
}

// accept counts windows as foreseen if the frontmost is the named one. Those behind it get no input before it has gone.
func (n *newWindows) accept(opened []desktop.Window, named desktop.WindowID) bool {
	if len(opened) > 0 && opened[0].ID != named {
		return false
	}
	for _, window := range opened {
		n.foreseen = append(n.foreseen, window.ID)
	}
	return true
}

// admit refuses input, once it has been aimed, while a window is open that neither it nor an earlier step has named.
func (n *newWindows) admit(ctx context.Context, c *call) error {
	if n == nil || n.start == nil || c.tool.Scope != hitl.Input {
		return nil
	}
	opened, err := n.unforeseen(ctx, c.env)
	if err != nil {
		return notSent(err)
	}
	named := desktop.NoWindow
	if c.aim.Raise {
		named = c.aim.Window.ID
	}
	if n.accept(opened, named) {
		return nil
	}
	window := "a window"
	if c.env.Has(hitl.Screen) {
		window = "the window " + tools.Quote(tools.Headline(opened[0].Title))
	}
	return notSent(fmt.Errorf("%s has opened, and this step does not name it", window))
}

// noteStep takes in the window that a step has waited for, or has opened on purpose, as a launch does.
func (n *newWindows) noteStep(ctx context.Context, c *call, result tools.Result) {
	if n == nil || n.start == nil {
		return
	}
	if c.tool.ChangesScreen() {
		n.acted, n.typedSecret = true, n.typedSecret || c.holdsSecret
	}
	opensItsOwn := c.tool.Scope == hitl.Launch || c.tool.SendsInput && c.tool.Scope != hitl.Input
	if !opensItsOwn && result.Found == desktop.NoWindow {
		return
	}
	opened, _ := n.unforeseen(ctx, c.env) // after an error none is foreseen, and the next input is refused
	if opensItsOwn && len(opened) == 1 {
		result.Found = opened[0].ID
	}
	n.accept(opened, result.Found)
}

// summary words what the whole batch has changed on the desktop.
func (n *newWindows) summary(ctx context.Context, env *tools.Env) string {
	if !n.acted {
		return ""
	}
	return describeChange(ctx, env, *n.start, n.typedSecret)
}
