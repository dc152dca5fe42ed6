package seat

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// keyboard presses keys for one attempt at an action, and may change the keymap to do so.
// If the attempt fails, the gate releases the keys and restores the keymap.
type keyboard struct {
	session *Session
	pass    *control.Pass
	window  desktop.WindowID
	keymap  desktop.Keymap // nil until the first key
	pacer   pacer
	held    []uint32
	recent  []uint32    // the codes that may have been pressed in the server's current millisecond
	last    desktop.Key // the one that was pressed last
	bound   bool        // spare key codes are in use
	// focusedAt is when wasShielded found the focus in the window; zero if it did not.
	focusedAt time.Time
}

func (s *Session) keyboard(pass *control.Pass, window desktop.WindowID) *keyboard {
	return &keyboard{session: s, pass: pass, window: window, pacer: pacer{session: s, pass: pass, window: window, maxBacklog: intake.Running}}
}

// borrow reads the keymap and turns off CapsLock and the like, unless keepLocks is set.
func (k *keyboard) borrow(keepLocks bool) error {
	if k.keymap != nil {
		return nil
	}
	// Read it through the gate, so that an earlier attempt's changes have been undone.
	err := k.pass.Send(func() (err error) {
		k.keymap, err = k.session.desk.Keymap()
		return err
	})
	if err != nil || keepLocks {
		return err
	}
	return k.pass.Press(func(l *control.Ledger) { l.Keyboard = k.keymap.Saved() }, k.keymap.Neutralize)
}

// stroke says how to press key, and binds the upcoming keys too if it must remap.
func (k *keyboard) stroke(key desktop.Key, upcoming iter.Seq[desktop.Key]) (desktop.Stroke, error) {
	if stroke, ok := k.keymap.Stroke(key); ok {
		return stroke, nil
	}
	if key.Modifier() != 0 {
		return desktop.Stroke{}, errors.New("the keyboard layout lacks that modifier key")
	}
	if k.bound {
		if err := k.pacer.catchUp(remapPause); err != nil {
			return desktop.Stroke{}, err
		}
	}
	k.bound = true
	err := k.pass.Press(
		func(l *control.Ledger) { l.Keyboard, l.Reader = k.keymap.Saved(), uint64(k.window) },
		func() error { return k.keymap.Bind(upcoming) })
	if err == nil {
		err = k.pacer.awaitRemap()
	}
	stroke, ok := k.keymap.Stroke(key)
	if err == nil && !ok {
		err = errors.New("the keyboard layout lacks that key")
	}
	return stroke, err
}

// wasShielded reports whether the last press of code was kept back. The round trip for that also tells where the focus is.
func (k *keyboard) wasShielded(code uint32) (bool, error) {
	focus, err := k.session.desk.Focused()
	if err != nil {
		return false, err
	}
	k.focusedAt = time.Time{}
	if focus == k.window {
		k.focusedAt = time.Now()
	}
	return k.keymap.Shielded(code)
}

// checkFocus fails if keys would no longer go to the window.
func (k *keyboard) checkFocus() error {
	const roundTrip = 50 * time.Microsecond // a new answer would be as old by the time it came
	if time.Since(k.focusedAt) < roundTrip {
		return nil
	}
	focus, err := k.session.desk.Focused()
	if err != nil || focus == k.window {
		return err
	}
	// If the person took it, this is an interruption and not a failure.
	if err := control.Sleep(k.pass, interruptionLag); err != nil {
		return err
	}
	if other, err := k.session.desk.Describe(focus); err == nil {
		return fmt.Errorf("the window %q took the focus", other.Title)
	}
	return errFocusLost
}

// pace must come before a press that is not a key, such as a notch of the wheel.
func (k *keyboard) pace() error { return k.pacer.beforePress(false) }

// hold presses a chord's keys in order. sent, if not nil, is called as the last goes down.
func (k *keyboard) hold(chord []desktop.Key, sent func()) error {
	if len(chord) == 0 {
		return nil
	}
	if err := k.borrow(slices.Contains(chord, desktop.CapsLock)); err != nil {
		return err
	}
	if len(chord) > 1 && !slices.ContainsFunc(chord[:len(chord)-1], func(key desktop.Key) bool { return key.Modifier() == 0 }) {
		k.keymap.ForShortcut(chord[len(chord)-1])
	}
	// Find all strokes first, as a remap must not come between the presses.
	// Then find them again, as a remap for a later key may have moved an earlier one.
	strokes := make([]desktop.Stroke, len(chord))
	for i, key := range slices.Concat(chord, chord) {
		var err error
		strokes[i%len(chord)], err = k.stroke(key, slices.Values(chord))
		if err != nil {
			return err
		}
	}
	for _, stroke := range strokes[:len(strokes)-1] {
		if err := k.down(stroke, nil); err != nil {
			return err
		}
	}
	return k.down(strokes[len(strokes)-1], sent)
}

func (k *keyboard) down(stroke desktop.Stroke, sent func()) error {
	if err := k.spaceOut(stroke.Code); err != nil {
		return err
	}
	for _, code := range []uint32{stroke.Shift, stroke.Code} {
		if code == 0 || slices.Contains(k.held, code) {
			continue
		}
		err := k.pass.Press(func(l *control.Ledger) { l.KeyDown(code) }, func() error {
			k.session.seat.person.noteOwnInput()
			if code == stroke.Code && sent != nil {
				sent()
			}
			return k.session.desk.Key(code, true)
		})
		if err != nil {
			return err
		}
		k.held = append(k.held, code)
	}
	return nil
}

// keepApart lets LibreOffice handle a key such as Tab before it gets another. It puts such a command off, and text that waits behind it overtakes it.
func (k *keyboard) keepApart(key desktop.Key) error {
	afterCommand := k.last != 0 && k.last != noKey && !k.last.IsCharacter()
	k.last = key
	if !afterCommand || !k.pacer.quirks().BuffersText {
		return nil
	}
	return k.pacer.catchUp(0)
}

// spaceOut gives a key's next press a later time stamp than its last, where the application needs that.
func (k *keyboard) spaceOut(code uint32) (err error) {
	if !k.pacer.attached || !k.pacer.quirks().MergesRepeats {
		return nil
	}
	if slices.Contains(k.recent, code) {
		k.recent, err = nil, control.Sleep(k.pass, 2*time.Millisecond)
	}
	k.recent = append(k.recent, code)
	return err
}

// release lets go of the held keys, the last pressed first.
func (k *keyboard) release() error {
	for _, code := range slices.Backward(k.held) {
		err := k.pass.Release(func(l *control.Ledger) { l.KeyUp(code) }, func() error {
			k.session.seat.person.noteOwnInput()
			return k.session.desk.Key(code, false)
		})
		if err != nil {
			return err
		}
	}
	k.held = k.held[:0]
	return nil
}

// finish releases the keys and restores the keymap.
func (k *keyboard) finish() error {
	err := k.release()
	if err == nil && k.bound {
		err = k.pacer.catchUp(remapPause)
	}
	changed := false
	if err == nil {
		err = k.pass.Read(func(l *control.Ledger) { changed = l.Keyboard != nil })
	}
	if err != nil || !changed {
		return err
	}
	return k.pass.Release(
		func(l *control.Ledger) { l.Keyboard, l.Reader = nil, 0 },
		func() error { return k.session.desk.RestoreKeyboard(k.keymap.Saved()) })
}
