package seat

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// typist types one text, over as many attempts as interruptions make it take.
type typist struct {
	session *Session
	text    []rune
	delay   time.Duration
	// maxBacklog is how far behind a terminal may be when a character is sent.
	maxBacklog intake.Backlog
	sent       atomic.Int64
}

// Type types text into the window that has the focus, and into no other.
func (s *Session) Type(ctx context.Context, text []rune, delay time.Duration) error {
	return (&typist{session: s, text: text, delay: delay, maxBacklog: intake.Clear}).run(ctx)
}

func (t *typist) run(ctx context.Context) error {
	return t.session.perform(ctx, action{
		findTarget: t.findTarget,
		send:       t.send,
		sent:       func() Delivery { return delivered(t.sent.Load(), len(t.text), "characters") },
	})
}

func (t *typist) findTarget(ctx context.Context) (*actionTarget, error) {
	// A window that has just opened or closed may not have passed the focus on yet.
	if _, err := poll(ctx, focusWait, func() (bool, error) {
		focus, err := t.session.desk.Focused()
		return focus != desktop.NoWindow, err
	}); err != nil {
		return nil, err
	}
	target, err := t.session.keyTarget(ctx)
	if err == nil && target.focus == desktop.NoWindow {
		err = errors.New("no window has the keyboard focus: click one, or use focus")
	}
	return target, err
}

func (t *typist) done() bool { return int(t.sent.Load()) == len(t.text) }

func (t *typist) upcoming() iter.Seq[desktop.Key] {
	return func(yield func(desktop.Key) bool) {
		for _, r := range t.text[t.sent.Load():] {
			if !yield(desktop.KeyFor(r)) {
				return
			}
		}
	}
}

func (t *typist) send(pass *control.Pass, target *actionTarget) error {
	keys := t.session.keyboard(pass, target.focus)
	keys.pacer.maxBacklog = t.maxBacklog
	err := inOrder(t.session.checkFocusedApp, func() error { return keys.borrow(false) })
	if err == nil {
		err = pass.Send(func() error { return keys.keymap.Shield(target.focus) })
	}
	for err == nil && !t.done() {
		err = t.typeNext(keys)
	}
	if err == nil && !keys.bound {
		err = keys.pacer.catchUp(0)
	}
	if err == nil {
		err = keys.finish()
	}
	if t.done() {
		return ignoreInterruption(err)
	}
	return err
}

func (t *typist) typeNext(keys *keyboard) error {
	before := t.sent.Load()
	key := desktop.KeyFor(t.text[before])
	stroke, err := keys.stroke(key, t.upcoming())
	if err != nil {
		return err
	}
	err = inOrder(
		func() error { return keys.pacer.beforePress(isEnter(key)) },
		func() error { return t.checkFocus(keys) },
		func() error { return keys.down(stroke, func() { t.sent.Add(1) }) },
	)
	if t.sent.Load() == before {
		return err
	}
	if err == nil {
		err = keys.release()
	}
	// Ask even after an interruption, or the count could be off by one.
	if shielded, err := keys.keymap.Shielded(stroke.Code); err != nil {
		return err
	} else if shielded {
		t.sent.Add(-1)
		return control.Sleep(keys.pass, interruptionLag)
	}
	control.ResetClocks(keys.pass)
	if err != nil || t.delay == 0 || t.done() {
		return err
	}
	control.ExtendClocks(keys.pass, t.delay)
	return control.Sleep(keys.pass, t.delay)
}

func isEnter(key desktop.Key) bool { return key == desktop.Return || key == desktop.KeypadEnter }

func (t *typist) checkFocus(keys *keyboard) error {
	focus, err := t.session.desk.Focused()
	if err != nil || focus == keys.window {
		return err
	}
	// If the person took it, this is an interruption and not a failure.
	if err := control.Sleep(keys.pass, interruptionLag); err != nil {
		return err
	}
	if other, err := t.session.desk.Describe(focus); err == nil {
		return fmt.Errorf("the window %q took the focus", other.Title)
	}
	return errors.New("the window lost the focus")
}

// Key presses a chord repeat times, and holds it each time for hold.
func (s *Session) Key(ctx context.Context, chord []desktop.Key, hold time.Duration, repeat int) error {
	maxBacklog := intake.Running
	switch {
	case len(chord) > 1 && repeat == 1:
		maxBacklog = intake.Unread // a shortcut such as Ctrl+C is the way out of a command that does not read
	case isEnter(chord[len(chord)-1]):
		maxBacklog = intake.Clear
	}
	return s.pressChord(ctx, chord, hold, repeat, maxBacklog)
}

func (s *Session) pressChord(ctx context.Context, chord []desktop.Key, hold time.Duration, repeat int, maxBacklog intake.Backlog) error {
	var pressed atomic.Int64
	holding := false
	return s.perform(ctx, action{
		findTarget: s.keyTarget,
		resumable:  func() bool { return !holding },
		sent:       func() Delivery { return pressesSent(pressed.Load(), repeat) },
		send: func(pass *control.Pass, target *actionTarget) error {
			keys := s.keyboard(pass, target.focus)
			keys.pacer.maxBacklog = maxBacklog
			pace := func() error { return keys.pacer.beforePress(isEnter(chord[len(chord)-1])) }
			err := keys.pacer.awaitRelay() // otherwise a shortcut could overtake the last action's key
			for err == nil && int(pressed.Load()) < repeat {
				err = inOrder(pace, s.desk.Sync, s.checkFocusedApp, func() error { return keys.hold(chord, func() { pressed.Add(1) }) })
				if err == nil && hold > 0 {
					control.ExtendClocks(pass, hold)
					err = control.Sleep(pass, hold)
					holding = err != nil
				}
				if err == nil {
					err = keys.release()
					control.ResetClocks(pass)
				}
			}
			if err == nil {
				err = keys.finish()
			}
			if int(pressed.Load()) == repeat && !holding {
				return ignoreInterruption(err)
			}
			return err
		},
	})
}
