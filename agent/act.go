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

// act runs the tool on its clock, and notes in the step what it changed. A failed call may still have a result, such as a command's output so far.
func (r *run) act(ctx context.Context, c *call) (result tools.Result, err error) {
	limit, stepExtra := r.config.Clocks.ForTool(c.tool.Name)
	control.Allow(ctx, stepExtra)
	ctx, clock := control.StartClock(ctx, "tool", limit)
	defer clock.Stop()
	env, hush := r.envFor(c)
	defer hush()
	env.Seat.Abide(r.terms(c))
	// A subtask works on the run's own fields, so it cannot be left behind. Each of its steps can.
	if _, nested := c.action.(subtask.Action); nested {
		env.Nest = r.nest
		return c.action.Run(ctx, env)
	}
	action := c.action
	if c.step.Sent > 0 {
		action = c.action.(tools.Divisible).Part(c.step.Sent, tools.PartsOf(action))
	}
	if result, err = control.Abandonable(ctx, func() (tools.Result, error) { return action.Run(ctx, env) }); err == nil {
		c.step.Effect, c.step.Sent = c.tool.Changes(action), 0
		return result, nil
	}
	sent := env.Seat.Sent()
	c.step.Effect = c.tool.ChangedDespite(action, err, sent.Count)
	if tools.PartsOf(c.action) > 0 {
		c.step.Sent += sent.Count
	}
	if sent.Words != "" && c.tool.SendsInput {
		err = fmt.Errorf("%w; %s", err, sent.Words)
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
	over, stream := false, r.secrets.all.Stream()
	env := *r.env.Load()
	env.Scopes, env.Aim = c.scopes, c.aim
	env.Confirm = func(ctx context.Context, scope hitl.Scope) error { return r.require(ctx, c, scope) }
	env.Output = func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if !over {
			shown.WriteString(text)
			if safe := stream.Write(text); safe != "" {
				r.note(store.StepOutput, safe)
			}
		}
	}
	return &env, func() string {
		mu.Lock()
		defer mu.Unlock()
		over = true
		return shown.String()
	}
}
