package control

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
)

// ErrInterrupted ends a Pass whose run was paused or whose gate was held.
// All that the action held has been, or is being, let go.
var ErrInterrupted = errors.New("interrupted")

// undoRetry spaces out attempts at an undo that failed.
const undoRetry = 100 * time.Millisecond

// Releaser undoes a ledger on a desktop, and keeps the watchdog informed of it.
type Releaser interface {
	// Release lets go of the ledger's keys, buttons and ring, and returns once
	// the desktop has confirmed it.
	Release(Ledger) error
	// Restore puts the keymap and locks back. It may wait for an application.
	Restore(Ledger) error
	// Witness tells the watchdog what a crash would leave behind.
	Witness(Ledger) error
	// Gone is closed when the desktop is, and there is no point in trying again.
	Gone() <-chan struct{}
}

// Gate is the one way for synthetic input to reach a desktop. It allows one
// write in flight, and orders releases behind it.
type Gate struct {
	name     string
	releaser Releaser

	slot   chan struct{} // full while a write or an undo is in flight
	ledger Ledger        // guarded by slot

	mu        sync.Mutex
	pass      *Pass         // the latest action; nil before the first
	holds     int           // no pass begins while this is above zero
	opened    chan struct{} // closed when holds falls to zero
	confirmed chan struct{} // non-nil while an undo is owed; closed by its releases
}

// NewGate returns an open gate to the named desktop.
func NewGate(name string, releaser Releaser) *Gate {
	return &Gate{name: name, releaser: releaser, slot: make(chan struct{}, 1)}
}

// Begin waits until the run of ctx is not paused and the gate is not held,
// with the run's clocks standing still, and returns a Pass for sending input.
func (g *Gate) Begin(ctx context.Context) (*Pass, error) {
	run := runOf(ctx)
	defer Waiting(ctx)()
	for {
		if err := AwaitResume(ctx); err != nil {
			return nil, err
		}
		g.mu.Lock()
		held, opened := g.holds > 0, g.opened
		// Checked under g.mu: a later pause finds this pass, and cancels it.
		if !held && ctx.Err() == nil && run.State() == Running {
			pass := &Pass{gate: g}
			pass.Context, pass.cancel = context.WithCancelCause(ctx)
			g.pass = pass
			g.mu.Unlock()
			return pass, nil
		}
		g.mu.Unlock()
		if held {
			select {
			case <-opened:
			case <-ctx.Done():
			}
		}
	}
}

// Hold interrupts the action under way, and keeps the gate shut until open is called.
func (g *Gate) Hold() (open func()) {
	g.mu.Lock()
	g.holds++
	if g.holds == 1 {
		g.opened = make(chan struct{})
	}
	g.mu.Unlock()
	g.Interrupt()
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.holds--
		if g.holds == 0 {
			close(g.opened)
		}
	})
}

// Interrupt ends the action under way and undoes the ledger in the background.
// The channel closes when the desktop has confirmed the releases.
func (g *Gate) Interrupt() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pass != nil {
		g.pass.cancel(ErrInterrupted)
	}
	if g.confirmed == nil {
		g.confirmed = make(chan struct{})
		go func() { _ = g.Settle(context.Background()) }() // fails only once the desktop is gone
	}
	return g.confirmed
}

// Settle returns once no undo is owed or under way.
func (g *Gate) Settle(ctx context.Context) error {
	return g.exclusively(ctx, func() error { return nil })
}

// exclusively runs write in the slot, behind any undo that is owed.
func (g *Gate) exclusively(ctx context.Context, write func() error) error {
	select {
	case g.slot <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-g.slot }()
	if err := g.undo(); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return write()
}

func (g *Gate) undo() error {
	g.mu.Lock()
	confirmed := g.confirmed
	g.mu.Unlock()
	if confirmed == nil {
		return nil
	}
	empty := g.ledger.Empty()
	var err error
	if !empty {
		err = g.retry(g.releaser.Release)
	}
	if err == nil {
		close(confirmed)
		if !empty {
			err = g.retry(g.releaser.Restore)
		}
	}
	if err == nil && !empty {
		g.ledger = Ledger{}
		_ = g.releaser.Witness(g.ledger) // at worst the watchdog releases these again
	}
	g.mu.Lock()
	g.confirmed = nil
	g.mu.Unlock()
	return err
}

// retry tries step for as long as there is a desktop.
func (g *Gate) retry(step func(Ledger) error) error {
	for tries := 1; ; tries++ {
		err := step(g.ledger)
		if err == nil {
			return nil
		}
		if tries == 1 {
			slog.Warn("the desktop has not taken the release of what reins holds, and reins keeps trying", "error", err)
		}
		select {
		case <-g.releaser.Gone():
			return err
		case <-time.After(undoRetry):
		}
	}
}
