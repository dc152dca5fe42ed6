package agent

import (
	"errors"
	"time"

	"reins/control"
	"reins/store"
)

const (
	// saveRetry spaces out attempts to log an ending on a full disk.
	saveRetry       = time.Second
	lastPictureWait = time.Second
	// lastWords lets the programs on a private desktop act on the final key or click.
	lastWords = 300 * time.Millisecond
)

// windDown is the one end of every run. failure is what its work returned.
func (r *run) windDown(failure error, closeKit func()) {
	var ending store.Ending
	r.news.Message = joinMessages(r.news.Message, r.inbox.close())
	if ctx := r.control.Context(); r.seated && ctx.Err() == nil {
		ctx, clock := control.StartClock(ctx, "last picture", lastPictureWait)
		ending.Picture = r.journal.stored(r.glance(ctx, false))
		clock.Stop()
	}
	// From here on no stop can count this run, and all that it held is let go.
	if cause := r.runner.options.Registry.Finish(r.control); cause != nil {
		failure = cause
	}
	ending.Outcome, ending.Step, ending.Reply = OutcomeOf(failure), r.journal.unsavedStep, r.journal.unsavedReply
	ending.Detail = r.mask(ending.Detail)
	unwanted := r.standUp(r.remote != nil || ending.Status == store.NeedsInput)
	r.runner.keepConversation(r)
	r.runner.ended.add(Ended{TaskID: r.taskID, Title: r.mask(r.title()), Outcome: ending.Outcome})
	saved := r.save(ending)
	r.scrub(true)
	r.outcome = ending.Outcome
	close(r.done)

	closeKit()
	if unwanted.Close != nil && failure == nil {
		time.Sleep(lastWords)
	}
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
