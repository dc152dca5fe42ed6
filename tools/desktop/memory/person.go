package memory

import (
	"image"
	"slices"

	"reins/tools/desktop"
)

// Person is somebody at the desktop's own keyboard and mouse. A freeze does not hold them up.
type Person struct{ desk *Desktop }

// Person returns the person at the desktop.
func (d *Desktop) Person() Person { return Person{desk: d} }

func (p Person) send(apply func() (notify func())) {
	var notify func()
	p.desk.locked(func() { notify = apply() })
	notify()
}

// Move puts the pointer at a point.
func (p Person) Move(to image.Point) {
	p.send(func() func() { return p.desk.move(personDevice, to) })
}

// Click clicks the left button at a point.
func (p Person) Click(at image.Point) {
	p.Move(at)
	p.send(func() func() { return p.desk.button(personDevice, desktop.Left, true) })
	p.send(func() func() { return p.desk.button(personDevice, desktop.Left, false) })
}

// Hold presses keys in order, and keeps them down until release is called. They must be ASCII or function keys.
func (p Person) Hold(keys ...desktop.Key) (release func()) {
	for _, key := range keys {
		p.send(func() func() { return p.desk.key(personDevice, uint32(key), true) })
	}
	return func() {
		for _, key := range slices.Backward(keys) {
			p.send(func() func() { return p.desk.key(personDevice, uint32(key), false) })
		}
	}
}

// Press presses and releases a chord.
func (p Person) Press(chord ...desktop.Key) { p.Hold(chord...)() }

// LockScreen tells the watchers that the screen has been locked, and unlock that it no longer is.
func (p Person) LockScreen() (unlock func()) {
	report := func(kind desktop.ActivityKind) {
		p.send(func() func() { return p.desk.deliver(nil, personDevice, 0, Event{Kind: kind}) })
	}
	report(desktop.Locked)
	return func() { report(desktop.Unlocked) }
}
