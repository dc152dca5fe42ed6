// Package agent runs tasks. The Runner checks, admits, lists and controls them,
// and puts each run together from a planner, a loop, a journal and a desktop lease.
// It is handed its tools and its models, and imports none of them.
package agent

import (
	"context"
	"sync"
	"sync/atomic"

	"reins/agent/latch"
	"reins/agent/planner"
	"reins/control"
	"reins/control/proc"
	"reins/hitl"
	"reins/store"
	"reins/store/changes"
	"reins/store/config"
	"reins/tools"
	"reins/tools/desktops"
)

// Options are all that a Runner is handed.
type Options struct {
	Home     config.Home
	Keys     *config.Keys
	Secrets  *config.Secrets
	Store    *store.Store
	Registry *control.Registry
	Desktops *desktops.Pool
	Latch    *latch.Latch
	Watchdog *proc.Watchdog
	Tools    Toolbox
	Models   Models
	Changes  changes.Options
}

// Models are those that a task can name.
type Models interface {
	// Default names the model for a task that names none.
	Default(config.Config) string
	// Open starts a conversation, and sends nothing yet.
	Open(name string, settings config.Config, offered tools.Registry) (planner.Model, error)
}

// Toolbox has the tools, and knows which of them suit each kind of planner.
type Toolbox interface {
	All() tools.Registry
	ForClients() tools.Registry
	// ForModel leaves out those that are of no use to a model. knowledge is the task's folder of documents, or "".
	ForModel(offered tools.Registry, knowledge string) tools.Registry
	// WithSkills and WithServers add what only a run's setup can know.
	WithSkills(ctx context.Context, offered tools.Registry, resources *tools.RunResources) (tools.Registry, error)
	WithServers(ctx context.Context, offered tools.Registry, setup ServerSetup) (tools.Registry, error)
}

// ServerSetup is what a run's MCP servers are started with.
type ServerSetup struct {
	Servers   map[string]config.MCPServer
	Resources *tools.RunResources
	Dir       string
	// Environ may take the run's desktop, so it is called only if there is a server to start.
	Environ func(context.Context) ([]string, error)
	// Notify tells the person of a server that is left out.
	Notify func(text string)
}

// Runner owns every live run.
type Runner struct {
	options       Options
	changes       *changes.Store
	broker        hitl.Broker
	conversations conversations
	ended         endings
	waiting       waitingTasks
	closing       chan struct{}
	running       sync.WaitGroup
	// withheldFromClients says that some MCP client has been shown a mark in the place of a secret.
	withheldFromClients atomic.Bool

	// historyMu keeps a follow-up or a deletion from racing another.
	historyMu sync.Mutex

	mu     sync.Mutex
	closed bool
	// live holds each task's run until its ending is in the log.
	live          map[string]*run
	arriving      map[*control.Run]bool     // the arrivals of which no run has been made yet
	heldElsewhere map[string]*control.Shell // by the ID of the fleet task that each has sent
}

// NewRunner returns a runner with no runs.
func NewRunner(options Options) *Runner {
	options.Changes.Forbids = forbiddenChanges(options.Home)
	r := &Runner{
		options:       options,
		changes:       changes.Open(string(options.Home), options.Changes),
		closing:       make(chan struct{}),
		live:          map[string]*run{},
		heldElsewhere: map[string]*control.Shell{},
		arriving:      map[*control.Run]bool{},
	}
	r.running.Go(r.recoverChanges)
	return r
}

func (r *Runner) forget(ended *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.live, ended.taskID)
}

func (r *Runner) find(id string) *run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.live[id]
}

// Close stops every run and waits, until ctx ends, for them to wind down.
func (r *Runner) Close(ctx context.Context) {
	r.mu.Lock()
	r.closed = true
	cause := &control.Cause{Reason: control.Shutdown, Message: "reins was shut down"}
	// A shell loop would otherwise start a new daemon, and go on.
	if r.options.Registry.StopAll(cause).Stopped > 0 {
		r.options.Latch.StoppedAll(cause)
	}
	r.mu.Unlock()
	close(r.closing)
	_, _ = control.Abandonable(ctx, func() (struct{}, error) {
		r.running.Wait()
		r.waiting.discardAll(ctx)
		r.options.Desktops.Close(ctx)
		return struct{}{}, nil
	})
}
