package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"reins/agent/journal"
	"reins/agent/loop"
	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
)

// run is one turn of a task: its parts, and its life from the queue to the log's last record.
type run struct {
	runner *Runner
	plan   *plan
	taskID string
	number int
	since  time.Time
	client *ClientSession // nil unless an MCP client plans it

	control   *control.Run
	consent   *hitl.Consent
	journal   *journal.Journal
	workspace *loop.Workspace
	executor  *loop.Executor
	loop      *loop.Loop
	resources *tools.RunResources
	inbox     loop.Inbox
	takeover  takeover

	stopPicture stopPicture
	// walls is nil unless the task is in a sandbox, and sandbox until that has started.
	walls   *hitl.Walls
	sandbox atomic.Pointer[taskSandbox]

	outcome store.Outcome // set before done is closed
	done    chan struct{} // closed once the ending has been offered to the log
}

// live is the run's whole life.
func (r *run) live() {
	ctx := r.control.Context()
	// Announced beside the loop, which may take a moment to notice.
	context.AfterFunc(ctx, r.journal.AnnounceStop)
	r.pictureAtStop()
	// What the tools have started ends with the context, without waiting for the loop.
	closeResources := sync.OnceFunc(r.resources.Close)
	context.AfterFunc(ctx, closeResources)
	r.runner.waiting.handTo(r)
	failure := r.work(ctx)
	r.loop.Close(cmp.Or(context.Cause(ctx), failure))
	r.windDown(failure, closeResources)
}

func (r *run) work(ctx context.Context) (err error) {
	defer control.RecoverAs(&err)
	if err := r.awaitStart(ctx); err != nil {
		return err
	}
	r.journal.Note(store.RunStarted, "")
	if err := r.setUp(ctx); err != nil {
		return err
	}
	_, err = r.loop.Run(ctx)
	return err
}

func (r *run) awaitStart(ctx context.Context) error {
	defer control.Waiting(ctx)()
	if r.plan.role.beginsOnDesktop {
		return r.workspace.Lease().Await(ctx)
	}
	return control.AwaitResume(ctx)
}

// setUp readies the desktop, the tools and the planner, on the setup clock.
func (r *run) setUp(ctx context.Context) (err error) {
	ctx, clock := control.StartClock(ctx, "setup", r.plan.config.Clocks.Setup)
	defer clock.Stop()
	role, offered, toolbox := r.plan.role, r.plan.tools, r.runner.options.Tools
	if r.plan.Sandbox {
		offered, err = r.toolsInSandbox(), r.enterSandbox(ctx)
	}
	if err == nil && role.beginsOnDesktop {
		err = r.workspace.Acquire(ctx)
	}
	if err == nil && role.listsSkills {
		offered, err = toolbox.WithSkills(ctx, offered, r.resources)
	}
	if err == nil && role.connectsServers {
		offered, err = toolbox.WithServers(ctx, offered, ServerSetup{
			Servers: r.plan.config.MCPServers, Resources: r.resources, Dir: r.workspace.Dir(), Environ: r.workspace.Environ,
			Notify: func(text string) { r.journal.Note(store.Notice, text) },
		})
	}
	if err != nil {
		return err
	}
	return r.loop.Prepare(ctx, offered)
}

// status is how a live run stands.
func (r *run) status() store.Status {
	switch {
	case r.control.State() == control.Paused:
		return store.Paused
	case r.consent.Asking():
		return store.AwaitingApproval
	case r.workspace.Lease().Queued():
		return store.Queued
	default:
		return store.Running
	}
}

// hasDesktop is false for a run that is queued, has needed none so far, or is an idle MCP session.
func (r *run) hasDesktop() bool { return r.workspace.Lease().Held() }

// pause reports whether the run was not paused yet; why is for its log.
func (r *run) pause(why string) bool {
	r.takeover.postpone(nil)
	if !r.control.Pause() {
		return false
	}
	if session := r.workspace.Session(); session != nil {
		session.Paused()
	}
	r.journal.Note(store.RunPaused, why)
	return true
}

// resume reports whether the run was paused. Its event comes before the next step's.
func (r *run) resume() bool {
	if r.control.State() == control.Paused && r.takeover.postpone(func() { r.resume() }) {
		return true
	}
	return r.journal.NoteIf(store.Event{Type: store.RunResumed}, func() bool {
		return r.control.State() == control.Paused && r.takeover.end(r.control.Resume)
	})
}

// revoke takes a grant back, and ends a call that is using it. It reports whether the run held the grant.
func (r *run) revoke(scope hitl.Scope) bool {
	if !r.consent.Revoke(scope) {
		return false
	}
	r.stopPicture.noteRevoked(scope)
	r.executor.Interrupt(fmt.Errorf("the grant of %s was revoked", scope), func(used []hitl.Scope) bool {
		// A call on the web may have gone on to a private address.
		return slices.Contains(used, scope.Kind()) || slices.ContainsFunc(used, scope.Covers)
	})
	if session := r.workspace.Session(); session != nil && scope.Kind() == hitl.Input && r.hasDesktop() {
		session.Gate().Interrupt() // for a button held between calls
	}
	if sandbox := r.sandbox.Load(); sandbox != nil && scope.Kind() == hitl.Net {
		sandbox.proxy.Disconnect()
	}
	r.journal.Note(store.GrantRevoked, string(scope))
	return true
}

// takeMessage reports whether the run took a message for its next turn, and withdraws an
// action that waits. A run that is just ending does not take it, and is waited for.
func (r *run) takeMessage(message string) bool {
	if !r.plan.role.takesMessages || message == "" {
		return false
	}
	taken := r.journal.NoteIf(store.Event{Type: store.Message, Text: message}, func() bool {
		return r.control.State() != control.Stopped && r.inbox.Put(message)
	})
	if taken {
		r.executor.Interrupt(planner.ErrWithdrawn, func([]hitl.Scope) bool { return r.consent.Asking() || r.control.State() == control.Paused })
		return true
	}
	select {
	case <-r.done:
	case <-time.After(2 * lastPictureWait):
	}
	return false
}
