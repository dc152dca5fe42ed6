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

// FleetPolicy is the constraints for a run that another machine has asked for.
type FleetPolicy struct {
	TaskID string
	// Ceiling is all that the run may ever hold, whoever approves.
	Ceiling []hitl.Scope
	// NeedsSandbox refuses a task that has not asked for one.
	NeedsSandbox bool
	// Arrived is called once the run can be stopped, and before it does anything.
	Arrived func(Handle)
}

// permits fails for a scope beyond a fleet's ceiling. A nil fleet has none.
func (g *FleetPolicy) permits(scope hitl.Scope) error {
	if g == nil || scope == hitl.Safety || scope == hitl.Step || slices.ContainsFunc(g.Ceiling, func(most hitl.Scope) bool { return most.Covers(scope) }) {
		return nil
	}
	return &control.Cause{Reason: control.Denied, Message: fmt.Sprintf("this worker allows no remote task %s: it would have to be in its --fleet-allow", scope)}
}

// Permits fails for a scope that the policy's task could not hold. Another machine may then not do the like by hand either.
func (r *Runner) Permits(policy FleetPolicy, scope hitl.Scope) error {
	return policy.permits(scope)
}

func (g *FleetPolicy) check(p *plan) error {
	switch {
	case g == nil:
		return nil
	case g.NeedsSandbox && !p.Sandbox:
		// Confining it unasked would call it completed while the files that it was to change are as they were.
		return refuse(Invalid, "this worker takes only tasks in a sandbox: start it again with --sandbox")
	case p.Output != "":
		return refuse(Invalid, "a worker writes no output file for another machine: leave output out, and download the task's output")
	}
	scopes := p.allow
	if p.Knowledge != "" {
		scopes = append(slices.Clip(scopes), hitl.Read.Narrowed(p.Knowledge))
	}
	if p.Sandbox {
		// A follow-up has the first run's folders without naming them.
		for _, folder := range p.Layout.Folders {
			scopes = append(slices.Clip(scopes), hitl.Scope(folder))
		}
	}
	for _, scope := range scopes {
		if err := g.permits(scope); err != nil {
			return &Refusal{Kind: Invalid, Err: err}
		}
	}
	return nil
}

// Handle is a hold on one run, which never reaches a later run of its task.
type Handle struct{ run *run }

// Host starts a fleet's task.
func (r *Runner) Host(request Request, fleet FleetPolicy) (Handle, error) {
	next, err := r.start(nil, request, fleet.TaskID, &fleet)
	return Handle{next}, err
}

// HostAgain starts a follow-up run of a fleet's task.
func (r *Runner) HostAgain(ctx context.Context, followUp FollowUp, fleet FleetPolicy) (Handle, error) {
	r.historyMu.Lock()
	defer r.historyMu.Unlock()
	next, err := r.followUp(ctx, fleet.TaskID, followUp, &fleet)
	return Handle{next}, err
}

// TitleOf returns what a task for another machine is listed as.
func (r *Runner) TitleOf(request Request) (string, error) {
	if err := request.checkKind(); err != nil {
		return "", err
	}
	return tools.Headline(request.secrets(r.options.Secrets).Mask(request.heading())), nil
}

// Stop ends the run, unless it has ended, and waits up to patience for its desktop to confirm.
func (v Handle) Stop(cause *control.Cause, patience time.Duration) control.Report {
	return v.run.control.StopWithin(cause, patience)
}

// Pause holds it; why is for its log.
func (v Handle) Pause(why string) { v.run.pause(why) }

// Resume lets it go on.
func (v Handle) Resume() { v.run.resume() }

// Correct reports whether a model's run took the message.
func (v Handle) Correct(message string) bool {
	return v.run.takeMessage(v.run.plan.secrets.Mask(message))
}

// Done is closed once it has ended.
func (v Handle) Done() <-chan struct{} { return v.run.done }

// Outcome is how it stands, or how it ended.
func (v Handle) Outcome() store.Outcome {
	select {
	case <-v.run.done:
		return v.run.outcome
	default:
		return store.Outcome{Status: v.run.status()}
	}
}

// Title is the task's, without the passwords that have been typed so far.
func (v Handle) Title() string { return v.run.plan.title() }

// Step says what it is doing, or did last.
func (v Handle) Step() string { return v.run.journal.LatestStep() }
