package journal

import (
	"context"
	"errors"

	"reins/agent/planner"
	"reins/control"
	"reins/store"
)

// OutcomeOf words the error that ended a run, or nil.
func OutcomeOf(failure error) store.Outcome {
	if failure == nil {
		return store.Outcome{Status: store.Completed}
	}
	if asks, ok := errors.AsType[*planner.NeedsInput](failure); ok {
		return store.Outcome{Status: store.NeedsInput, Reason: asks.Reason, Detail: asks.Question}
	}
	outcome := store.Outcome{Status: store.Failed, Reason: string(control.Failure), Detail: failure.Error()}
	if cause, ok := errors.AsType[*control.Cause](failure); ok {
		outcome.Reason = string(cause.Reason)
		if cause.IsStop() {
			outcome.Status = store.Stopped
		}
	}
	return outcome
}

// StoppedOutcome returns the outcome of a run that a cause has ended.
func StoppedOutcome(run *control.Run) (outcome store.Outcome, stopped bool) {
	cause, stopped := errors.AsType[*control.Cause](context.Cause(run.Context()))
	if stopped {
		outcome = OutcomeOf(cause)
	}
	return outcome, stopped
}

// StatusOfFailure tells a step or a reply that failed from one that was denied, or cut off by the end of ctx.
func StatusOfFailure(ctx context.Context, err error) store.StepStatus {
	cause, _ := errors.AsType[*control.Cause](err)
	switch {
	case cause != nil && cause.Reason == control.Denied:
		return store.StepDenied
	case ctx.Err() != nil, errors.Is(err, planner.ErrWithdrawn):
		return store.StepCancelled
	default:
		return store.StepError
	}
}
