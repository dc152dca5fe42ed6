package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/picture"
	"reins/tools/seat"
)

// ExecutorOptions are the parts of a run that all its loops share.
type ExecutorOptions struct {
	Journal   *journal.Journal
	Workspace *Workspace
	Approver  *Approver
	Inbox     *Inbox
	// Tracker is nil unless the task is a script.
	Tracker planner.Tracker
}

// Executor takes each call of a run from its first record to its last. It belongs to the run's goroutine, but for Interrupt.
type Executor struct {
	journal   *journal.Journal
	workspace *Workspace
	approver  *Approver
	inbox     *Inbox
	tracker   planner.Tracker
	window    windowTracker
	dialogs   dialogGuard
	replays   replayNotes
	acting    firstAction
	// lastSeen is the last full screenshot that a planner got.
	lastSeen *picture.Picture
	current  atomic.Pointer[currentCall] // nil between calls
}

// currentCall is the call under way, for another goroutine to end.
type currentCall struct {
	scopes []hitl.Scope
	cancel context.CancelCauseFunc
}

// NewExecutor returns the executor of one run.
func NewExecutor(o ExecutorOptions) *Executor {
	e := &Executor{journal: o.Journal, workspace: o.Workspace, approver: o.Approver, inbox: o.Inbox, tracker: o.Tracker}
	// Nobody else uses a private desktop, and it ends with its run.
	if o.Tracker != nil && !o.Workspace.lease.Private() {
		e.window = windowTracker{enabled: true, current: o.Tracker.Cursor().Window, mask: o.Journal.Secrets().Mask}
	}
	return e
}

// Interrupt ends the call under way, if affected reports true of the scopes that it needs.
func (e *Executor) Interrupt(cause error, affected func([]hitl.Scope) bool) {
	if call := e.current.Load(); call != nil && affected(call.scopes) {
		call.cancel(cause)
	}
}

// Execute carries out one call of a loop's planner. A call that fails says so in its result: the error is for what ends the loop.
func (e *Executor) Execute(ctx context.Context, from *Loop, asked planner.Call) (planner.Result, error) {
	ctx, cancel := whileWanted(ctx, asked.Wanted)
	defer cancel()
	if tool, _ := from.tools.Find(asked.Tool); tool.Sequences {
		return e.executeBatch(ctx, from, asked)
	}
	return e.executeStep(ctx, from, asked, nil)
}

// executeStep carries out a call that is one step of the log. inBatch is nil unless it is a step of a batch.
func (e *Executor) executeStep(ctx context.Context, from *Loop, asked planner.Call, inBatch *newWindows) (planner.Result, error) {
	if err := control.AwaitResume(ctx); err != nil {
		e.noteUnsent(ctx, from, asked)
		return planner.Result{Err: notSent(err)}, nil
	}
	if err := e.provideDesktop(ctx, from, asked); err != nil {
		e.noteUnsent(ctx, from, asked)
		if asked.Optional || from.traits.OutlivesFailures {
			return planner.Result{Err: notSent(err)}, nil
		}
		return planner.Result{Err: notSent(err)}, err
	}
	if title, covered := e.window.coveredFor(from, asked); covered {
		_, _ = e.Execute(ctx, from, e.tracker.CallToRaise(title)) // if that fails, the call itself says what is missing
	}
	if inBatch != nil {
		inBatch.begin(ctx, e.workspace.env(from))
	}
	c, err := e.resolveGuarded(ctx, from, asked, inBatch)
	if err == nil {
		e.replays.beforeStep(ctx, c)
		err = inBatch.admit(ctx, c)
	}
	return e.carryOut(ctx, c, err)
}

// whileWanted returns a child of ctx that also ends with wanted, unless that is nil.
func whileWanted(ctx, wanted context.Context) (context.Context, func()) {
	if wanted == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(wanted, func() { cancel(context.Cause(wanted)) })
	if wanted.Err() != nil {
		cancel(context.Cause(wanted)) // AfterFunc would get round to it only later
	}
	return ctx, func() { unwatch(); cancel(nil) }
}

func notSent(err error) error { return fmt.Errorf("%w; nothing was sent", err) }

// provideDesktop takes the desktop at the first call that needs it.
func (e *Executor) provideDesktop(ctx context.Context, from *Loop, asked planner.Call) error {
	if asked.Fault == nil && from.tools.NeedsDesktop(asked.Tool, asked.Args, e.workspace.lease.Private()) {
		tool, _ := from.tools.Find(asked.Tool) // one that is unknown needs nothing
		if err := e.workspace.Acquire(ctx); err != nil {
			return err
		}
		if err := e.workspace.checkStoppable(tool); err != nil {
			return err
		}
	}
	session := e.workspace.heldSession()
	if session == nil {
		return nil
	}
	from.ensureView(session)
	return e.window.resume(ctx, session, e.tracker)
}

// carryOut logs a call, and runs it unless it has failed already.
func (e *Executor) carryOut(ctx context.Context, c *call, err error) (planner.Result, error) {
	// In place before consent is checked, so that no revocation falls between the two.
	callCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	outer := e.current.Swap(&currentCall{scopes: c.scopes, cancel: cancel})
	defer e.current.Store(outer)

	mustAsk := err == nil && e.approver.mustAsk(c)
	if logErr := e.startStep(ctx, c, err == nil, mustAsk); logErr != nil {
		return planner.Result{Err: logErr}, logErr
	}
	if err == nil {
		err = e.awaitGoAhead(callCtx, c, mustAsk)
	}
	confirmed := err == nil && c.safety != ""
	var result tools.Result
	switch {
	case err != nil:
	case c.plannedAhead() || !c.tool.ChangesScreen():
		result, err = e.act(callCtx, c)
	default:
		result, err = e.actAndTell(callCtx, c)
	}
	if c.secretValue {
		result = e.hideValue(result)
	}
	if err == nil {
		c.inBatch.noteStep(callCtx, c, result)
	}
	if c.step.Position > 0 {
		err = e.checkDialogs(callCtx, c, result, err)
	}
	if err == nil && c.step.Position > 0 {
		err = e.tracker.Accept(c.step, result)
	}
	e.noteReplay(callCtx, c, err)
	e.window.noteStep(ctx, e.workspace.heldSession(), c, err)
	if errors.Is(err, seat.ErrChanged) || errors.Is(err, seat.ErrLayout) {
		e.showScreenAgain(ctx, c)
	}
	told := e.finishStep(ctx, c, result, err)
	told.Confirmed = confirmed
	if err == nil && result.Question != "" {
		return told, &planner.NeedsInput{Question: result.Question}
	}
	return told, nil
}

// startStep logs a step, and its script's cursor, before it acts. sound is false for one that has failed already.
func (e *Executor) startStep(ctx context.Context, c *call, sound, mustAsk bool) error {
	var before *picture.Picture
	if sound && (slices.ContainsFunc(c.scopes, isInput) || c.tool.Scope == hitl.Launch) {
		// A model's step is shown on the screenshot that it acted on, unless the person is to judge it.
		before = e.lastSeen
		if mustAsk || before == nil || c.from.traits.Blind {
			before = e.workspace.PictureForLog(ctx, mustAsk)
		}
	}
	if e.tracker != nil {
		c.step.Cursor = e.tracker.Begin()
	}
	if sound && !mustAsk {
		c.step.Cursor = cmp.Or(e.cursorWhileActing(c), c.step.Cursor)
	}
	return e.journal.StartStep(&c.step, before)
}

// cursorWhileActing returns what the log must say of a script in case reins is killed; nil if the call changes nothing.
func (e *Executor) cursorWhileActing(c *call) *store.Cursor {
	if e.tracker == nil || !c.tool.Changes(c.action) {
		return nil
	}
	return e.tracker.Acting(c.step.Position > 0 && tools.PartsOf(c.action) > 1)
}

// awaitGoAhead returns nil once the call is allowed, the run is not paused, and no message has come since the call was planned.
func (e *Executor) awaitGoAhead(ctx context.Context, c *call, mustAsk bool) error {
	err := e.inbox.refuseIfUnread()
	if err == nil {
		err = e.approver.confirm(ctx, c, e.tracker)
	}
	if err == nil {
		err = cmp.Or(control.AwaitResume(ctx), e.inbox.refuseIfUnread())
	}
	if cursor := e.cursorWhileActing(c); err == nil && mustAsk && cursor != nil {
		err = e.journal.MoveCursor(cursor)
	}
	if err != nil {
		return notSent(err)
	}
	return nil
}

// finishStep records how a step went, and words it for the planner.
func (e *Executor) finishStep(ctx context.Context, c *call, result tools.Result, err error) planner.Result {
	step, secrets, blind := c.step, e.journal.Secrets(), c.from.traits.Blind
	step.Status, step.Output, step.FinishedAt = store.StepOK, secrets.MaskExcerpt(result.Text), time.Now()
	withheld := step.Output != result.Text
	if err != nil {
		step.Status, step.Error = journal.StatusOfFailure(ctx, err), secrets.MaskExcerpt(err.Error())
		withheld = withheld || step.Error != err.Error()
		err = journal.Reworded(err, step.Error)
	}
	if withheld && !blind {
		secrets.Withheld.Store(true)
	}
	if e.tracker != nil {
		step.Cursor = e.tracker.Finish(step, e.window.current)
		step.EndsRow = step.Row > 0 && step.Cursor.Row > step.Row
	}
	e.journal.FinishStep(step, result.Picture)

	setsView := err == nil && result.View != nil
	if setsView {
		e.lastSeen, c.from.nextView = result.Picture, result.View
	}
	// Vendors take either a result or an error.
	if err != nil && step.Output != "" && !blind {
		return planner.Result{Err: fmt.Errorf("%w\n%s", err, step.Output)}
	}
	return planner.Result{Text: step.Output, Picture: result.Picture, SetsView: setsView, Err: err}
}

// showScreenAgain gives the planner the screen as it now is, after an action was refused for being aimed at another.
func (e *Executor) showScreenAgain(ctx context.Context, c *call) {
	if c.from.traits.Blind || !e.approver.consent.Has(hitl.Screen) {
		return
	}
	seen, err := control.Abandonable(ctx, func() (tools.Result, error) { return c.env.Look(ctx, tools.WholeScreen) })
	if err != nil {
		return // if the desktop is at fault, the next action will say so
	}
	c.from.news.Observed, c.from.nextView, e.lastSeen = &planner.Result{Picture: seen.Picture}, seen.View, seen.Picture
}
