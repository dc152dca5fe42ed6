package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"reins/agent/journal"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/redact"
	"reins/tools"
	"reins/tools/seat"
)

// hideValue makes a secret of a result's value. It drops the words, which may hold a part of it.
func (e *Executor) hideValue(result tools.Result) tools.Result {
	if result.Value != nil {
		e.journal.RegisterSecret(result.Value.Text)
	}
	return tools.Result{Value: result.Value}
}

// firstAction is the first step of a run, or of its current row, that changes something.
type firstAction struct {
	row int
	at  time.Time
}

// asOf takes in a call that is about to run, and returns when the first action began.
func (f *firstAction) asOf(c *call) time.Time {
	if c.step.Depth == 0 && c.step.Row != f.row {
		*f = firstAction{row: c.step.Row}
	}
	if f.at.IsZero() && c.tool.Changes(c.action) {
		f.at = time.Now()
	}
	return f.at
}

// act runs the tool on its clock, and notes in the step what it changed. A failed call may still have a result, such as a command's output so far.
func (e *Executor) act(ctx context.Context, c *call) (tools.Result, error) {
	limit, stepExtra := c.from.Clocks.ForTool(c.tool.Name)
	control.ExtendClocks(ctx, stepExtra)
	ctx, clock := control.StartClock(ctx, "tool", limit)
	defer clock.Stop()
	output := &liveOutput{journal: e.journal, masked: e.journal.Secrets().Stream()}
	defer output.close()
	env := *c.env
	env.Scopes, env.Aim, env.Secret, env.Output = c.scopes, c.aim, c.holdsSecret, output.write
	env.KeepsValue, env.ActingSince = c.keepsValue, e.acting.asOf(c)
	if c.secretValue {
		env.Output = func(string) {}
	}
	env.Confirm = func(ctx context.Context, scope hitl.Scope) error { return e.approver.require(ctx, c, scope) }
	if c.before != nil {
		if _, err := control.Abandonable(ctx, func() (struct{}, error) { c.before(ctx, c.env); return struct{}{}, nil }); err != nil {
			return tools.Result{}, notSent(err)
		}
	}
	// A subtask uses this executor, so it cannot be left behind. Each of its steps can.
	if c.tool.Nests {
		env.Nest = func(ctx context.Context, goal, model string) (string, error) {
			return c.from.Subtask(ctx, c.from.offered, goal, model)
		}
		return c.action.Run(ctx, &env)
	}
	if env.Seat != nil {
		env.Seat.SetConstraints(e.constraints(c))
	}
	action := c.action
	if c.step.Sent > 0 {
		action = action.(tools.Divisible).Part(c.step.Sent, tools.PartsOf(action))
	}
	result, err := control.Abandonable(ctx, func() (tools.Result, error) { return action.Run(ctx, &env) })
	if err == nil {
		c.step.Effect, c.step.Sent = c.tool.Changes(action), 0
		return result, nil
	}
	err = noteFailure(ctx, c, err)
	// A tool that was left behind has returned nothing, but may have shown something.
	return tools.Result{Text: cmp.Or(result.Text, tools.Cap(output.close()))}, err
}

// noteFailure notes in the step how far a call got, and adds that to its error.
func noteFailure(ctx context.Context, c *call, err error) error {
	var sent seat.Delivery
	if session := c.env.Seat; session != nil {
		sent = session.Sent()
		if ctx.Err() != nil {
			session.Gate().Interrupt() // an abandoned tool lets go of nothing itself
		}
	}
	c.step.Effect = c.tool.ChangedDespite(c.action, err, sent.Count)
	if tools.PartsOf(c.action) > 0 {
		c.step.Sent += sent.Count
	}
	if sent.Words != "" && c.tool.SendsInput {
		return fmt.Errorf("%w; %s", err, sent.Words)
	}
	return err
}

// constraints are what the seat checks again at each press of the call.
func (e *Executor) constraints(c *call) seat.Constraints {
	constraints := seat.Constraints{Layout: c.aim.Layout, Scripted: c.plannedAhead(), StillWanted: e.inbox.refuseIfUnread}
	if keys, ok := c.action.(tools.LeavesPage); ok {
		constraints.MayReachDashboard = keys.LeavesPage()
	}
	for _, scope := range c.scopes {
		if isInput(scope) && scope != hitl.Input {
			constraints.Apps = append(constraints.Apps, scope.Detail())
		}
	}
	return constraints
}

// liveOutput shows a tool's text as it comes. Once it is closed it shows nothing, as a tool that was left behind may go on writing.
type liveOutput struct {
	journal *journal.Journal

	mu     sync.Mutex
	masked *redact.Stream
	all    strings.Builder
	closed bool
}

func (o *liveOutput) write(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	o.all.WriteString(text)
	if safe := o.masked.Write(text); safe != "" {
		o.journal.Note(store.StepOutput, safe)
	}
}

// close returns all that was written.
func (o *liveOutput) close() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	return o.all.String()
}
