package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"reins/control"
	"reins/store"
)

const (
	// clientWait is how long an MCP call waits for a private desktop before it is
	// refused: enough for one that is just ending.
	clientWait = 3 * time.Second
	// keptRecheck finds a kept desktop whose client has left since.
	keptRecheck = time.Second
)

// deskKey names the private desktop that the run may find kept for it. An MCP
// client's sessions share one, and take turns at it.
func (r *run) deskKey() string {
	if r.remote != nil {
		return fmt.Sprintf("%q %q", r.Name, r.Profile)
	}
	return r.taskID
}

// joinQueue takes the last place in the queue for the run's kind of desktop.
func (r *run) joinQueue() {
	var claims []string
	if r.Desktop == PrivateDesktop {
		claims = append(claims, r.deskKey())
	}
	if r.Profile != "" {
		claims = append(claims, "profile "+r.Profile)
	}
	r.ticket.Store(r.queue.Join(claims...))
}

// leaveQueue gives up the run's place or lease. That of a kept desktop which the run never reached stays with it.
func (r *run) leaveQueue() {
	ticket := r.ticket.Swap(nil)
	if ticket != nil && !r.runner.kept.release(ticket, available) {
		ticket.Leave()
	}
}

// hasLease is false for a run that is queued, and for an idle MCP session.
func (r *run) hasLease() bool {
	ticket := r.ticket.Load()
	return ticket != nil && ticket.Holds()
}

// awaitLease waits for the run's turn at its desktop, and for the end of a pause.
func (r *run) awaitLease(ctx context.Context) error {
	if r.ticket.Load() == nil {
		r.joinQueue()
	}
	if r.Desktop == PrivateDesktop {
		if err := r.awaitPrivateLease(ctx); err != nil {
			return err
		}
	}
	select {
	case <-r.ticket.Load().Ready():
	case <-ctx.Done():
	}
	return control.AwaitResume(ctx)
}

// awaitPrivateLease takes back the desktop that is kept for the run, or else waits for room for a new one.
func (r *run) awaitPrivateLease(ctx context.Context) error {
	kept, ticket := &r.runner.kept, r.ticket.Load()
	giveUpAt, explained := time.Now().Add(clientWait), false
	for !ticket.Holds() {
		if err := control.AwaitResume(ctx); err != nil {
			return err
		}
		changed, count := kept.watch()
		if lease := kept.reserve(r.deskKey()); lease != nil {
			r.ticket.Swap(lease).Leave()
			return nil
		}
		blockers, claim := ticket.Blockers()
		if other := kept.beginEviction(blockers); other != nil {
			r.evict(ctx, other)
			continue
		}
		keptFor := kept.tasksHolding(blockers)
		switch {
		case len(blockers) == 0 || claim == r.deskKey():
		case r.remote != nil && time.Now().After(giveUpAt):
			return fmt.Errorf("%s. Try again later, or tell your user", r.whyNoDesktop(claim, keptFor))
		case r.remote == nil && !explained && (claim != "" || len(keptFor) == len(blockers)):
			r.note(store.Notice, "waiting, as "+r.whyNoDesktop(claim, keptFor))
			explained = true
		}
		var recheck <-chan time.Time
		if count > 0 || r.remote != nil {
			recheck = time.After(keptRecheck)
		}
		select {
		case <-ticket.Ready():
		case <-changed:
		case <-recheck:
		case <-ctx.Done():
		}
	}
	return nil
}

func (r *run) whyNoDesktop(claim string, keptFor []string) string {
	why := fmt.Sprintf("no private desktop is free: private.max in config.yaml allows %d", r.runner.options.MostPrivate)
	if claim != "" {
		why = fmt.Sprintf("the profile %s is in use, and only one run at a time can hold it", r.Profile)
	}
	if len(keptFor) > 0 {
		why += fmt.Sprintf(" (a desktop is kept for %s; `reins rm ID` ends that of a task that has ended, with any unsaved work)", strings.Join(keptFor, ", "))
	}
	return why
}

// evict ends a kept desktop to make room, unless one of its windows will not close.
// Only its own task's log names windows: this run may be someone else's, from the fleet.
func (r *run) evict(ctx context.Context, other *keptDesk) {
	kept := &r.runner.kept
	left, _ := other.desk.Programs.Finish(ctx, other.desk.Seat.Gate()) // a desktop that fails has nothing left to save
	switch {
	case ctx.Err() != nil:
		kept.release(other.ticket, available)
	case len(left.Windows) > 0:
		other.note(ctx, fmt.Sprintf("task %s needed room, but this task's private desktop stays, as %s", r.taskID, left))
		r.note(store.Notice, fmt.Sprintf("the private desktop of task %s stays, as a window there would not close", other.taskID))
		kept.release(other.ticket, unsaved)
	default:
		text := "this task's private desktop was closed to make room for task " + r.taskID
		if len(left.Programs) > 0 {
			text += ", though " + left.String()
		}
		other.note(ctx, text)
		r.note(store.Notice, fmt.Sprintf("the private desktop of task %s was closed to make room", other.taskID))
		kept.discard(other.taskID)
	}
}
