// Package seat sends a run's input to a desktop, and observes the result. A Seat
// is one desktop with its gate, and a Session is one run's use of it. Every action
// passes the gate, shows the ring before a button press, yields to the person,
// and after an interruption checks that it still goes where it was meant to.
package seat

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// Seat is one desktop with its gate.
type Seat struct {
	// RelayOf returns a function that waits for keys which a process has read but not yet
	// handled, or nil if the process holds none back. It is optional, and must be set before the first run.
	RelayOf func(ctx context.Context, pid int) func(context.Context)
	// Reports is optional too.
	Reports *FocusReports
	// Access reads the windows of a private desktop, for a recording there.
	Access desktop.Accessibility

	desk      desktop.Desktop
	gate      *control.Gate
	person    person
	controls  focusedControls
	queue     inputQueue
	activity  intake.Activity
	lastClick atomic.Pointer[click] // nil before the first

	mu      sync.Mutex
	session *Session          // nil while no run holds the desktop
	locks   map[string]func() // opens the gate again, for each source that reports a lock
}

// New returns the seat at a desktop. witness passes each change of the ledger on to the watchdog.
func New(name string, desk desktop.Desktop, witness func(control.Ledger) error) *Seat {
	s := &Seat{desk: desk, activity: intake.NewActivity(), locks: map[string]func(){}, gate: control.NewGate(name, releaser{desk: desk, witness: witness})}
	s.person.gate = s.gate
	return s
}

// Desktop returns the desktop, for reading only. Input must go through a Session.
func (s *Seat) Desktop() desktop.Desktop { return s.desk }

// Gate returns the desktop's gate.
func (s *Seat) Gate() *control.Gate { return s.gate }

// Options say how a run uses a seat.
type Options struct {
	RingDelay time.Duration
	// Held is told why an action waits for the person, and "" when it goes on.
	Held func(why string)
	// Notice, if not nil, is told of a wait that has run out.
	Notice func(what string)
	// Pause pauses the run.
	Pause func(why string)
}

// Open gives the seat to a run that holds the desktop's lease. The caller must call Leave.
func (s *Seat) Open(options Options) *Session {
	session := newSession(s, options)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session = session
	return session
}

// Leave ends the session.
func (s *Session) Leave() {
	s.seat.mu.Lock()
	defer s.seat.mu.Unlock()
	if s.seat.session == s {
		s.seat.session = nil
	}
}

// Saw handles an event from the desktop's watcher.
func (s *Seat) Saw(activity desktop.Activity) {
	switch {
	case activity.Echo, activity.Kind == desktop.ChordPressed:
		return
	case activity.Kind == desktop.Locked || activity.Kind == desktop.Unlocked:
		s.SetLocked("window", activity.Kind == desktop.Locked)
		return
	case activity.Kind == desktop.Blanked:
		s.pause("the screen saver came on")
		return
	}
	pressed := s.person.saw(activity)
	if session := s.current(); pressed && session != nil {
		session.personPressed(activity)
	}
}

func (s *Seat) current() *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

// SetLocked records whether a source reports the screen as locked. A lock pauses the
// run, and keeps the gate shut: keys would go to the password prompt.
func (s *Seat) SetLocked(source string, locked bool) {
	s.mu.Lock()
	open, was := s.locks[source]
	if locked && !was {
		s.locks[source] = s.gate.Hold()
	} else if was && !locked {
		open()
		delete(s.locks, source)
	}
	s.mu.Unlock()
	if locked && !was {
		s.pause("the screen was locked")
	}
}

func (s *Seat) pause(why string) {
	if session := s.current(); session != nil {
		go session.options.Pause(why) // the watcher must stay free to see a stop chord
	}
}

// Locked reports whether any source says that the screen is locked.
func (s *Seat) Locked() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.locks) > 0
}

// waitReason says why the gate waits for the person, or "".
func (s *Seat) waitReason() string {
	switch {
	case s.Locked():
		return "waiting for the screen to be unlocked"
	case s.person.active():
		return "waiting for you to let go of the mouse and the keyboard"
	}
	return ""
}
