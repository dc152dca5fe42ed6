package loop

import (
	"context"
	"strings"

	"reins/control"
	"reins/tools"
)

// actAndTell is act for a planner that reads results. It adds a line that says what the action changed on the desktop.
func (e *Executor) actAndTell(ctx context.Context, c *call) (tools.Result, error) {
	env := c.env
	before, err := control.Abandonable(ctx, func() (tools.Mark, error) { return env.Mark(ctx), nil })
	if err != nil {
		return tools.Result{}, notSent(err)
	}
	result, err := e.act(ctx, c)
	if err == nil {
		result.Text = strings.TrimSpace(result.Text + "\n" + describeChange(ctx, env, before, c.holdsSecret))
	}
	return result, err
}

// describeChange waits for the desktop to settle. It gives no words if that fails, as what was sent has been sent.
// After a secret it leaves out what the field holds: the redactor does not look for the shortest secrets.
func describeChange(ctx context.Context, env *tools.Env, before tools.Mark, typedSecret bool) string {
	change, err := control.Abandonable(ctx, func() (tools.Change, error) { return env.ChangeSince(ctx, before) })
	if err != nil {
		return ""
	}
	if typedSecret {
		change.Control = nil
	}
	return change.String()
}
