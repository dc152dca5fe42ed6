package control

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// State is what a person has asked of a run.
type State int

// A run moves between Running and Paused, and never leaves Stopped.
const (
	Running State = iota
	Paused
	Stopped
)

// Run is the control side of one run: its state, its one context and its clocks.
type Run struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	shell   atomic.Pointer[Shell]   // nil unless a shell asked for the run
	barrier atomic.Pointer[Barrier] // the latest; nil if none was ever set

	mu      sync.Mutex
	state   State
	cause   *Cause        // the first cause; nil unless the run was stopped
	resumed chan struct{} // closed when the current pause ends
	gate    *Gate         // nil while the run holds no desktop
	onStop  []func()
	waits   int // how many waits for a person are under way
	clocks  map[*Clock]struct{}

	suspenders suspenders
}

type runKey struct{}

func newRun() *Run {
	r := &Run{clocks: map[*Clock]struct{}{}}
	r.ctx, r.cancel = context.WithCancelCause(context.WithValue(context.Background(), runKey{}, r))
	return r
}

// runOf panics for a context that descends from no run: input without a run
// could not be stopped.
func runOf(ctx context.Context) *Run { return ctx.Value(runKey{}).(*Run) }

// Context is cancelled by every kind of stop.
func (r *Run) Context() context.Context { return r.ctx }

// State returns the run's present state.
func (r *Run) State() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// Attach names the gate that a stop or a pause must clear.
func (r *Run) Attach(gate *Gate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gate = gate
}

// OnStop registers a hook that runs as part of the stop, under the run's lock. The hook
// must touch memory only, and must not call the run's methods.
func (r *Run) OnStop(hook func()) {
	r.mu.Lock()
	stopped := r.state == Stopped
	if !stopped {
		r.onStop = append(r.onStop, hook)
	}
	r.mu.Unlock()
	if stopped {
		hook()
	}
}

// Stop ends the run unless an earlier cause already has.
func (r *Run) Stop(cause *Cause) Report { return r.StopWithin(cause, ConfirmWait) }

// StopWithin is Stop for a caller that can wait longer, or less long, for the desktop to confirm.
func (r *Run) StopWithin(cause *Cause, limit time.Duration) Report {
	return stop([]*Run{r}, cause).wait(limit)
}

// StopTogether stops several runs as one: none goes on while another's desktop is waited for.
func StopTogether(runs []*Run, cause *Cause) Report { return stop(runs, cause).wait(ConfirmWait) }

// halt is the part of a stop that touches memory only. A nil cause is a run's
// natural end.
func (r *Run) halt(cause *Cause) (first bool, gate *Gate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.state == Stopped {
		return false, r.gate
	}
	r.state, r.cause = Stopped, cause
	if cause == nil {
		r.cancel(nil)
	} else {
		r.cancel(cause)
	}
	// In the lock, so that whoever sees the state also sees what the hooks did.
	for _, hook := range r.onStop {
		hook()
	}
	r.onStop = nil
	return true, r.gate
}

// Pause suspends the run, even in the middle of an action, along with its clocks and
// commands, and releases the keys and buttons that it holds. It reports whether the state changed.
func (r *Run) Pause() bool {
	r.mu.Lock()
	if r.state != Running {
		r.mu.Unlock()
		return false
	}
	r.state, r.resumed = Paused, make(chan struct{})
	r.syncClocks()
	gate := r.gate
	r.mu.Unlock()
	released := releases{}
	if gate != nil {
		released[gate] = gate.Interrupt()
	}
	r.syncSuspenders()
	released.unconfirmed(ConfirmWait)
	return true
}

// Resume ends a pause, and reports whether there was one.
func (r *Run) Resume() bool {
	r.mu.Lock()
	if r.state != Paused {
		r.mu.Unlock()
		return false
	}
	r.state = Running
	close(r.resumed)
	r.syncClocks()
	r.mu.Unlock()
	r.syncSuspenders()
	return true
}

// AwaitResume returns once the run of ctx is neither paused nor behind a barrier, or with ctx's cause.
func AwaitResume(ctx context.Context) error {
	r := runOf(ctx)
	for ctx.Err() == nil {
		r.mu.Lock()
		paused, resumed := r.state == Paused, r.resumed
		r.mu.Unlock()
		switch barrier := r.barrier.Load(); {
		case paused:
			select {
			case <-resumed:
			case <-ctx.Done():
			}
		case barrier.stands():
			barrier.await(ctx)
		default:
			return context.Cause(ctx)
		}
	}
	return context.Cause(ctx)
}
