package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/desks"
)

// run is one turn of a task. Its plain fields belong to its own goroutine.
type run struct {
	plan
	runner  *Runner
	taskID  string
	number  int
	since   time.Time
	control *control.Run
	caught  bool // it began right after a stop, and must ask
	consent *hitl.Consent
	journal journal
	guest   *Guest          // nil unless another machine asked for it
	remote  *Remote         // nil unless an MCP client is the planner
	calls   chan remoteCall // from that client

	queue    *control.Queue
	ticket   atomic.Pointer[control.Ticket] // nil while an MCP session is idle
	desk     desks.Desk
	seated   bool
	env      atomic.Pointer[tools.Env] // nil until the run has had its desktop
	takeover takeover

	mind
	kit      *tools.Kit
	window   workWindow
	inbox    inbox
	question *needsInput // set by ask_user
	steps    int         // the number of the task's last step, and of its last reply
	replies  int
	tokens   int64 // this run's, without those read from a cache

	acting  atomic.Pointer[acting]       // nil between calls
	latest  atomic.Pointer[string]       // the latest step, in words
	outcome store.Outcome                // set before done is closed
	unsaved atomic.Pointer[store.Ending] // non-nil if the log would not take it
	done    chan struct{}                // closed once the ending has been offered to the log
}

// mind is what the loop knows of one planner. A subtask has its own.
type mind struct {
	planningModel string
	depth         int
	traits        planner.Traits
	news          planner.News
	nextView      *tools.View // counts once the planner has had its news
	budget        budget
	repeats       repeats
	saw           bool   // the planner has been shown the desktop since the last step
	lastTool      string // that of the last step, if it went well
	// The number and the text of its last reply.
	lastReply    int
	closingWords string
}

// live is the run's whole life.
func (r *run) live() {
	ctx := r.control.Context()
	// Announced beside the loop, which may take a moment to notice.
	context.AfterFunc(ctx, r.announceStopping)
	// What the tools have started ends with the context, without waiting for the loop.
	closeKit := sync.OnceFunc(r.kit.Close)
	context.AfterFunc(ctx, closeKit)
	r.windDown(r.work(ctx), closeKit)
}

func (r *run) work(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	if r.remote != nil {
		return r.serve(ctx)
	}
	if err := r.awaitLease(ctx); err != nil {
		return err
	}
	r.note(store.RunStarted, "")
	if err := r.setUp(ctx); err != nil {
		return err
	}
	return r.loop(ctx)
}

// setUp readies the planner, the desktop and the tools, on the setup clock.
func (r *run) setUp(ctx context.Context) error {
	ctx, clock := control.StartClock(ctx, "setup", r.config.Clocks.Setup)
	defer clock.Stop()
	if r.planner != nil {
		if err := r.preparePlanner(ctx); err != nil {
			return err
		}
	}
	if r.traits.Local {
		r.config.Clocks = r.config.Clocks.ForLocalModel()
	}
	if err := r.takeDesk(ctx); err != nil {
		return err
	}
	if err := r.returnToWindow(ctx); err != nil {
		return err
	}
	return r.fillToolbox(ctx)
}

func (r *run) preparePlanner(ctx context.Context) (err error) {
	preparing := r.planner
	if r.traits, err = control.Abandonable(ctx, func() (planner.Traits, error) { return preparing.Prepare(ctx) }); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (r *run) liveStatus() store.Status {
	switch ticket := r.ticket.Load(); {
	case r.control.State() == control.Paused:
		return store.Paused
	case r.consent.Asking():
		return store.AwaitingApproval
	case ticket != nil && !ticket.Holds():
		return store.Queued
	default:
		return store.Running
	}
}

// stoppedOutcome is the outcome of a run that a cause has ended.
func (r *run) stoppedOutcome() (outcome store.Outcome, stopped bool) {
	cause, stopped := errors.AsType[*control.Cause](context.Cause(r.control.Context()))
	if stopped {
		outcome = OutcomeOf(cause)
	}
	return outcome, stopped
}
