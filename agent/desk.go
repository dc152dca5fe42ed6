package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/store"
	"reins/tools"
	"reins/tools/desks"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// joinQueue takes the last place in the queue for the run's kind of desktop.
func (r *run) joinQueue() { r.ticket.Store(r.queue.Join()) }

// awaitLease waits for the run's turn at its desktop, and for the end of a pause.
func (r *run) awaitLease(ctx context.Context) error {
	if r.ticket.Load() == nil {
		r.joinQueue()
	}
	select {
	case <-r.ticket.Load().Ready():
	case <-ctx.Done():
	}
	return control.AwaitResume(ctx)
}

// takeDesk seats a run that holds the lease.
func (r *run) takeDesk(ctx context.Context) error {
	var desk desks.Desk
	var err error
	if kept, found := r.runner.kept.take(r.deskKey()); found {
		desk = kept
	} else if r.Desktop == PrivateDesktop {
		desk, err = r.startPrivate(ctx)
	} else {
		desk, err = control.Abandonable(ctx, r.runner.options.Desks.Person)
	}
	if err != nil {
		return err
	}
	if desk.Seat != r.desk.Seat {
		go r.failWithout(desk.Seat)
	}
	r.desk, r.seated = desk, true
	r.control.Attach(desk.Seat.Gate())
	home, _ := os.UserHomeDir() // without one, the root serves
	env := &tools.Env{
		Seat:   desk.Seat.Sit(seat.Options{RingDelay: r.config.RingDelay, Held: r.noteHeld, Pause: func(why string) { r.pause(why) }}),
		Access: desk.Access, Environ: desk.Environ, Dir: cmp.Or(r.Dir, home, "/"), View: r.view(), Listing: new(atomic.Pointer[tools.Listing]),
		Tree: desk.Tree, Kit: r.kit, Has: r.consent.Has,
	}
	// After an idle spell, coordinates and numbers still mean what the planner last saw.
	if before := r.env.Load(); before != nil {
		env.View, env.Listing = before.View, before.Listing
	}
	r.env.Store(env)
	return r.beAdmitted(ctx)
}

// beAdmitted has the desktop ask its own question, if it has one, before a model is paid for.
func (r *run) beAdmitted(ctx context.Context) error {
	guarded, asks := r.desk.Seat.Desktop().(desktop.Guarded)
	if !asks || !r.needsInput {
		return context.Cause(ctx)
	}
	defer control.Waiting(ctx)()
	defer time.AfterFunc(time.Second, func() { r.note(store.Notice, "waiting for you to allow remote control, in the desktop's own dialog") }).Stop()
	patience, cancel := context.WithTimeoutCause(ctx, r.config.Clocks.Approval, errors.New("nobody answered the desktop's dialog about remote control"))
	defer cancel()
	_, err := control.Abandonable(patience, func() (struct{}, error) { return struct{}{}, guarded.Admit(patience) })
	return cmp.Or(context.Cause(patience), err)
}

func (r *run) failWithout(desk *seat.Seat) {
	select {
	case <-desk.Desktop().Gone():
		r.control.Stop(&control.Cause{Reason: control.Failure, Message: "the connection to the desktop was lost"})
	case <-r.control.Context().Done():
	}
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

// standUp ends the run's use of its desktop. It returns a private one that is
// now to be closed, unless keep says that it is wanted again.
func (r *run) standUp(keep bool) (unwanted desks.Desk) {
	if !r.seated {
		return desks.Desk{}
	}
	r.seated = false
	r.env.Load().Seat.Leave()
	r.control.Attach(nil)
	if keep && r.desk.Close != nil {
		return r.runner.kept.put(r.deskKey(), r.desk, r.runner.options.MostPrivate)
	}
	return r.desk
}

func (r *run) leaveQueue() {
	if ticket := r.ticket.Swap(nil); ticket != nil {
		ticket.Leave()
	}
}

// hasLease is false for a run that is queued, and for an idle MCP session.
func (r *run) hasLease() bool {
	ticket := r.ticket.Load()
	return ticket != nil && ticket.Holds()
}

const clientDeskPrefix = "mcp "

// deskKey names the private desktop that the run may find kept for it.
func (r *run) deskKey() string {
	if r.remote != nil && r.Desktop == PrivateDesktop {
		return clientDeskPrefix + r.Name
	}
	return r.taskID
}

func (r *run) view() tools.View {
	return tools.ViewOf(r.desk.Seat.Desktop(), r.traits.Grid)
}

// setView replaces the env, which other goroutines may be reading, with a copy.
func (r *run) setView(view tools.View) {
	env := *r.env.Load()
	env.View = view
	r.env.Store(&env)
}

func (r *run) noteHeld(why string) {
	if why != "" {
		r.note(store.RunHeld, why)
	} else {
		r.note(store.RunReleased, "")
	}
}

func closeDesk(desk desks.Desk) {
	if desk.Close == nil {
		return
	}
	if err := desk.Close(); err != nil {
		slog.Warn("a private desktop did not end cleanly", "error", err)
	}
}

// keptDesks are private desktops that no run holds: an MCP client's, and those
// of tasks that wait for an answer.
type keptDesks struct {
	mu   sync.Mutex
	list []keptDesk // oldest first
}

type keptDesk struct {
	key  string
	desk desks.Desk
}

// put returns the oldest task's desktop if there are now more than most of those.
func (k *keptDesks) put(key string, desk desks.Desk, most int) (evicted desks.Desk) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.list = append(k.list, keptDesk{key, desk})
	tasks := slices.DeleteFunc(slices.Clone(k.list), func(kept keptDesk) bool { return strings.HasPrefix(kept.key, clientDeskPrefix) })
	if len(tasks) > most {
		evicted, _ = k.remove(tasks[0].key)
	}
	return evicted
}

func (k *keptDesks) remove(key string) (desk desks.Desk, found bool) {
	k.list = slices.DeleteFunc(k.list, func(kept keptDesk) bool {
		if kept.key == key {
			desk, found = kept.desk, true
		}
		return kept.key == key
	})
	return desk, found
}

// take hands a desktop over, if it is kept and still works.
func (k *keptDesks) take(key string) (desks.Desk, bool) {
	k.mu.Lock()
	desk, found := k.remove(key)
	k.mu.Unlock()
	if !found {
		return desk, false
	}
	select {
	case <-desk.Seat.Desktop().Gone():
		closeDesk(desk)
		return desks.Desk{}, false
	default:
		return desk, true
	}
}

// discard ends the desktop that is kept for a task, if there is one.
func (k *keptDesks) discard(taskID string) {
	desk, _ := k.take(taskID)
	closeDesk(desk)
}

func (k *keptDesks) has(key string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(k.list, func(kept keptDesk) bool { return kept.key == key })
}

func (k *keptDesks) closeAll() {
	k.mu.Lock()
	defer k.mu.Unlock()
	var wg sync.WaitGroup
	for _, kept := range k.list {
		wg.Go(func() { closeDesk(kept.desk) })
	}
	wg.Wait()
	k.list = nil
}
