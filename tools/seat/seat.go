// Package seat is the place from which every run works a desktop. It holds
// what all senders of input share: the gate, the ring, yielding to the person,
// and making sure that an action still goes where it was meant to.
package seat

import (
	"sync"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

// Seat is one desktop with its gate.
type Seat struct {
	desk   desktop.Desktop
	gate   *control.Gate
	person person

	mu      sync.Mutex
	session *Session // nil while no run holds the desktop
}

// New returns the seat at a desktop. witness tells the watchdog of each ledger.
func New(name string, desk desktop.Desktop, witness func(control.Ledger) error) *Seat {
	s := &Seat{desk: desk, gate: control.NewGate(name, hands{desk: desk, witness: witness})}
	s.person.gate = s.gate
	return s
}

// Desktop returns the desktop, to look at. Input must go through a Session.
func (s *Seat) Desktop() desktop.Desktop { return s.desk }

// Gate returns the desktop's gate.
func (s *Seat) Gate() *control.Gate { return s.gate }

// Options say how a run uses a seat.
type Options struct {
	RingDelay time.Duration
	// Held is told when an action begins and ceases to wait for the person.
	Held func(held bool)
	// Intruded is told of the person's click or key in the middle of an action.
	Intruded func()
}

// Sit gives the seat to a run that holds the desktop's lease. The caller must call Leave.
func (s *Seat) Sit(options Options) *Session {
	session := &Session{seat: s, desk: s.desk, options: options}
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

// Saw takes in what the desktop's watcher reports.
func (s *Seat) Saw(activity desktop.Activity) {
	if activity.Echo {
		return
	}
	pressed := s.person.saw(activity)
	s.mu.Lock()
	session := s.session
	s.mu.Unlock()
	if pressed && session != nil {
		session.personPressed(activity)
	}
}
