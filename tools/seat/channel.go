package seat

import (
	"context"
	"image"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

// Channel sends one step's input over an application's own protocol, such as a browser's, and not through
// the desktop's devices. Such input passes the gate, yields to the person and shows the ring like any other.
type Channel struct {
	session *Session
	sent    atomic.Int64
}

// OpenChannel returns a channel for one step. If that step fails, the caller must call Failed.
func (s *Session) OpenChannel() *Channel { return &Channel{session: s} }

// Failed has Session.Sent tell of all that the step has sent.
func (c *Channel) Failed() { c.session.update(func() { c.session.sent = c.delivery }) }

// Handled says that the application has itself reported that it is done with the step, so that the next need not watch its processes.
func (c *Channel) Handled() {
	done := c.session.newSettling(passive)
	done.reached[handled] = time.Now()
	c.session.noteAction(done)
}

func (c *Channel) delivery() Delivery { return Delivery{Count: int(c.sent.Load())} }

// Do waits for the gate, and calls send. After an interruption it calls send again, unless that had activated something.
func (c *Channel) Do(ctx context.Context, send func(*Turn) error) error {
	activated := false
	return c.session.perform(ctx, action{
		sent:      c.delivery,
		resumable: func() bool { return !activated },
		send: func(pass *control.Pass, _ *actionTarget) error {
			return send(&Turn{Context: pass, pass: pass, channel: c, activated: &activated})
		},
	})
}

// Turn is one attempt to send. It is a context, which a stop, a pause or the person's hand ends.
type Turn struct {
	context.Context
	pass      *control.Pass
	channel   *Channel
	activated *bool
}

// Prepare writes input that only gets ready for other input, such as a motion. write must not wait for an answer.
func (t *Turn) Prepare(write func()) error {
	return t.pass.Send(func() error { write(); return nil })
}

// Change writes input that may be sent twice, such as a field's whole text.
func (t *Turn) Change(write func()) error {
	return t.Prepare(func() {
		t.channel.session.seat.person.noteOwnInput()
		t.channel.sent.Add(1)
		write()
	})
}

// Activate writes input that must not be sent twice, such as a press.
func (t *Turn) Activate(write func()) error {
	return t.Change(func() {
		*t.activated = true
		write()
	})
}

// Uncover raises a window if another covers it at a point.
func (t *Turn) Uncover(window desktop.Window, at image.Point) error {
	return t.channel.session.restoreWindow(t.pass, &actionTarget{point: &at, window: window})
}

// Point puts the pointer at a point at once. A glide would cross other things, and close a menu that hovering has opened.
func (t *Turn) Point(at image.Point) error { return t.channel.session.move(t.pass, at) }

// Ring shows the ring at a point for its whole delay, then calls activate, and hides the ring.
func (t *Turn) Ring(at image.Point, activate func() error) error {
	s := t.channel.session
	err := inOrder(func() error { return t.Point(at) }, func() error { return s.showRing(t.pass, at, time.Time{}) }, activate)
	if err != nil {
		return err // the gate hides it
	}
	return ignoreInterruption(s.hideRing(t.pass))
}
