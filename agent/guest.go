package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
)

// Guest is the terms for a run that another machine has asked for.
type Guest struct {
	TaskID string
	// Ceiling is all that the run may ever hold, whoever approves.
	Ceiling []hitl.Scope
	// Arrived is called once the run can be stopped, and before it does anything.
	Arrived func(Visit)
}

// permits fails for a scope beyond a guest's ceiling. A nil guest has none.
func (g *Guest) permits(scope hitl.Scope) error {
	if g == nil || scope == hitl.Safety || scope == hitl.Step || slices.ContainsFunc(g.Ceiling, func(most hitl.Scope) bool { return most.Covers(scope) }) {
		return nil
	}
	return &control.Cause{Reason: control.Denied, Message: fmt.Sprintf("this worker allows no remote task %s: it would have to be in its --fleet-allow", scope)}
}

func (g *Guest) check(p *plan) error {
	scopes := p.allow
	if p.Knowledge != "" {
		scopes = append(slices.Clip(scopes), hitl.Read.Narrowed(p.Knowledge))
	}
	for _, scope := range scopes {
		if err := g.permits(scope); err != nil {
			return &Refusal{Kind: Invalid, Err: err}
		}
	}
	return nil
}

// Visit is a hold on one run, which never reaches a later run of its task.
type Visit struct{ run *run }

// Host starts a guest's task.
func (r *Runner) Host(request Request, guest Guest) (Visit, error) {
	next, err := r.start(nil, request, guest.TaskID, &guest)
	return Visit{next}, err
}

// HostAgain starts a follow-up run of a guest's task.
func (r *Runner) HostAgain(ctx context.Context, followUp FollowUp, guest Guest) (Visit, error) {
	r.historyMu.Lock()
	defer r.historyMu.Unlock()
	next, err := r.followUp(ctx, guest.TaskID, followUp, &guest)
	return Visit{next}, err
}

// TitleOf returns what a task for another machine is listed as.
func (r *Runner) TitleOf(request Request) (string, error) {
	if err := request.checkKind(); err != nil {
		return "", err
	}
	return tools.Headline(request.secrets(r.options.Secrets).Mask(request.heading())), nil
}

// Stop ends the run, unless it has ended, and waits up to patience for its desktop to confirm.
func (v Visit) Stop(cause *control.Cause, patience time.Duration) control.Report {
	return v.run.control.StopWithin(cause, patience)
}

// Pause holds it; why is for its log.
func (v Visit) Pause(why string) { v.run.pause(why) }

// Resume lets it go on.
func (v Visit) Resume() { v.run.resume() }

// Correct reports whether a model's run took the message.
func (v Visit) Correct(message string) bool {
	return v.run.takeMessage(v.run.plan.secrets.Mask(message))
}

// Done is closed once it has ended.
func (v Visit) Done() <-chan struct{} { return v.run.done }

// Outcome is how it stands, or how it ended.
func (v Visit) Outcome() store.Outcome {
	select {
	case <-v.run.done:
		return v.run.outcome
	default:
		return store.Outcome{Status: v.run.status()}
	}
}

// Title is the task's, without the passwords that have been typed so far.
func (v Visit) Title() string { return v.run.plan.title() }

// Step says what it is doing, or did last.
func (v Visit) Step() string { return v.run.journal.LatestStep() }
