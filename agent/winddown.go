package agent

import (
	"cmp"
	"time"

	"reins/agent/journal"
	"reins/agent/planner/model"
	"reins/control"
	"reins/store"
	"reins/tools/picture"
)

const (
	// saveRetry spaces out attempts to log an ending on a full disk.
	saveRetry       = time.Second
	lastPictureWait = time.Second
)

// windDown is the one end of every run. failure is what its work returned.
func (r *run) windDown(failure error, closeResources func()) {
	var waiting *waitingTask
	if journal.OutcomeOf(failure).Status == store.NeedsInput {
		waiting = r.setAside()
	}
	outcome, last := r.conclude(failure)
	r.workspace.Release(r.keepsDesktop(outcome))
	if waiting != nil && outcome.Status == store.NeedsInput {
		r.leaveSandboxTo(waiting)
		r.runner.waiting.put(r.taskID, waiting)
	} else if waiting != nil && waiting.open != nil {
		r.resources.Adopt(waiting.open) // a stop has come first, so this closes it
	}
	outcome = r.keepIfAsked(r.endSandbox(outcome, closeResources))
	if conversing, ok := r.loop.Planner.(*model.Planner); ok {
		r.runner.conversations.keep(conversation{taskID: r.taskID, history: conversing.History(), secrets: r.plan.secrets.Own()})
	}
	r.runner.ended.add(Ended{TaskID: r.taskID, Title: r.plan.title(), Outcome: outcome})
	// Until the log has taken the ending, the run stays in memory to tell it.
	saved := r.journal.Finish(outcome, last)
	r.journal.Scrub()
	if saved {
		r.runner.forget(r)
	}
	r.outcome = outcome
	close(r.done)

	closeResources()
	r.leaveDesktop()
	for !saved {
		select {
		case <-time.After(saveRetry):
		case <-r.runner.closing:
			return // the next start marks it as interrupted
		}
		saved = r.journal.Finish(outcome, last)
		if saved {
			r.runner.forget(r)
		}
	}
}

// conclude lets the desktop's programs finish, and settles the outcome. It also returns the screen at the end, or nil.
func (r *run) conclude(failure error) (store.Outcome, *picture.Picture) {
	last := r.lastPicture()
	r.resources.Finish(r.control.Context())
	unfinished, err := r.workspace.FinishPrograms(r.control.Context(), r.keepsDesktop(journal.OutcomeOf(failure)))
	if unfinished != "" {
		last = cmp.Or(r.lastPicture(), last) // it shows what stayed open
	}
	failure = cmp.Or(failure, err)
	// From here on no stop can count this run, and all that it held is let go.
	if cause := r.runner.options.Registry.Finish(r.control); cause != nil {
		failure = cause
	}
	outcome := journal.OutcomeOf(failure)
	outcome.Detail = r.plan.secrets.Mask(withRemark(outcome.Detail, unfinished))
	return outcome, last
}

// withRemark adds to an outcome's detail. Either may be empty.
func withRemark(detail, remark string) string {
	if detail == "" || remark == "" {
		return detail + remark
	}
	return detail + "; " + remark
}

// lastPicture is nil for a run that was stopped, or has no desktop.
func (r *run) lastPicture() *picture.Picture {
	if r.control.Context().Err() != nil {
		return nil
	}
	ctx, clock := control.StartClock(r.control.Context(), "last picture", lastPictureWait)
	defer clock.Stop()
	return r.workspace.PictureForLog(ctx, false)
}

// keepsDesktop reports whether a private desktop outlives a run with this outcome. An MCP client's next run has another sandbox.
func (r *run) keepsDesktop(outcome store.Outcome) bool {
	return r.plan.role.client != nil && !r.plan.Sandbox || outcome.Status == store.NeedsInput
}
