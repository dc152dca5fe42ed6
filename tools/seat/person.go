package seat

import (
	"sync"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

// IdleWait is how long the person must have been still, with nothing held,
// before reins goes on. It is also how long JustPressed stays true.
const IdleWait = 1500 * time.Millisecond

// person holds the gate while somebody uses the keyboard or the mouse.
type person struct {
	gate *control.Gate

	mu         sync.Mutex
	held       map[heldInput]bool
	lastActive time.Time
	open       func() // non-nil while the gate is held for the person
	// lastOwnPress is zero once the person has pressed something since.
	lastOwnPress time.Time
}

type heldInput struct {
	device int
	code   uint32
	button bool
}

// saw reports whether the activity is a press by the person.
func (p *person) saw(activity desktop.Activity) bool {
	press := activity.Kind == desktop.KeyDown || activity.Kind == desktop.ButtonDown
	p.mu.Lock()
	defer p.mu.Unlock()
	if activity.Own {
		return false
	}
	input := heldInput{activity.Device, activity.Code, activity.Kind == desktop.ButtonDown || activity.Kind == desktop.ButtonUp}
	switch {
	case press:
		if p.held == nil {
			p.held = map[heldInput]bool{}
		}
		p.held[input], p.lastOwnPress = true, time.Time{}
	case activity.Kind != desktop.Motion:
		delete(p.held, input)
	}
	p.lastActive = time.Now()
	if p.open == nil {
		p.open = p.gate.Hold()
		time.AfterFunc(IdleWait, p.openIfIdle)
	}
	return press
}

func (p *person) openIfIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch left := IdleWait - time.Since(p.lastActive); {
	case left > 0:
		time.AfterFunc(left, p.openIfIdle)
	case len(p.held) > 0:
		time.AfterFunc(IdleWait, p.openIfIdle)
	default:
		p.open()
		p.open = nil
	}
}

func (p *person) active() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open != nil
}

// noteOwnInput is called before each of reins's presses and releases: an
// application may act on either, and sooner than the watcher hears of it.
func (p *person) noteOwnInput() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastOwnPress = time.Now()
}

// JustPressed reports whether a click or a key that arrives now could be
// reins's own, in which case it must not count as the person's consent.
func (s *Seat) JustPressed() bool {
	s.person.mu.Lock()
	defer s.person.mu.Unlock()
	return time.Since(s.person.lastOwnPress) < IdleWait
}
