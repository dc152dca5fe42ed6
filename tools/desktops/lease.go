package desktops

import (
	"context"
	"fmt"
	"image"
	"strings"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/desktops/login"
)

const (
	// clientWait is how long an MCP call waits for a private desktop before it is
	// refused: enough for one that is just ending.
	clientWait = 3 * time.Second
	// keptRecheck finds a kept desktop whose client has left since.
	keptRecheck = time.Second
)

// Want describes the desktop that a run is to work on.
type Want struct {
	TaskID string
	// From is the display of the command that asked for the run, if it has one.
	From login.Display
	// The rest is for a private desktop.
	Private bool
	Size    image.Point
	Profile string
	// Sandbox is nil for a task in none. Otherwise it returns the one to start the desktop in.
	Sandbox func() *tools.Sandbox
	// Client, if not nil, is the MCP client that the desktop belongs to. Its sessions take turns at it.
	Client *Client
	// Notify tells the person why the run waits, or what was closed for it.
	Notify func(text string)
	// NotifyLater adds to the task's log what became of its kept desktop, also once the run has ended.
	NotifyLater func(text string)
}

// Client is an MCP client, as the owner of a private desktop.
type Client struct {
	Name string
	// Left is closed when it has gone.
	Left <-chan struct{}
}

// Lease is one run's claim to a desktop. Any goroutine may ask how it stands; all else belongs to the run's own.
type Lease struct {
	pool   *Pool
	want   Want
	ticket atomic.Pointer[control.Ticket] // nil while the run neither waits for the desktop nor has it
	open   Desk                           // the desktop that Leave is to end; zero if there is none
}

// Lease returns a claim that has not joined its queue yet. The caller must call Leave.
func (p *Pool) Lease(want Want) *Lease { return &Lease{pool: p, want: want} }

// Private reports whether the lease is for a private desktop.
func (l *Lease) Private() bool { return l.want.Private }

// Queued reports whether the run waits for its turn.
func (l *Lease) Queued() bool {
	ticket := l.ticket.Load()
	return ticket != nil && !ticket.Holds()
}

// Held reports whether it is the run's turn.
func (l *Lease) Held() bool {
	ticket := l.ticket.Load()
	return ticket != nil && ticket.Holds()
}

// key names the private desktop that the run may find kept for it. One in a sandbox is its task's alone.
func (l *Lease) key() string {
	if client := l.want.Client; client != nil && l.want.Sandbox == nil {
		return fmt.Sprintf("%q %q", client.Name, l.want.Profile)
	}
	return l.want.TaskID
}

// Join takes the last place in the queue, unless the lease has one.
func (l *Lease) Join() {
	switch {
	case l.ticket.Load() != nil:
	case !l.want.Private:
		l.ticket.Store(l.pool.persons.Join())
	case l.want.Profile == "":
		l.ticket.Store(l.pool.private.Join(l.key()))
	default:
		l.ticket.Store(l.pool.private.Join(l.key(), "profile "+l.want.Profile))
	}
}

// Await joins the queue, and waits for the run's turn and for the end of a pause.
func (l *Lease) Await(ctx context.Context) error {
	l.Join()
	if l.want.Private {
		if err := l.awaitRoom(ctx); err != nil {
			return err
		}
	}
	select {
	case <-l.ticket.Load().Ready():
	case <-ctx.Done():
	}
	return control.AwaitResume(ctx)
}

// Open returns the desktop of a lease that is held.
func (l *Lease) Open(ctx context.Context) (desk Desk, err error) {
	if !l.want.Private {
		return control.Abandonable(ctx, l.openPersons)
	}
	kept := l.pool.kept.take(l.ticket.Load())
	if kept != nil && !isGone(kept.desk.Seat.Desktop()) {
		l.open = kept.desk
		return l.open, nil
	}
	if kept != nil {
		kept.desk.end()
	}
	l.open, err = l.startPrivate(ctx)
	return l.open, err
}

func (l *Lease) openPersons() (Desk, error) {
	desk, err := l.pool.Person()
	if err != nil {
		return desk, err
	}
	return desk, CheckSameDesktop(l.want.From)
}

// startPrivate does not wait for a desktop that a stop has caught half started.
func (l *Lease) startPrivate(ctx context.Context) (Desk, error) {
	if err := l.pool.CheckPrivate(); err != nil {
		return Desk{}, err
	}
	type started struct {
		desk Desk
		err  error
	}
	handOver := make(chan started)
	l.pool.starting.Go(func() {
		desk, err := l.pool.Private(ctx, l.want)
		select {
		case handOver <- started{desk, err}:
		case <-ctx.Done():
			desk.end()
		}
	})
	select {
	case s := <-handOver:
		return s.desk, s.err
	case <-ctx.Done():
		return Desk{}, fmt.Errorf("%w while the private desktop was starting", context.Cause(ctx))
	}
}

// Keep hands an open private desktop, with its place, to the pool, for a later run or call to find.
func (l *Lease) Keep() {
	if l.open.Seat == nil {
		return
	}
	kept := &keptDesk{key: l.key(), taskID: l.want.TaskID, desk: l.open, ticket: l.ticket.Swap(nil), notify: l.want.NotifyLater}
	if l.want.Client != nil {
		kept.clientLeft = l.want.Client.Left
	}
	l.open = Desk{}
	l.pool.kept.put(kept)
}

// Leave ends a private desktop that was not kept, and gives up the run's place. The lease can join again.
func (l *Lease) Leave() {
	l.open.end()
	l.open = Desk{}
	// The place of a kept desktop that the run never reached stays with that desktop.
	ticket := l.ticket.Swap(nil)
	if ticket != nil && !l.pool.kept.release(ticket, available) {
		ticket.Leave()
	}
}

// awaitRoom takes back the desktop that is kept for the run, or else waits for room for a new one.
func (l *Lease) awaitRoom(ctx context.Context) error {
	kept, ticket, forClient := &l.pool.kept, l.ticket.Load(), l.want.Client != nil
	giveUpAt, explained := time.Now().Add(clientWait), false
	for !ticket.Holds() {
		if err := control.AwaitResume(ctx); err != nil {
			return err
		}
		changed, count := kept.watch()
		if keptTicket := kept.reserve(l.key()); keptTicket != nil {
			l.ticket.Swap(keptTicket).Leave()
			return nil
		}
		blockers, claim := ticket.Blockers()
		if other := kept.beginEviction(blockers); other != nil {
			l.evict(ctx, other)
			continue
		}
		keptFor := kept.tasksHolding(blockers)
		switch {
		case len(blockers) == 0 || claim == l.key():
		case forClient && time.Now().After(giveUpAt):
			return fmt.Errorf("%s. Try again later, or tell your user", l.whyNoRoom(claim, keptFor))
		case !forClient && !explained && (claim != "" || len(keptFor) == len(blockers)):
			l.want.Notify("waiting, as " + l.whyNoRoom(claim, keptFor))
			explained = true
		}
		var recheck <-chan time.Time
		if count > 0 || forClient {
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

func (l *Lease) whyNoRoom(claim string, keptFor []string) string {
	why := fmt.Sprintf("no private desktop is free: private.max in config.yaml allows %d", l.pool.maxPrivate)
	if claim != "" {
		why = fmt.Sprintf("the profile %s is in use, and only one run at a time can hold it", l.want.Profile)
	}
	if len(keptFor) > 0 {
		why += fmt.Sprintf(" (a desktop is kept for %s; `reins rm ID` ends that of a task that has ended, with any unsaved work)", strings.Join(keptFor, ", "))
	}
	return why
}

// evict ends a kept desktop to make room, unless one of its windows will not close.
// Only its own task's log names windows: this run may be someone else's, from the fleet.
func (l *Lease) evict(ctx context.Context, other *keptDesk) {
	kept := &l.pool.kept
	left, _ := other.desk.Programs.Finish(ctx, other.desk.Seat.Gate()) // a desktop that fails has nothing left to save
	switch {
	case ctx.Err() != nil:
		kept.release(other.ticket, available)
	case len(left.Windows) > 0:
		other.notify(fmt.Sprintf("task %s needed room, but this task's private desktop stays, as %s", l.want.TaskID, left))
		l.want.Notify(fmt.Sprintf("the private desktop of task %s stays, as a window there would not close", other.taskID))
		kept.release(other.ticket, unsaved)
	default:
		text := "this task's private desktop was closed to make room for task " + l.want.TaskID
		if len(left.Programs) > 0 {
			text += ", though " + left.String()
		}
		other.notify(text)
		l.want.Notify(fmt.Sprintf("the private desktop of task %s was closed to make room", other.taskID))
		kept.discard(other.taskID)
	}
}
