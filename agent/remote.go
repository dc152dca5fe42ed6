package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
)

// RemoteModel stands in a task's model for an MCP client, which plans for itself.
const RemoteModel = "mcp"

// Caller is an MCP client, and what the person who set it up allows it.
type Caller struct {
	Name    string   `json:"name,omitempty"`
	Allow   []string `json:"allow,omitempty"`
	Desktop string   `json:"desktop,omitempty"`
	Profile string   `json:"profile,omitempty"`
	Dir     string   `json:"dir,omitempty"`
}

// Remote is one MCP session. Its calls queue singly into one run, which starts with the first.
type Remote struct {
	runner *Runner
	caller Caller
	hungUp chan struct{}
	hangUp func()

	mu  sync.Mutex
	run *run // the latest; nil before the first call
}

type remoteCall struct {
	ctx    context.Context
	call   planner.Call
	answer chan planner.Result
}

var (
	errCancelled = errors.New("cancelled by the MCP client")
	errHungUp    = errors.New("this session has ended")
)

// StopMCPIfStoppedSince is for a client that was still starting at a stop of
// everything, and so did not count as connected.
func (r *Runner) StopMCPIfStoppedSince(began time.Time) {
	if cause := r.options.Latch.StoppedSince(began); cause != nil && cause.Reason == control.UserStop {
		r.options.Latch.Set()
	}
}

// Connect opens a session. The caller must call Close.
func (r *Runner) Connect(caller Caller) (*Remote, error) {
	if err := caller.Check(); err != nil {
		return nil, &Refusal{Kind: Invalid, Err: err}
	}
	m := &Remote{runner: r, caller: caller, hungUp: make(chan struct{})}
	disconnect := r.options.Latch.Connect()
	m.hangUp = sync.OnceFunc(func() {
		close(m.hungUp)
		disconnect()
	})
	return m, nil
}

// Check finds what is wrong with the settings.
func (c Caller) Check() error {
	p := plan{Request: c.request()}
	return p.checkSettings()
}

func (c Caller) request() Request {
	request := Request{Allow: c.Allow, Desktop: c.Desktop, Profile: c.Profile, Dir: c.Dir, Model: RemoteModel}
	request.Name = "MCP: " + cmp.Or(c.Name, "a client")
	return request.withProfileGrant()
}

// Name says who the client is, for a bridge that learns it only after connecting.
func (m *Remote) Name(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.caller.Name = name
}

// Close ends the session's run, and any call under way.
func (m *Remote) Close() { m.hangUp() }

// Call runs one tool. An action's result carries the screen once it has settled.
func (m *Remote) Call(ctx context.Context, tool string, args json.RawMessage) planner.Result {
	live, err := m.current()
	if err != nil {
		return planner.Result{Err: err}
	}
	asked := remoteCall{ctx: ctx, call: planner.Call{Tool: tool, Args: args}, answer: make(chan planner.Result, 1)}
	var result planner.Result
	select {
	case live.calls <- asked:
		result = <-asked.answer
	case <-ctx.Done():
		result.Err = errCancelled
	case <-live.done:
		result.Err = fmt.Errorf("%w; nothing was sent", context.Cause(live.control.Context()))
	}
	stopped := live.control.State() == control.Stopped
	if refusal := m.runner.options.Latch.Refusal(); stopped && refusal != nil && result.Err != nil {
		result.Err = fmt.Errorf("%w. %w", result.Err, refusal)
	}
	return result
}

// current returns the session's live run, and starts one if there is none.
func (m *Remote) current() (*run, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r, latch := m.runner, m.runner.options.Latch
	latch.Used()
	select {
	case <-m.hungUp:
		return nil, errHungUp
	default:
	}
	if m.run != nil && m.run.control.State() != control.Stopped {
		return m.run, latch.Refusal()
	}
	if err := latch.Refusal(); err != nil {
		return nil, err
	}
	arrival, err := r.Arrive(context.Background(), Origin{})
	if err != nil {
		return nil, err
	}
	defer arrival.Close()
	p, err := r.prepareRemote(m.caller.request())
	if err != nil {
		return nil, err
	}
	next := &run{plan: p, taskID: newTaskID(), number: 1, control: arrival.run(), remote: m, calls: make(chan remoteCall)}
	next.traits.Grid = tools.ShotPixels
	if err := r.admitTask(next); err != nil {
		return nil, err
	}
	m.run = next
	// A stop of MCP may have come between the look at the latch and the run's start.
	if err := latch.Refusal(); err != nil {
		next.control.Stop(control.StoppedBy("a stop just before it"))
		return nil, err
	}
	return next, nil
}

// serve is the loop for a planner that sends its calls one by one, when it likes.
func (r *run) serve(ctx context.Context) error {
	r.note(store.RunStarted, "")
	for {
		var idle <-chan time.Time
		if r.ticket.Load() != nil {
			idle = time.After(r.config.Clocks.MCPIdle)
		}
		select {
		case asked := <-r.calls:
			r.serveCall(ctx, asked)
		case <-idle:
			r.rest()
		case <-r.remote.hungUp:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// rest gives up the desktop, and keeps the grants.
func (r *run) rest() {
	if r.seated {
		r.desk.Seat.Gate().Interrupt() // for a button that is still down
		r.standUp(true)
	}
	r.leaveQueue()
}

func (r *run) serveCall(ctx context.Context, asked remoteCall) {
	result := planner.Result{Err: errors.New("internal error")}
	defer func() { asked.answer <- result }()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if asked.ctx.Err() != nil {
		cancel(errCancelled)
	}
	go func(over <-chan struct{}) {
		select {
		case <-asked.ctx.Done():
			cancel(errCancelled)
		case <-r.remote.hungUp:
			cancel(errHungUp)
		case <-over:
		}
	}(ctx.Done())
	if err := r.seatRemote(ctx); err != nil {
		result.Err = fmt.Errorf("%w; nothing was sent", err)
		return
	}
	ctx, clock := control.StartClock(ctx, "step", r.config.Clocks.Step)
	defer clock.Stop()
	result = r.step(ctx, asked.call)
	tool, _ := r.tools.Find(asked.call.Tool)
	showsOnScreen := tool.Scope == hitl.Input || tool.Scope == hitl.Launch || tool.Name == "wait"
	switch seen := r.takeNews().Observed; {
	case seen != nil:
		result.Picture = seen.Picture
	case result.Err == nil && showsOnScreen && r.consent.Has(hitl.Screen):
		seen := r.step(ctx, planner.Call{Tool: "screenshot"})
		result.Picture, result.Text = seen.Picture, strings.TrimSpace(result.Text+"\n"+seen.Text)
		r.takeView()
	}
}

func (r *run) seatRemote(ctx context.Context) error {
	err := r.awaitLease(ctx)
	if err == nil && !r.seated {
		err = r.setUp(ctx)
	}
	if !r.seated {
		r.leaveQueue()
	}
	return err
}
