package desktops

import (
	"context"
	"log/slog"
	"sync"

	"reins/control"
	"reins/tools/seat"
)

// Host opens desktops. System does so on a real machine, and tests do in memory.
type Host interface {
	// Person connects to the person's desktop if need be, and PersonSeat returns it only if it is connected.
	Person() (Desk, error)
	PersonSeat() *seat.Seat
	// Armed says why the person could not stop a run by hand, if they could not.
	Armed() error
	// Environ is the environment of a program in the person's session.
	Environ() []string
	// CheckPrivate says why Private cannot work, if it cannot.
	CheckPrivate() error
	Private(context.Context, Want) (Desk, error)
}

// Pool is the one owner of all desktops: it leases the person's to one run at
// a time, starts private ones, and keeps those that their tasks will want again.
type Pool struct {
	Host
	maxPrivate       int
	persons, private *control.Queue
	kept             keptDesks
	starting         sync.WaitGroup
}

// NewPool returns a pool with nothing leased. maxPrivate is how many private desktops may exist at once, kept ones too.
func NewPool(host Host, maxPrivate int) *Pool {
	return &Pool{Host: host, maxPrivate: maxPrivate, persons: control.NewQueue(1), private: control.NewQueue(maxPrivate)}
}

// IsKept reports whether a private desktop waits for a task's next run.
func (p *Pool) IsKept(taskID string) bool { return p.kept.has(taskID) }

// Discard ends the desktop that is kept for a task, if there is one.
func (p *Pool) Discard(taskID string) { p.kept.discard(taskID) }

// HoldPersonsDesktop keeps all input from the person's desktop until release is called.
func (p *Pool) HoldPersonsDesktop() (release func()) {
	if person := p.PersonSeat(); person != nil {
		return person.Gate().Hold()
	}
	return func() {}
}

// Close ends the kept desktops, and waits until ctx ends for the person's to be let go of. No run may be live.
func (p *Pool) Close(ctx context.Context) {
	p.starting.Wait()
	p.kept.closeAll()
	if person := p.PersonSeat(); person != nil {
		_ = person.Gate().Settle(ctx) // what is left falls to the watchdog
	}
}

// end closes a private desktop, and does nothing to the person's.
func (d Desk) end() {
	if d.Close == nil {
		return
	}
	if err := d.Close(); err != nil {
		slog.Warn("a private desktop did not end cleanly", "error", err)
	}
}
