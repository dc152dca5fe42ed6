package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/picture"
)

// call is a planner's call on its way through the loop.
type call struct {
	tool   tools.Tool
	action tools.Action
	target *image.Point // nil unless it is aimed at a point
	safety string
	scopes []hitl.Scope
	step   store.Step
}

// acting is the call under way, for a revocation to end.
type acting struct {
	scopes []hitl.Scope
	cancel context.CancelCauseFunc
}

// step takes one call from its first record to its last.
func (r *run) step(ctx context.Context, asked planner.Call) planner.Result {
	c, err := r.examine(ctx, asked)
	// In place before consent is checked, so that no revocation falls between the two.
	callCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.acting.Store(&acting{scopes: c.scopes, cancel: cancel})
	defer r.acting.Store(nil)
	var before *picture.Picture
	if err == nil && (slices.Contains(c.scopes, hitl.Input) || c.tool.Scope == hitl.Launch) {
		// A model's step is shown on the screenshot that it acted on, unless the person is to judge it.
		asking := c.safety != "" || slices.ContainsFunc(c.scopes, func(scope hitl.Scope) bool { return !r.consent.Has(scope) })
		if before = r.journal.screen; asking || before == nil || r.scripted() {
			before = r.glance(ctx, asking)
		}
	}
	logErr := r.record(func(log *store.Store, src store.Source) error {
		return log.StartStep(src, &c.step, r.journal.stored(before))
	})
	if logErr != nil {
		return planner.Result{Err: logErr}
	}
	r.steps++
	var result tools.Result
	if err == nil {
		if err = r.confirm(callCtx, c); err != nil {
			err = fmt.Errorf("%w; nothing was sent", err)
		}
	}
	confirmed := err == nil && c.safety != ""
	if err == nil {
		result, err = r.act(callCtx, c)
	}
	if ask, asks := c.action.(askUser); asks && err == nil {
		r.question = &needsInput{question: ask.Question}
	}
	told := r.conclude(ctx, c.step, result, err)
	told.Confirmed = confirmed
	return told
}

// examine checks a call, and describes it for the log even if it is faulty.
func (r *run) examine(ctx context.Context, asked planner.Call) (c *call, err error) {
	c = &call{safety: asked.Safety, step: store.Step{
		N: r.steps + 1, Run: r.number, Reply: r.lastReply, Position: asked.Position, Depth: r.depth, Tool: shorten(asked.Tool),
		Summary: shorten(asked.Tool), Args: asked.Args, Status: store.StepRunning, StartedAt: time.Now(),
	}}
	if !json.Valid(asked.Args) {
		c.step.Args = json.RawMessage("{}")
	}
	if asked.Fault != nil {
		return c, asked.Fault
	}
	env := r.env.Load()
	if c.tool, c.action, err = r.tools.Prepare(asked.Tool, asked.Args, env.View); err != nil {
		return c, err
	}
	c.step.Summary = shorten(r.runner.options.Secrets.Mask(c.action.Describe()))
	if scoped, ok := c.action.(tools.Scoped); ok {
		if c.scopes, err = control.Abandonable(ctx, func() ([]hitl.Scope, error) { return scoped.Scopes(env) }); err != nil {
			return c, err
		}
	} else if c.tool.Scope != "" {
		c.scopes = []hitl.Scope{c.tool.Scope}
	}
	if aimed, ok := c.action.(tools.Aimed); ok {
		target, err := control.Abandonable(ctx, func() (image.Point, error) { return aimed.Target(env) })
		if err != nil {
			return c, err
		}
		c.target, c.step.Target = &target, &store.Point{X: target.X, Y: target.Y}
	}
	return c, nil
}

// glance takes the log's own picture of the screen, or returns nil. One that
// the person will decide by must be settled.
func (r *run) glance(ctx context.Context, settled bool) *picture.Picture {
	if !r.consent.Has(hitl.Screen) {
		return nil
	}
	session := r.env.Load().Seat
	// If the desktop is at fault, the action will say so.
	taken, _ := control.Abandonable(ctx, func() (*picture.Picture, error) {
		if settled {
			_ = session.Quiet(ctx) // the picture fails likewise
		}
		screen := session.Desktop().Bounds()
		return session.Picture(ctx, screen, picture.Fit(screen.Size()))
	})
	return taken
}

// conclude records how a step went, and words it for the planner.
func (r *run) conclude(ctx context.Context, step store.Step, result tools.Result, err error) planner.Result {
	mask := r.runner.options.Secrets.Mask
	step.Status, step.Output, step.FinishedAt = store.StepOK, mask(result.Text), time.Now()
	if r.saw, r.lastTool = false, step.Tool; err != nil {
		step.Status, step.Error, r.lastTool = failedAs(ctx, err), mask(err.Error()), ""
	}
	if r.record(func(log *store.Store, src store.Source) error {
		return log.FinishStep(src, step, r.journal.stored(result.Picture))
	}) != nil {
		r.journal.unsavedStep = &step
	}
	// Coordinates follow the last full screenshot.
	if result.Picture != nil && result.Picture.Area == r.desk.Seat.Desktop().Bounds() {
		r.journal.screen = result.Picture
		r.setView(r.view())
	}
	if err != nil && step.Error != err.Error() {
		err = errors.New(step.Error)
	}
	// Vendors take either a result or an error.
	if err != nil && step.Output != "" && !r.scripted() {
		return planner.Result{Err: fmt.Errorf("%w\n%s", err, step.Output)}
	}
	return planner.Result{Text: step.Output, Picture: result.Picture, Err: err}
}

// failedAs tells work that failed from work that was cut off by the end of ctx.
func failedAs(ctx context.Context, err error) store.StepStatus {
	switch cause, _ := errors.AsType[*control.Cause](err); {
	case cause != nil && cause.Reason == control.Denied:
		return store.StepDenied
	case ctx.Err() == nil:
		return store.StepError
	default:
		return store.StepCancelled
	}
}
