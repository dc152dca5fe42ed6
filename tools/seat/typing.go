package seat

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"
	"time"
	"unicode/utf16"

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
	// halfSent says that the next character takes two keys, of which the first has been sent.
	halfSent     bool
	proofreading proofreading
	// tracker is nil unless the attempt under way has suspended the reports of the focus.
	tracker *focusTracker
}

// Type types text into the window that has the focus, and into no other.
func (s *Session) Type(ctx context.Context, text []rune, delay time.Duration) error {
	return (&typist{session: s, text: text, delay: delay, maxBacklog: intake.Clear}).run(ctx)
}

// TypeChecked is Type with a proofreader.
func (s *Session) TypeChecked(ctx context.Context, text []rune, delay time.Duration, reader Proofreader) error {
	t := &typist{session: s, text: text, delay: delay, maxBacklog: intake.Clear, proofreading: proofreading{reader: reader}}
	if err := t.run(ctx); err != nil {
		return err
	}
	// This comes after the action, which an interruption at its very end would let pass unchecked.
	err := t.proofreading.finish(ctx, text)
	if err != nil {
		s.update(func() { s.sent = t.delivery })
	}
	return err
}

func (t *typist) delivery() Delivery { return delivered(t.sent.Load(), len(t.text), "characters") }

func (t *typist) run(ctx context.Context) error {
	return t.session.perform(ctx, action{
		kind:       kindOfText(t.text),
		findTarget: t.findTarget,
		send: func(pass *control.Pass, target *actionTarget) error {
			err := t.send(pass, target)
			if t.tracker != nil {
				t.tracker.end(ctx)
				t.tracker = nil
			}
			return err
		},
		sent: t.delivery,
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

// noKey is the keysym that means nothing.
const noKey desktop.Key = 0xffffff

// keysFor returns the one or two keys that type a character.
func keysFor(r rune, quirks intake.Quirks) []desktop.Key {
	switch {
	case isLong(r) && quirks.ShortCharacters:
		high, low := utf16.EncodeRune(r)
		return []desktop.Key{desktop.KeyFor(high), desktop.KeyFor(low)}
	case isLong(r) && quirks.BuffersText:
		return []desktop.Key{noKey, desktop.KeyFor(r)} // any key that is no character empties the buffer
	}
	return []desktop.Key{desktop.KeyFor(r)}
}

func isLong(r rune) bool { return utf16.RuneLen(r) == 2 }

func (t *typist) upcoming(quirks intake.Quirks) iter.Seq[desktop.Key] {
	return func(yield func(desktop.Key) bool) {
		for _, r := range t.text[t.sent.Load():] {
			for _, key := range keysFor(r, quirks) {
				if !yield(key) {
					return
				}
			}
		}
	}
}

func (t *typist) send(pass *control.Pass, target *actionTarget) error {
	keys := t.session.keyboard(pass, target.focus)
	keys.pacer.maxBacklog = t.maxBacklog
	err := inOrder(t.session.checkFocusedApp, func() error { return keys.borrow(false) })
	if err == nil && len(t.text)-int(t.sent.Load()) >= longText && t.delay == 0 {
		t.tracker, err = t.session.trackFocus(keys)
	}
	if err == nil {
		err = pass.Send(func() error { return keys.keymap.Shield(target.focus) })
	}
	quirks := keys.pacer.quirks()
	for err == nil && !t.done() {
		err = t.typeNext(keys, quirks)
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

// typeNext sends the next key, and waits out the delay after a whole character.
func (t *typist) typeNext(keys *keyboard, quirks intake.Quirks) error {
	at := t.sent.Load()
	// Only the first line break can confirm a dialog: one that takes more has a field of several lines.
	if at > 0 && t.text[at] == '\n' && slices.Index(t.text, '\n') == int(at) {
		if err := t.session.awaitValidation(keys.pass, keys.window, nil); err != nil {
			return err
		}
	}
	if err := t.proofreading.before(keys, t.text, int(at)); err != nil {
		return err
	}
	if t.tracker != nil && at > 0 && endsLine(t.text[at-1]) {
		if err := keys.pacer.catchUpIfBehind(); err != nil {
			return err
		}
		t.tracker.update(keys.pass)
	}
	left := keysFor(t.text[at], quirks)
	if t.halfSent {
		left = left[len(left)-1:]
		// An input method hands a character back sooner than a key that it has no use for.
		if err := keys.pacer.catchUp(0); err != nil {
			return err
		}
	}
	stroke, err := keys.stroke(left[0], t.upcoming(quirks))
	if err != nil {
		return err
	}
	wasHalfSent, pressed := t.halfSent, false
	count := func() {
		pressed, t.halfSent = true, len(left) > 1
		if !t.halfSent {
			t.sent.Add(1)
		}
	}
	err = inOrder(
		func() error { return keys.keepApart(left[0]) },
		func() error { return keys.pacer.beforePress(isEnter(left[0])) },
		keys.checkFocus,
		func() error { return keys.down(stroke, count) },
	)
	if !pressed {
		return err
	}
	if err == nil {
		err = keys.release()
	}
	// Ask even after an interruption, or the count could be off by one.
	if shielded, err := keys.wasShielded(stroke.Code); err != nil {
		return err
	} else if shielded {
		t.sent.Store(at)
		t.halfSent = wasHalfSent
		return control.Sleep(keys.pass, interruptionLag)
	}
	control.ResetClocks(keys.pass)
	if err != nil || t.delay == 0 || t.done() || t.halfSent {
		return err
	}
	control.ExtendClocks(keys.pass, t.delay)
	return control.Sleep(keys.pass, t.delay)
}

func isEnter(key desktop.Key) bool { return key == desktop.Return || key == desktop.KeypadEnter }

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
		kind:       kindOfChord(chord),
		findTarget: s.keyTarget,
		resumable:  func() bool { return !holding },
		sent:       func() Delivery { return pressesSent(pressed.Load(), repeat) },
		send: func(pass *control.Pass, target *actionTarget) error {
			keys := s.keyboard(pass, target.focus)
			keys.pacer.maxBacklog = maxBacklog
			last := chord[len(chord)-1]
			keepApart := func() error { return keys.keepApart(last) }
			pace := func() error { return keys.pacer.beforePress(isEnter(last)) }
			err := keys.pacer.awaitRelay() // otherwise a shortcut could overtake the last action's key
			for err == nil && int(pressed.Load()) < repeat {
				err = inOrder(keepApart, pace, s.desk.Sync, s.checkFocusedApp, func() error { return keys.hold(chord, func() { pressed.Add(1) }) })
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
