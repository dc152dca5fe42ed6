// Package agent runs tasks. The Runner accepts, lists and controls them; each
// run goes round one loop (observe, decide, confirm, act, record), whatever
// its planner, and winds down in one place.
package agent

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"reins/agent/latch"
	"reins/control"
	"reins/control/proc"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/tools/desks"
)

// MostQueued is how many runs may wait for a desktop.
const MostQueued = 1000

// Options are all that a Runner is handed.
type Options struct {
	Home     config.Home
	Keys     *config.Keys
	Secrets  *config.Secrets
	Store    *store.Store
	Registry *control.Registry
	Desks    *desks.Desks
	Latch    *latch.Latch
	Watchdog *proc.Watchdog
	Tools    tools.Registry
	// MostPrivate is how many private desktops may exist at once.
	MostPrivate int
}

// Runner owns every live run.
type Runner struct {
	options Options
	broker  hitl.Broker
	kept    keptDesks
	closing chan struct{}
	running sync.WaitGroup
	ended   endings

	// historyMu keeps a follow-up or a deletion from racing another.
	historyMu sync.Mutex

	mu     sync.Mutex
	closed bool
	// live holds each task's run until its ending is in the log.
	live          map[string]*run
	arriving      map[*control.Run]bool     // the arrivals of which no run has been made yet
	heldElsewhere map[string]*control.Shell // by the ID of the fleet task that each has sent
	conversations conversations
	queues        map[string]*control.Queue // by desktop
}

// NewRunner returns a runner with no runs.
func NewRunner(options Options) *Runner {
	return &Runner{
		options:       options,
		queues:        map[string]*control.Queue{MainDesktop: control.NewQueue(1), PrivateDesktop: control.NewQueue(options.MostPrivate)},
		closing:       make(chan struct{}),
		live:          map[string]*run{},
		heldElsewhere: map[string]*control.Shell{},
		arriving:      map[*control.Run]bool{},
	}
}

// Start accepts a task, and returns its ID.
func (r *Runner) Start(arrival *Arrival, request Request) (string, error) {
	id := newTaskID()
	_, err := r.startArrived(arrival, request, id, nil)
	return id, err
}

func (r *Runner) start(request Request, id string, guest *Guest) (*run, error) {
	return r.startArrived(nil, request, id, guest)
}

func (r *Runner) startArrived(arrival *Arrival, request Request, id string, guest *Guest) (*run, error) {
	p, err := r.prepareFrom(request.withProfileGrant(), nil)
	if err != nil {
		return nil, err
	}
	p.Goal = r.options.Secrets.Mask(p.Goal) // before it is shortened, or sent to a model
	next := &run{plan: p, taskID: id, number: 1, guest: guest, control: arrival.run()}
	if !p.isScript() {
		next.news.Message = p.Goal
	}
	return next, r.admitTask(next)
}

func newTaskID() string { return "t" + strings.ToLower(rand.Text()[:9]) }

// admitTask admits a task's first run.
func (r *Runner) admitTask(first *run) error {
	spec, err := first.spec()
	if err != nil {
		return err
	}
	return r.admit(first, func(src store.Source) error {
		task := store.Task{ID: first.taskID, Title: first.title(), Model: first.Model, Desktop: first.Desktop, CreatedAt: time.Now()}
		if task.Status, task.RowCount = src.Status, len(first.Rows); first.isScript() {
			task.Model = "" // it only stands by
		}
		return r.options.Store.CreateTask(task, spec, first.Goal)
	})
}

// admit registers a run in memory, where a stop finds it, and only then commits it.
func (r *Runner) admit(next *run, commit func(store.Source) error) error {
	if err := next.guest.check(next.plan); err != nil {
		return err
	}
	if err := r.register(next); err != nil {
		return err
	}
	pausedEarly := next.control.State() == control.Paused
	err := commit(next.source())
	next.journal.mu.Unlock()
	if err != nil {
		_ = r.options.Registry.Finish(next.control) // it never began, whatever stopped it
		next.leaveQueue()
		r.forget(next)
		r.running.Done()
		return err
	}
	if pausedEarly {
		next.note(store.RunPaused, "paused before it began")
	}
	if next.guest != nil {
		next.guest.Arrived(Visit{next})
	}
	go func() {
		defer r.running.Done()
		next.live()
	}()
	return nil
}

// register returns with the run's journal locked, so that nothing is logged before the run is.
func (r *Runner) register(next *run) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.queues[MainDesktop].Waiting()+r.queues[PrivateDesktop].Waiting() >= MostQueued {
		return refuse(Full, "%d runs are queued, which is the limit: wait for some to end, or stop them", MostQueued)
	}
	if next.control == nil {
		if next.control, err = r.options.Registry.Register(); err != nil {
			return &Refusal{Kind: NotNow, Err: err}
		}
	} else if r.closed {
		return &Refusal{Kind: NotNow, Err: control.ErrClosed}
	}
	delete(r.arriving, next.control)
	next.caught = len(next.allow) > 0 && next.remote == nil && r.options.Registry.Hold(next.control)
	var granted []hitl.Scope
	if next.guest.permits(hitl.Screen) == nil {
		granted = append(granted, hitl.Screen)
	}
	if !next.caught {
		granted = append(granted, next.allow...)
	}
	next.runner, next.since, next.done, next.queue = r, time.Now(), make(chan struct{}), r.queues[next.Desktop]
	if next.remote != nil {
		r.registerRemote(next)
	}
	next.planningModel = next.Model
	next.kit = &tools.Kit{Watchdog: r.options.Watchdog, Home: string(r.options.Home), Knowledge: next.Knowledge, Images: next.Images, Key: r.options.Keys.Get}
	next.joinQueue()
	next.consent = r.broker.Open(next.control, next.taskID, granted)
	next.journal.mu.Lock()
	r.live[next.taskID] = next
	r.running.Add(1)
	return nil
}

// registerRemote ties an MCP run to the latch, which stands in for the cooldown.
func (r *Runner) registerRemote(next *run) {
	next.control.OnStop(func() {
		if outcome, _ := next.stoppedOutcome(); outcome.Reason == string(control.UserStop) {
			r.options.Latch.Set()
		}
	})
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
		r.kept.closeAll()
		if person := r.options.Desks.PersonSeat(); person != nil {
			_ = person.Gate().Settle(ctx) // what is left falls to the watchdog
		}
		return struct{}{}, nil
	})
}
