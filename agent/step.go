package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/picture"
	"reins/tools/seat"
)

// call is a planner's call on its way through the loop.
type call struct {
	tool   tools.Tool
	action tools.Action
	findings
	words  string // what it does, in full but for its secrets
	safety string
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
	outer := r.acting.Swap(&acting{scopes: c.scopes, cancel: cancel})
	defer r.acting.Store(outer)
	asking := err == nil && (c.safety != "" || r.rehearses(c) || len(r.lacking(c.scopes)) > 0)
	if logErr := r.startStep(ctx, c, err == nil, asking); logErr != nil {
		return planner.Result{Err: logErr}
	}
	var result tools.Result
	if err == nil {
		err = r.awaitGoAhead(callCtx, c, asking)
	}
	confirmed := err == nil && c.safety != ""
	if err == nil {
		result, err = r.act(callCtx, c)
	}
	if err == nil && c.step.Position > 0 {
		err = r.script.Accept(result.Text)
	}
	if ask, asks := c.action.(askUser); asks && err == nil {
		r.question = &needsInput{question: ask.Question}
	}
	r.noteReplay(c, err)
	r.noteWindow(ctx, c, err)
	if errors.Is(err, seat.ErrChanged) || errors.Is(err, seat.ErrLayout) {
		r.showAnew(ctx)
	}
	told := r.conclude(ctx, c.step, result, err)
	told.Confirmed = confirmed
	return told
}

// startStep logs a step, and its script's cursor, before it acts. sound is false for one that has failed already.
func (r *run) startStep(ctx context.Context, c *call, sound, asking bool) error {
	var before *picture.Picture
	if sound && (slices.ContainsFunc(c.scopes, isInput) || c.tool.Scope == hitl.Launch) {
		// A model's step is shown on the screenshot that it acted on, unless the person is to judge it.
		if before = r.journal.screen; asking || before == nil || r.scripted() {
			before = r.glance(ctx, asking)
		}
	}
	if r.script != nil {
		c.step.Cursor = r.script.Begin()
	}
	if sound && !asking {
		c.step.Cursor = cmp.Or(r.actingCursor(c), c.step.Cursor)
	}
	r.latest.Store(new(fmt.Sprintf("%d. %s", c.step.N, c.step.Summary)))
	err := r.record(func(log *store.Store, src store.Source) error {
		return log.StartStep(src, &c.step, r.journal.stored(before))
	})
	if err == nil {
		r.steps++
	}
	return err
}

// actingCursor returns what the log must say of a script while a call acts, in case reins is killed; nil if the call changes nothing.
func (r *run) actingCursor(c *call) *store.Cursor {
	if r.script == nil || !c.tool.Changes(c.action) {
		return nil
	}
	return r.script.Acting(c.step.Position > 0 && tools.PartsOf(c.action) > 1)
}

// awaitGoAhead returns nil once the call is allowed, the run is not paused, and no message has come since the call was planned.
func (r *run) awaitGoAhead(ctx context.Context, c *call, asking bool) error {
	err := r.inbox.refuseIfUnread()
	if err == nil {
		err = r.confirm(ctx, c)
	}
	if err == nil {
		err = cmp.Or(control.AwaitResume(ctx), r.inbox.refuseIfUnread())
	}
	if cursor := r.actingCursor(c); err == nil && asking && cursor != nil {
		err = r.record(func(log *store.Store, _ store.Source) error { return log.MoveCursor(r.taskID, cursor) })
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was sent", err)
	}
	return nil
}

// noteReplay keeps how an exported script is to repeat a step that worked, or that failed after it had changed something.
func (r *run) noteReplay(c *call, failure error) {
	var replay tools.Replay
	if repeatable, ok := errors.AsType[tools.Repeatable](failure); ok {
		replay = repeatable.Replay
	} else if c.aim.Replay != nil && (failure == nil || c.step.Effect) {
		replay = c.aim.Replay()
	} else {
		return
	}
	if replay.Args != nil {
		replay.Args = r.maskArgs(c, replay.Args)
	}
	replay.Window = r.mask(replay.Window)
	c.step.Replay, _ = json.Marshal(replay) // its arguments are JSON already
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
	mask := r.maskResult
	step.Status, step.Output, step.FinishedAt = store.StepOK, mask(result.Text), time.Now()
	if r.saw, r.lastTool = false, step.Tool; err != nil {
		step.Status, step.Error, r.lastTool = failedAs(ctx, err), mask(err.Error()), ""
	}
	if r.script != nil {
		step.Cursor = r.script.Finish(step, r.window.current)
	}
	if r.record(func(log *store.Store, src store.Source) error {
		return log.FinishStep(src, step, r.journal.stored(result.Picture))
	}) != nil {
		r.journal.unsavedStep = &step
	}
	if result.View != nil && err == nil {
		r.journal.screen, r.nextView = result.Picture, result.View
	}
	if err != nil && step.Error != err.Error() {
		err = masked{text: step.Error, error: err}
	}
	// Vendors take either a result or an error.
	if err != nil && step.Output != "" && !r.scripted() {
		return planner.Result{Err: fmt.Errorf("%w\n%s", err, step.Output)}
	}
	return planner.Result{Text: step.Output, Picture: result.Picture, Err: err}
}

// masked is an error in other words.
type masked struct {
	text string
	error
}

func (m masked) Error() string { return m.text }

func (m masked) Unwrap() error { return m.error }

// showAnew gives a model the screen as it now is, after an action was refused for being aimed at another.
func (r *run) showAnew(ctx context.Context) {
	if env := r.env.Load(); !r.scripted() && r.consent.Has(hitl.Screen) {
		// If the desktop is at fault, the next action will say so.
		if seen, err := control.Abandonable(ctx, func() (tools.Result, error) { return env.Look(ctx, tools.WholeScreen) }); err == nil {
			r.news.Observed, r.journal.screen, r.nextView = &planner.Result{Picture: seen.Picture}, seen.Picture, seen.View
		}
	}
}

// failedAs tells work that failed from work that was cut off by the end of ctx.
func failedAs(ctx context.Context, err error) store.StepStatus {
	switch cause, _ := errors.AsType[*control.Cause](err); {
	case cause != nil && cause.Reason == control.Denied:
		return store.StepDenied
	case ctx.Err() == nil && !errors.Is(err, errWithdrawn):
		return store.StepError
	default:
		return store.StepCancelled
	}
}
