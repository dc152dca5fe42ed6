// Package desktops hands out desktops: the person's own, which it keeps watched,
// and private ones.
package desktops

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
	"reins/tools/desktops/login"
	"reins/tools/private"
	"reins/tools/seat"
)

var errNoDisplay = errors.New("there is no display")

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
	// Home is reins's own folder.
	Home string
	// Environ returns a child process's environment.
	Environ func() []string
	// StandIn, if not nil, takes the place of the person's desktop. It is for tests.
	StandIn BackEnd
}

// privateDir holds the private desktops' files. It is emptied at the start.
func (o Options) privateDir() string { return filepath.Join(o.Home, "desktops") }

// System is all desktops of one daemon.
type System struct {
	// Relay is for the person's desktop. Nothing listens on a private one's accessibility bus.
	Relay atspi.Relay

	options Options

	connecting sync.Mutex
	access     desktop.Accessibility     // to the person's desktop; guarded by connecting
	person     atomic.Pointer[seat.Seat] // nil before the first connection
	platform   atomic.Pointer[string]
	// sessionSeat is the first connection in the daemon's present session. A later one may belong to another login.
	sessionSeat atomic.Pointer[seat.Seat]
	changed     chan struct{}
	reconnects  sync.Once
	closing     chan struct{}
}

// BackEnd is a way to the person's desktop.
type BackEnd interface {
	desktop.Desktop
	desktop.Watcher
}

// Desk is a desktop for a run.
type Desk struct {
	Seat    *seat.Seat
	Access  desktop.Accessibility
	Environ []string
	// The rest is nil for the person's desktop, which outlives the run.
	Tree     *proc.Tree
	Programs Programs
	Close    func() error
}

// Programs are those on a private desktop.
type Programs interface {
	AwaitIdle(context.Context) error
	Finish(context.Context, *control.Gate) (private.Unfinished, error)
}

// New connects to nothing yet.
func New(options Options) (*System, error) {
	d := &System{options: options, access: newAccess(options.Environ()), changed: make(chan struct{}, 1), closing: make(chan struct{})}
	return d, removeLeftovers(options.privateDir())
}

// Person returns the person's desktop. It connects, and arms the chords, if
// there is no connection yet or the last one was lost. From the first call on, that also happens unasked.
func (d *System) Person() (_ Desk, err error) {
	defer d.reconnects.Do(func() { go d.stayConnected(err) })
	d.connecting.Lock()
	defer d.connecting.Unlock()
	if d.PersonSeat() == nil {
		if err := d.connect(); err != nil {
			return Desk{}, fmt.Errorf("%w%s", err, wayOut)
		}
	}
	return Desk{Seat: d.person.Load(), Access: d.access, Environ: d.Environ()}, nil
}

// Environ is the environment of a program in the person's session.
func (d *System) Environ() []string { return append(d.options.Environ(), accessVariables...) }

// CheckPrivate says why there can be no private desktop, if there cannot.
func (*System) CheckPrivate() error { return private.Check() }

// PersonSeat returns the person's desktop if it is connected, or nil.
func (d *System) PersonSeat() *seat.Seat {
	person := d.person.Load()
	if person == nil || isGone(person.Desktop()) {
		return nil
	}
	return person
}

func isGone(desk desktop.Desktop) bool {
	select {
	case <-desk.Gone():
		return true
	default:
		return false
	}
}

// Platform names the kind of desktop that was last connected to, and says how well reins is tested on it.
func (d *System) Platform() string {
	if name := d.platform.Load(); name != nil {
		return *name
	}
	return ""
}

// NotByPerson is what to say when JustPressed refuses something.
const NotByPerson = "reins itself has just clicked or typed, so this may not have come from you: try again"

// JustPressed reports whether input that arrives now could be reins's own, on
// the person's desktop. It must then not count as their consent.
func (d *System) JustPressed() bool {
	person := d.PersonSeat()
	return person != nil && person.JustPressed()
}

// Rearm reserves the chords again, after another program has let go of one.
func (d *System) Rearm() {
	if person := d.PersonSeat(); person != nil {
		d.options.Chords.Arm(person.Desktop().(desktop.Watcher))
	}
}

// Armed says why the person could not stop a run by hand, if they could not.
func (d *System) Armed() error { return d.options.Chords.Armed() }

func (d *System) connect() error {
	if standIn := d.options.StandIn; standIn != nil {
		// It ends with this process, so the watchdog would have nothing to undo.
		return d.adopt(standIn, "stand-in", "a stand-in", func(control.Ledger) error { return nil })
	}
	address, err := locate(d.options.Home)
	if err != nil {
		return err
	}
	if d.person.Load() != nil {
		d.person.Load().Desktop().Close()
		// If only the connection was lost, what it held is still down.
		if note := d.options.Watchdog.Note(address.name()); note != nil && undo(note, false) == nil {
			_ = d.options.Watchdog.Tell(address.name(), nil) // at worst it is undone twice
		}
	}
	display, err := address.open(false)
	if err != nil {
		return err
	}
	return d.adopt(display, address.name(), address.platform(), d.witness(address))
}

// adopt makes an open display the person's desktop, and arms the chords there.
func (d *System) adopt(display BackEnd, name, platform string, witness func(control.Ledger) error) error {
	person := seat.New(name, display, witness)
	person.RelayOf = d.Relay.Of
	person.Reports = &seat.FocusReports{Suspend: d.Relay.SuspendReports, Access: d.access}
	err := display.Watch(func(activity desktop.Activity) {
		d.options.Chords.Saw(activity)
		person.Saw(activity)
	})
	if err != nil {
		display.Close()
		return err
	}
	d.options.Chords.Arm(display)
	d.person.Store(person)
	d.sessionSeat.CompareAndSwap(nil, person)
	d.platform.Store(&platform)
	d.noteChange()
	return nil
}

// crashNote is what the watchdog is told of a desktop.
type crashNote struct {
	Address address        `json:"address"`
	Ledger  control.Ledger `json:"ledger"`
	// Session is for an address that does not stand alone. The watchdog may have been started before the daemon knew its session.
	Session login.Session `json:"session,omitempty"`
}

func (d *System) witness(address address) func(control.Ledger) error {
	var session login.Session
	if !address.standsAlone() {
		session = login.Current()
	}
	return func(ledger control.Ledger) error {
		if ledger.Empty() || address.tidiesItself() {
			return d.options.Watchdog.Tell(address.name(), nil)
		}
		note, err := json.Marshal(crashNote{Address: address, Ledger: ledger, Session: session})
		if err != nil {
			return err
		}
		return d.options.Watchdog.Tell(address.name(), note)
	}
}

// Undo is the watchdog's work: it lets go of what a note says is held.
func Undo(note []byte) error { return undo(note, true) }

func undo(data []byte, inWatchdog bool) error {
	var note crashNote
	if err := json.Unmarshal(data, &note); err != nil {
		return err
	}
	if inWatchdog && note.Session != nil {
		note.Session.Enter()
	}
	display, err := note.Address.open(inWatchdog)
	if err != nil {
		return err
	}
	defer display.Close()
	if guarded, asks := display.(desktop.Guarded); asks && len(note.Ledger.Keys)+len(note.Ledger.Buttons) > 0 {
		// Long enough for a permission that is remembered. A dialog is closed again.
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		err = guarded.Admit(ctx)
	}
	return errors.Join(err, seat.Undo(display, note.Ledger))
}

// Close disconnects from the person's desktop for good.
func (d *System) Close() {
	close(d.closing)
	if person := d.person.Load(); person != nil {
		person.Desktop().Close()
	}
}
