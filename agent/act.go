package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/subtask"
)

// act runs the tool on its clock. A failed call may still have a result, such as a command's output so far.
func (r *run) act(ctx context.Context, c *call) (result tools.Result, err error) {
	if err := control.AwaitResume(ctx); err != nil {
		return result, fmt.Errorf("%w; nothing was sent", err)
	}
	limit, stepExtra := r.config.Clocks.ForTool(c.tool.Name)
	control.Allow(ctx, stepExtra)
	ctx, clock := control.StartClock(ctx, "tool", limit)
	defer clock.Stop()
	env, hush := r.envFor(c)
	defer hush()
	env.Seat.Abide(c.terms())
	// A subtask works on the run's own fields, so it cannot be left behind. Each of its steps can.
	if _, nested := c.action.(subtask.Action); nested {
		env.Nest = r.nest
		return c.action.Run(ctx, env)
	}
	if result, err = control.Abandonable(ctx, func() (tools.Result, error) { return c.action.Run(ctx, env) }); err == nil {
		return result, nil
	}
	if sent := env.Seat.Sent().Words; sent != "" && c.tool.SendsInput {
		err = fmt.Errorf("%w; %s", err, sent)
	}
	if ctx.Err() != nil {
		r.desk.Seat.Gate().Interrupt() // an abandoned tool lets go of nothing itself
	}
	// A tool that was left behind has returned nothing, but may have shown something.
	return tools.Result{Text: cmp.Or(result.Text, tools.Cap(hush()))}, err
}

// envFor returns what one call works with. After hush, its output goes nowhere.
func (r *run) envFor(c *call) (_ *tools.Env, hush func() (shown string)) {
	var mu sync.Mutex
	var shown strings.Builder
	over := false
	env := *r.env.Load()
	env.Scopes, env.Aim = c.scopes, c.aim
	env.Confirm = func(ctx context.Context, scope hitl.Scope) error { return r.require(ctx, c, scope) }
	env.Output = func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if !over {
			shown.WriteString(text)
			r.note(store.StepOutput, text)
		}
	}
	return &env, func() string {
		mu.Lock()
		defer mu.Unlock()
		over = true
		return shown.String()
	}
}
