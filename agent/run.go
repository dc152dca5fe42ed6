package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/desks"
	"reins/tools/seat"
)

// run is one turn of a task. Its plain fields belong to its own goroutine.
type run struct {
	plan
	runner  *Runner
	taskID  string
	number  int
	control *control.Run
	caught  bool // it began right after a stop, and must ask
	consent *hitl.Consent
	ticket  *control.Ticket
	journal journal
	since   time.Time

	takeover takeover
	acting   atomic.Pointer[acting] // nil between calls

	news    planner.News
	steps   int // the number of the task's last step, and of its last reply
	replies int
	desk    desks.Desk
	env     atomic.Pointer[tools.Env] // nil until the run has its desktop

	unsaved atomic.Pointer[store.Ending] // non-nil if the log would not take it
	done    chan struct{}                // closed once the ending has been offered to the log
}

// live is the run's whole life.
func (r *run) live() {
	ctx := r.control.Context()
	// Announced beside the loop, which may take a moment to notice.
	context.AfterFunc(ctx, r.announceStopping)
	r.windDown(r.work(ctx))
}

func (r *run) work(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	select {
	case <-r.ticket.Ready():
	case <-ctx.Done():
	}
	if err := control.AwaitResume(ctx); err != nil {
		return err
	}
	r.note(store.RunStarted, "")
	if err := r.setUp(ctx); err != nil {
		return err
	}
	return r.loop(ctx)
}

func (r *run) setUp(runCtx context.Context) error {
	ctx, clock := control.StartClock(runCtx, "setup", r.config.Clocks.Setup)
	defer clock.Stop()
	var err error
	if r.Desktop == PrivateDesktop {
		r.desk, err = r.startPrivate(ctx)
	} else {
		r.desk, err = control.Abandonable(ctx, r.runner.options.Desks.Person)
	}
	if err != nil {
		return err
	}
	go func() {
		select {
		case <-r.desk.Seat.Desktop().Gone():
			r.control.Stop(&control.Cause{Reason: control.Failure, Message: "the connection to the X server was lost"})
		case <-runCtx.Done():
		}
	}()
	r.control.Attach(r.desk.Seat.Gate())
	session := r.desk.Seat.Sit(seat.Options{
		RingDelay: r.config.RingDelay,
		Held:      r.noteHeld,
		Pause:     func(why string) { r.pause(why) },
	})
	home, _ := os.UserHomeDir() // without one, the daemon's own folder serves
	r.env.Store(&tools.Env{Seat: session, Environ: r.desk.Environ, Dir: cmp.Or(r.Dir, home, "/"), View: r.view()})
	return context.Cause(ctx)
}

// startPrivate does not wait for a desktop that a stop has caught half started.
func (r *run) startPrivate(ctx context.Context) (desks.Desk, error) {
	type started struct {
		desk desks.Desk
		err  error
	}
	handOver := make(chan started)
	r.runner.running.Go(func() {
		desk, err := r.runner.options.Desks.Private(ctx, r.privateSize())
		select {
		case handOver <- started{desk, err}:
		case <-ctx.Done():
			closeDesk(desk)
		}
	})
	select {
	case s := <-handOver:
		return s.desk, s.err
	case <-ctx.Done():
		return desks.Desk{}, fmt.Errorf("%w while the private desktop was starting", context.Cause(ctx))
	}
}

func (r *run) view() tools.View {
	return tools.NewView(r.desk.Seat.Desktop().Bounds().Size(), !r.isScript())
}

func (r *run) noteHeld(why string) {
	if why != "" {
		r.note(store.RunHeld, why)
	} else {
		r.note(store.RunReleased, "")
	}
}

func (r *run) liveStatus() store.Status {
	switch {
	case r.control.State() == control.Paused:
		return store.Paused
	case r.consent.Asking():
		return store.AwaitingApproval
	case !r.ticket.Holds():
		return store.Queued
	default:
		return store.Running
	}
}

// stoppedOutcome is the outcome of a run that a cause has ended.
func (r *run) stoppedOutcome() (outcome store.Outcome, stopped bool) {
	cause, stopped := errors.AsType[*control.Cause](context.Cause(r.control.Context()))
	if stopped {
		outcome = outcomeOf(cause)
	}
	return outcome, stopped
}
