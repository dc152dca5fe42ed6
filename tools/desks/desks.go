// Package desks hands out desktops: the person's own, which it keeps watched,
// and private ones.
package desks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"os"
	"sync"
	"sync/atomic"

	"reins/control"
	"reins/control/proc"
	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
	"reins/tools/desktop/x11"
	"reins/tools/private"
	"reins/tools/seat"
)

// Chords is the stop hotkey.
type Chords interface {
	// Arm is called for each new connection to the person's desktop.
	Arm(desktop.Watcher)
	Saw(desktop.Activity)
	// Armed says why no chord would stop a run, if none would.
	Armed() error
}

// Options are what desktops need from the daemon.
type Options struct {
	Watchdog *proc.Watchdog
	Chords   Chords
	// Dir holds the private desktops' files. It is emptied at the start.
	Dir string
	// Environ returns a child process's environment.
	Environ func() []string
}

// Desks is all desktops of one daemon.
type Desks struct {
	options Options
	access  desktop.Accessibility // to the person's desktop

	connecting sync.Mutex
	person     atomic.Pointer[seat.Seat] // nil before the first connection
}

// Desk is a desktop for a run.
type Desk struct {
	Seat    *seat.Seat
	Access  desktop.Accessibility
	Environ []string
	// Close is nil for the person's desktop, which outlives the run.
	Close func() error
}

// New connects to nothing yet.
func New(options Options) (*Desks, error) {
	return &Desks{options: options, access: atspi.NewReader(options.Environ())}, os.RemoveAll(options.Dir)
}

// Person returns the person's desktop. It connects, and arms the chords, if
// there is no connection yet or the last one was lost.
func (d *Desks) Person() (Desk, error) {
	d.connecting.Lock()
	defer d.connecting.Unlock()
	if d.PersonSeat() == nil {
		if err := d.connect(); err != nil {
			return Desk{}, fmt.Errorf("%w; use `--desktop private`, or run `reins quit` and start again from an X11 desktop", err)
		}
	}
	return Desk{Seat: d.person.Load(), Access: d.access, Environ: append(d.options.Environ(), atspi.Variables...)}, nil
}

// PersonSeat returns the person's desktop if it is connected, or nil.
func (d *Desks) PersonSeat() *seat.Seat {
	person := d.person.Load()
	if person == nil {
		return nil
	}
	select {
	case <-person.Desktop().Gone():
		return nil
	default:
		return person
	}
}

// NotByPerson is what to say when JustPressed refuses something.
const NotByPerson = "reins itself has just clicked or typed, so this may not have come from you: try again"

// JustPressed reports whether input that arrives now could be reins's own, on
// the person's desktop. It must then not count as their consent.
func (d *Desks) JustPressed() bool {
	person := d.PersonSeat()
	return person != nil && person.JustPressed()
}

// Rearm reserves the chords again, after another program has let go of one.
func (d *Desks) Rearm() {
	if person := d.PersonSeat(); person != nil {
		d.options.Chords.Arm(person.Desktop().(desktop.Watcher))
	}
}

// Armed says why the person could not stop a run by hand, if they could not.
func (d *Desks) Armed() error { return d.options.Chords.Armed() }

func (d *Desks) connect() error {
	address := x11.AddressFromEnv()
	switch {
	case os.Getenv("WAYLAND_DISPLAY") != "" && os.Getenv("XDG_SESSION_TYPE") != "x11":
		return errors.New("this is a Wayland session, where reins can neither send input nor see the stop chord")
	case address.Display == "":
		return errors.New("there is no display: DISPLAY was not set when the daemon started")
	}
	if d.person.Load() != nil {
		d.Close()
		// If only the connection was lost, what it held is still down.
		if note := d.options.Watchdog.Note(address.Display); note != nil && undo(note, x11.Open) == nil {
			_ = d.options.Watchdog.Tell(address.Display, nil) // at worst it is undone twice
		}
	}
	display, err := x11.Open(address)
	if err != nil {
		return err
	}
	person := seat.New(address.Display, display, d.witness(address))
	err = display.Watch(func(activity desktop.Activity) {
		d.options.Chords.Saw(activity)
		person.Saw(activity)
	})
	if err != nil {
		display.Close()
		return err
	}
	d.options.Chords.Arm(display)
	d.person.Store(person)
	return nil
}

// crashNote is what the watchdog is told of a desktop.
type crashNote struct {
	Address x11.Address    `json:"address"`
	Ledger  control.Ledger `json:"ledger"`
}

func (d *Desks) witness(address x11.Address) func(control.Ledger) error {
	return func(ledger control.Ledger) error {
		if ledger.Empty() {
			return d.options.Watchdog.Tell(address.Display, nil)
		}
		note, err := json.Marshal(crashNote{Address: address, Ledger: ledger})
		if err != nil {
			return err
		}
		return d.options.Watchdog.Tell(address.Display, note)
	}
}

// Undo is the watchdog's work: it lets go of what a note says is held.
func Undo(note []byte) error { return undo(note, x11.OpenPatiently) }

func undo(data []byte, open func(x11.Address) (*x11.Display, error)) error {
	var note crashNote
	if err := json.Unmarshal(data, &note); err != nil {
		return err
	}
	display, err := open(note.Address)
	if err != nil {
		return err
	}
	defer display.Close()
	return seat.Undo(display, note.Ledger)
}

// Private starts a desktop for one run.
func (d *Desks) Private(ctx context.Context, size image.Point) (Desk, error) {
	started, err := private.Start(ctx, private.Options{Size: size, Dir: d.options.Dir, Environ: d.options.Environ(), Watchdog: d.options.Watchdog})
	if err != nil {
		return Desk{}, err
	}
	// A crash ends the whole desktop, so no key can stay held on it.
	unwitnessed := func(control.Ledger) error { return nil }
	access := atspi.NewReader(started.Environ)
	return Desk{
		Seat: seat.New("private", started.Display, unwitnessed), Access: access, Environ: append(started.Environ, atspi.Variables...),
		Close: func() error { access.Close(); return started.Close() },
	}, nil
}

// Close disconnects from the person's desktop.
func (d *Desks) Close() {
	if person := d.person.Load(); person != nil {
		person.Desktop().Close()
	}
}
