package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"reins/agent/journal"
	"reins/agent/planner"
	"reins/agent/planner/mcpclient"
	"reins/control"
	"reins/store"
	"reins/tools/desktops/login"
)

// ClientModel stands in a task's model for an MCP client, which plans for itself.
const ClientModel = "mcp"

var errSessionEnded = errors.New("this session has ended")

// Caller is an MCP client, and what the person who set it up allows it.
type Caller struct {
	Name    string   `json:"name,omitempty"`
	Allow   []string `json:"allow,omitempty"`
	Desktop string   `json:"desktop,omitempty"`
	Profile string   `json:"profile,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	Sandbox bool     `json:"sandbox,omitempty"`
	// Display is that of `reins mcp`, which sends it as a part of its Origin.
	Display login.Display `json:"-"`
}

// ClientSession is one MCP session. Its calls queue singly into one run, which starts with the first.
type ClientSession struct {
	runner   *Runner
	life     context.Context // ends with the session
	close    func()
	requests *mcpclient.Session
	// reviewed says that the client has yet to hear that its sandbox is a new one.
	reviewed atomic.Bool

	mu     sync.Mutex
	caller Caller
	// run and planner are the latest; nil before the first call.
	run     *run
	planner *mcpclient.Planner
	// ctx ends with the session, or at endRun. Either completes the latest run.
	ctx    context.Context
	endRun context.CancelCauseFunc
}

// StopMCPIfStoppedSince is for a client that was still starting at a stop of
// everything, and so did not count as connected.
func (r *Runner) StopMCPIfStoppedSince(began time.Time) {
	if cause := r.options.Latch.StoppedSince(began); cause != nil && cause.Reason == control.UserStop {
		r.options.Latch.Set()
	}
}

// Connect opens a session. The caller must call Close.
func (r *Runner) Connect(caller Caller) (*ClientSession, error) {
	if err := caller.Check(); err != nil {
		return nil, &Refusal{Kind: Invalid, Err: err}
	}
	ctx, end := context.WithCancelCause(context.Background())
	disconnect := r.options.Latch.Connect()
	return &ClientSession{runner: r, caller: caller, life: ctx, requests: mcpclient.NewSession(), close: sync.OnceFunc(func() {
		end(errSessionEnded)
		disconnect()
	})}, nil
}

// Check finds what is wrong with the settings.
func (c Caller) Check() error {
	request, err := c.request()
	if err != nil {
		return err
	}
	p := plan{Request: request}
	return p.checkSettings()
}

func (c Caller) request() (Request, error) {
	request := Request{Allow: c.Allow, Desktop: c.Desktop, Profile: c.Profile, Dir: c.Dir, Sandbox: c.Sandbox, Model: ClientModel}
	request.Name = "MCP: " + cmp.Or(c.Name, "a client")
	return request.withProfileGrant().withSandbox()
}

// Name says who the client is, for a bridge that learns it only after connecting.
func (s *ClientSession) Name(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.caller.Name = name
}

// Close ends the session's run, and any call under way.
func (s *ClientSession) Close() { s.close() }

// Call runs one tool, or says in time that it is still pending. An action's result carries the screen once it has settled.
func (s *ClientSession) Call(ctx context.Context, tool string, args json.RawMessage) planner.Result {
	live, calls, err := s.current()
	if err != nil {
		return s.requests.Refuse(err)
	}
	run := mcpclient.Run{Planner: calls, Control: live.control, Limit: live.plan.config.Clocks.MCPCall, ReadOnly: live.readOnly, Obstacle: live.obstacle}
	result := s.requests.Call(ctx, run, tool, args)
	if result.Err == nil && s.reviewed.Swap(false) {
		result.Text = newSandboxNews + "\n" + result.Text
	}
	stopped := live.control.State() == control.Stopped
	if refusal := s.runner.options.Latch.Refusal(); stopped && refusal != nil && result.Err != nil {
		result.Err = fmt.Errorf("%w. %w", result.Err, refusal)
	}
	return result
}

func (r *run) readOnly(name string) bool {
	tool, err := r.plan.tools.Find(name)
	return err == nil && tool.ReadOnly()
}

// obstacle says what the run's call waits for. It names no command that approves, as the model may have a shell.
func (r *run) obstacle() mcpclient.Obstacle {
	switch r.status() {
	case store.AwaitingApproval:
		return mcpclient.Obstacle{Idle: true, Words: "waits for your user's approval, which they give in reins's notification or dashboard: tell them so. " +
			"Once approved, it acts only while you wait for it"}
	case store.Queued:
		return mcpclient.Obstacle{Idle: true, Words: "waits for the desktop, which another task has. It acts only while you wait for it"}
	case store.Paused:
		return mcpclient.Obstacle{Words: "is paused, until your user resumes it"}
	default:
		return mcpclient.Obstacle{Words: "is still running"}
	}
}

// current returns the session's live run, and starts one if there is none.
func (s *ClientSession) current() (*run, *mcpclient.Planner, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latch := s.runner.options.Latch
	latch.Used()
	err := cmp.Or(context.Cause(s.life), latch.Refusal())
	if err == nil && (s.run == nil || s.ctx.Err() != nil || s.run.control.State() == control.Stopped) {
		err = s.startRunLocked()
	}
	return s.run, s.planner, err
}

func (s *ClientSession) startRunLocked() error {
	r, latch := s.runner, s.runner.options.Latch
	arrival, err := r.Arrive(context.Background(), Origin{Display: s.caller.Display})
	if err != nil {
		return err
	}
	defer arrival.Close()
	// However the person stops this run, the client must not just start another.
	arrival.control.OnStop(func() {
		if outcome, _ := journal.StoppedOutcome(arrival.control); outcome.Reason == string(control.UserStop) {
			latch.Set()
		}
	})
	request, err := s.caller.request()
	if err != nil {
		return err
	}
	s.ctx, s.endRun = context.WithCancelCause(s.life)
	s.run = nil
	p, err := r.planClient(s, request)
	if err != nil {
		return err
	}
	if s.run, err = r.admitTask(admission{plan: p, taskID: newTaskID(), arrival: arrival, client: s}); err != nil {
		return err
	}
	// A stop of MCP may have come between the look at the latch and the run's start.
	if err := latch.Refusal(); err != nil {
		s.run.control.Stop(control.StoppedBy("a stop just before it"))
		return err
	}
	return nil
}
