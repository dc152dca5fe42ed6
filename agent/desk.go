package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/store"
	"reins/tools"
	"reins/tools/desks"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// takeDesk seats a run that holds the lease, and readies the tools' view of its desktop.
func (r *run) takeDesk(ctx context.Context) error {
	desk, err := r.openDesk(ctx)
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

func (r *run) openDesk(ctx context.Context) (desks.Desk, error) {
	if r.Desktop != PrivateDesktop {
		return control.Abandonable(ctx, r.runner.options.Desks.Person)
	}
	if kept := r.runner.kept.take(r.ticket.Load()); kept != nil {
		select {
		case <-kept.desk.Seat.Desktop().Gone():
			closeDesk(kept.desk)
		default:
			return kept.desk, nil
		}
	}
	return r.startPrivate(ctx)
}

// beAdmitted has the desktop ask its own question, if it has one, before a model is paid for.
func (r *run) beAdmitted(ctx context.Context) error {
	guarded, asks := r.desk.Seat.Desktop().(desktop.Guarded)
	if !asks || !r.needsInput {
		return context.Cause(ctx)
	}
	defer control.Waiting(ctx)()
	defer time.AfterFunc(time.Second, func() { r.note(store.Notice, "waiting for you to allow remote control, in the desktop's own dialog") }).Stop()
	patience, cancel := control.WithTimeout(ctx, r.config.Clocks.Approval, errors.New("nobody answered the desktop's dialog about remote control"))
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
		desk, err := r.runner.options.Desks.Private(ctx, r.privateSize(), r.Profile)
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

// standUp ends the run's use of its desktop. If keep is set a private one is
// kept, with the run's lease; if not, it is returned to be closed.
func (r *run) standUp(keep bool) (unwanted desks.Desk) {
	if !r.seated {
		return desks.Desk{}
	}
	r.seated = false
	r.env.Load().Seat.Leave()
	r.control.Attach(nil)
	if !keep || r.Desktop != PrivateDesktop {
		return r.desk
	}
	kept := &keptDesk{key: r.deskKey(), taskID: r.taskID, desk: r.desk, ticket: r.ticket.Swap(nil), log: r.runner.options.Store, mask: r.mask}
	if r.remote != nil {
		kept.clientLeft = r.remote.hungUp
	}
	r.runner.kept.put(kept)
	return desks.Desk{}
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
