package agent

import (
	"cmp"
	"errors"
	"time"

	"reins/control"
	"reins/store"
)

const (
	// saveRetry spaces out attempts to log an ending on a full disk.
	saveRetry       = time.Second
	lastPictureWait = time.Second
	// longFinish is when the person is told that the run waits for its programs.
	longFinish = 2 * time.Second
)

// windDown is the one end of every run. failure is what its work returned.
func (r *run) windDown(failure error, closeKit func()) {
	var ending store.Ending
	r.news.Message = joinMessages(r.news.Message, r.inbox.close())
	ending.Picture = r.lastPicture()
	unfinished, err := r.finishPrograms(r.keepsDesk(failure))
	if unfinished != "" {
		ending.Picture = cmp.Or(r.lastPicture(), ending.Picture) // it shows what stayed open
	}
	failure = cmp.Or(failure, err)
	// From here on no stop can count this run, and all that it held is let go.
	if cause := r.runner.options.Registry.Finish(r.control); cause != nil {
		failure = cause
	}
	ending.Outcome, ending.Step, ending.Reply = OutcomeOf(failure), r.journal.unsavedStep, r.journal.unsavedReply
	if unfinished != "" && ending.Detail != "" {
		ending.Detail += "; "
	}
	ending.Detail = r.mask(ending.Detail + unfinished)
	unwanted := r.standUp(r.keepsDesk(failure))
	r.runner.keepConversation(r)
	r.runner.ended.add(Ended{TaskID: r.taskID, Title: r.mask(r.title()), Outcome: ending.Outcome})
	saved := r.save(ending)
	r.scrub(true)
	r.outcome = ending.Outcome
	close(r.done)

	closeKit()
	closeDesk(unwanted)
	r.leaveQueue()
	for !saved {
		select {
		case <-time.After(saveRetry):
			saved = r.save(ending)
		case <-r.runner.closing:
			return // the next start marks it as interrupted
		}
	}
}

// lastPicture is nil for a run that was stopped, or has no desktop.
func (r *run) lastPicture() *store.Picture {
	ctx := r.control.Context()
	if !r.seated || ctx.Err() != nil {
		return nil
	}
	ctx, clock := control.StartClock(ctx, "last picture", lastPictureWait)
	defer clock.Stop()
	return r.journal.stored(r.glance(ctx, false))
}

// keepsDesk reports whether a private desktop outlives a run that ends so.
func (r *run) keepsDesk(failure error) bool {
	return r.remote != nil || OutcomeOf(failure).Status == store.NeedsInput
}

// finishPrograms lets the programs on a private desktop act on the last step, and words what
// is about to be ended unfinished. It is still a part of the run, so a stop cuts it short.
func (r *run) finishPrograms(keepDesk bool) (unfinished string, err error) {
	ctx := r.control.Context()
	if !r.seated || r.Desktop != PrivateDesktop || ctx.Err() != nil {
		return "", nil
	}
	if keepDesk { // those that a command has started end with the run all the same
		return "", r.desk.Programs.AwaitIdle(ctx)
	}
	notice := time.AfterFunc(longFinish, func() { r.note(store.Notice, "waiting for the programs on the private desktop to finish") })
	defer notice.Stop()
	left, err := r.desk.Programs.Finish(ctx, r.desk.Seat.Gate())
	if err != nil || left.String() == "" {
		return "", err
	}
	return left.String() + " when the private desktop ended, so anything unsaved there is lost", nil
}

// save logs the ending. Until that works, the run stays in memory to tell it.
func (r *run) save(ending store.Ending) bool {
	r.journal.mu.Lock()
	defer r.journal.mu.Unlock()
	r.announceLocked()
	r.journal.closed = true
	if r.runner.options.Store.FinishRun(r.source(), ending) != nil {
		r.unsaved.Store(&ending)
		return false
	}
	r.runner.forget(r)
	return true
}

// OutcomeOf words the error that ended a run, or nil.
func OutcomeOf(failure error) store.Outcome {
	if failure == nil {
		return store.Outcome{Status: store.Completed}
	}
	if asks, ok := errors.AsType[*needsInput](failure); ok {
		return store.Outcome{Status: store.NeedsInput, Reason: asks.reason, Detail: asks.question}
	}
	outcome := store.Outcome{Status: store.Failed, Reason: string(control.Failure), Detail: failure.Error()}
	if cause, ok := errors.AsType[*control.Cause](failure); ok {
		if outcome.Reason = string(cause.Reason); cause.IsStop() {
			outcome.Status = store.Stopped
		}
	}
	return outcome
}
