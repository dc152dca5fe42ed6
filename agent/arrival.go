package agent

import (
	"context"
	"errors"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/tools/desktops"
	"reins/tools/desktops/login"
)

// Origin says where a request comes from. A client that does not say has the zero value.
type Origin struct {
	// Began is when the command started, which may be long before its request arrives.
	Began time.Time `json:"began"`
	// Shell is the session that ran the command.
	Shell proc.Session `json:"shell,omitzero"`
	// Display is where the command's windows would appear.
	Display login.Display `json:"display,omitzero"`
	// Sender names the client in the log, should it hang up.
	Sender string `json:"-"`
}

// Arrival is a request for a run, from the moment it comes in until it is
// admitted or refused. A stop finds and counts it like any run, and the run
// that is made of it inherits that stop.
type Arrival struct {
	runner  *Runner
	control *control.Run
	from    login.Display
	unwatch func() bool
}

// Arrive registers a request before it is read or checked. The end of ctx, as
// when the sender hangs up, stops it. The caller must call Close.
func (r *Runner) Arrive(ctx context.Context, origin Origin) (*Arrival, error) {
	// Registered first, so that a stop is either on record below or finds the run.
	run, err := r.options.Registry.Register()
	if err != nil {
		return nil, &Refusal{Kind: NotNow, Err: err}
	}
	if cause := r.options.Latch.StoppedSince(origin.Began); cause != nil {
		run.Stop(cause)
	}
	if origin.Shell != (proc.Session{}) {
		run.SetShell(r.options.Latch.Shell(origin.Shell, origin.Began))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.arriving[run] = true
	unwatch := context.AfterFunc(ctx, func() { run.Stop(control.StoppedBy(origin.Sender)) })
	return &Arrival{runner: r, control: run, from: origin.Display, unwatch: unwatch}, nil
}

// Stopped returns the cause that has stopped the request, or nil.
func (a *Arrival) Stopped() *control.Cause {
	cause, _ := errors.AsType[*control.Cause](context.Cause(a.control.Context()))
	return cause
}

// Held reports whether an earlier stop takes away what the request was allowed up front.
func (a *Arrival) Held() bool { return a.runner.options.Registry.Hold(a.control) }

// SentElsewhere notes that another machine runs the request, as the task with that ID.
func (a *Arrival) SentElsewhere(id string) {
	if shell := a.control.Shell(); shell != nil && shell.Held {
		a.runner.mu.Lock()
		defer a.runner.mu.Unlock()
		a.runner.heldElsewhere[id] = shell
	}
}

// ApprovedElsewhere releases the shell that sent a task to another machine, once the person has let that task go on.
func (r *Runner) ApprovedElsewhere(id string) {
	r.mu.Lock()
	shell := r.heldElsewhere[id]
	delete(r.heldElsewhere, id)
	r.mu.Unlock()
	if shell != nil {
		shell.Release()
	}
}

// Close ends the arrival. A run that was made of it goes on.
func (a *Arrival) Close() {
	a.unwatch()
	r := a.runner
	r.mu.Lock()
	unused := r.arriving[a.control]
	delete(r.arriving, a.control)
	r.mu.Unlock()
	if unused {
		_ = r.options.Registry.Finish(a.control) // it never began, whatever stopped it
	}
}

// run is nil for a nil Arrival: such a run is registered when it is admitted.
func (a *Arrival) run() *control.Run {
	if a == nil {
		return nil
	}
	return a.control
}

// Display returns that of the command which sent the request. A nil Arrival has none.
func (a *Arrival) Display() login.Display {
	if a == nil {
		return login.Display{}
	}
	return a.from
}

// checkDisplay refuses at once a run that is known to need the person's desktop, if its command was typed on another.
func (a admission) checkDisplay() error {
	if !a.plan.role.needsDesktop || a.plan.Desktop != MainDesktop {
		return nil
	}
	if err := desktops.CheckSameDesktop(a.arrival.Display()); err != nil {
		return &Refusal{Kind: NotNow, Err: err}
	}
	return nil
}
