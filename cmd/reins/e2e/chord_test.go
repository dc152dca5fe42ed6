package e2e

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// stopsWaiting shows that press stops a run that is under way.
func stopsWaiting(t *testing.T, d desk, press func()) {
	t.Helper()
	id := d.Unallowed(longWait)
	d.Await(id, store.StepStarted)
	press()
	d.Ended(id, userStop)
}

func TestChordUnderEveryLockAndWithEitherHand(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	display := d.screen.Open()
	seen := map[byte]bool{}
	// A Gray code: each tap reaches a new one of the eight states.
	for _, lock := range []byte{rig.CapsLock, rig.NumLock, rig.CapsLock, rig.ScrollLock, rig.CapsLock, rig.NumLock, rig.CapsLock, rig.ScrollLock} {
		d.person.Tap(lock)
		locks, err := display.Locks()
		rig.Must(t, err)
		seen[locks.Modifiers] = true
		for _, chord := range [][]byte{
			{rig.Ctrl, rig.Alt, rig.Esc}, {rig.RightCtrl, rig.RightAlt, rig.Esc}, {rig.RightAlt, rig.Ctrl, rig.Esc},
			{rig.Ctrl, rig.Alt, rig.Shift, rig.Backspace}, {rig.RightShift, rig.RightCtrl, rig.RightAlt, rig.Backspace},
		} {
			stopsWaiting(t, d, func() { d.person.Tap(chord...) })
		}
	}
	rig.Equal(t, "states of CapsLock and NumLock", len(seen), 4)
	d.window.Flush()
	if slices.ContainsFunc(d.window.Got(xproto.KeyPress), func(e rig.Received) bool { return e.Code == rig.Esc || e.Code == rig.Backspace }) {
		t.Error("the focused window saw a chord")
	}
}

func TestNearMissesStopNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Unallowed(longWait)
	for _, keys := range [][]byte{{rig.Esc}, {rig.Ctrl, rig.Esc}, {rig.Ctrl, rig.Alt}, {rig.Esc}, {rig.Ctrl, rig.Shift, rig.Backspace}} {
		d.person.Tap(keys...)
	}
	// The watcher has seen those once it has seen this.
	d.person.Tap(rig.Ctrl, rig.Alt, rig.Shift, rig.Backspace)
	rig.Equal(t, "what stopped it", d.Ended(id, userStop).Detail, "stopped by Ctrl+Alt+Shift+Backspace")
}

func TestChordWithAMenuOpen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.screen.RecorderWith(rig.RecorderOptions{Bounds: image.Rect(200, 200, 400, 400), Popup: true})
	stopsWaiting(t, d, d.person.Chord)
}

func TestChordWithTheKeyboardFrozen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	x := d.screen.Conn.Conn
	_, err := xproto.GrabKeyboard(x, false, d.window.Window, 0, xproto.GrabModeAsync, xproto.GrabModeSync).Reply()
	rig.Must(t, err)
	stopsWaiting(t, d, d.person.Chord)

	// The thaw reports that chord again, which must not hit a later run.
	later := d.Unallowed(longWait)
	rig.Must(t, xproto.UngrabKeyboardChecked(x, 0).Check())
	d.person.Tap(rig.Ctrl, rig.Alt, rig.Shift, rig.Backspace)
	rig.Contains(t, d.Ended(later, userStop).Detail, "Backspace")
}

func TestChordThatAnotherClientOwns(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	rig.Must(t, xproto.GrabKeyChecked(d.screen.Conn.Conn, false, d.screen.Conn.Screen.Root,
		xproto.ModMaskControl|xproto.ModMask1, rig.Esc, xproto.GrabModeAsync, xproto.GrabModeAsync).Check())
	d.Serve()
	status, err := d.Client.Status(t.Context())
	rig.Must(t, err)
	rig.Equal(t, "the chord shown", status.Hotkey, "Ctrl+Alt+Shift+Backspace")
	rig.Equal(t, "the first is owned", status.Chords[0].Owned, true)
	stopsWaiting(t, d, d.person.Chord)
}

func TestChordWithAltGr(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.screen.Run("setxkbmap", "de")
	stopsWaiting(t, d, func() { d.person.Tap(rig.Ctrl, rig.RightAlt, rig.Esc) })
}

// A VNC server and xdotool send through the same device as reins does.
func TestSyntheticChordWhileReinsHoldsItsKeys(t *testing.T) {
	for i, step := range []string{
		"key: {keys: ctrl, hold_ms: 600000}", "key: {keys: alt+shift, hold_ms: 600000}", "key: {keys: ctrl+a, repeat: 100000}", rig.Type(prose(100_000)),
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			id := d.Script(step)
			d.awaitTyped(t, 1)
			d.screen.Run("xdotool", "key", "ctrl+alt+Escape")
			d.Ended(id, userStop)
			d.awaitNothingHeld(t)
			d.window.Forget()
			d.Complete(rig.Type("next"))
			rig.Equal(t, "text", d.window.Text(), "next")
		})
	}
}

func TestConfiguredChords(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "hotkeys: [shift+ctrl+A]")
	d.Serve()
	stopsWaiting(t, d, func() { d.person.Tap(rig.Ctrl, rig.Shift, rig.KeyA) })
}

func TestInputIsRefusedWithNoChordArmed(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "hotkeys: [ctrl+世]")
	d.Serve()
	run := d.CLI("run", "--allow", "input", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(clickSpot)))
	rig.Equal(t, "exit code", run.Code(), 1)
	rig.Contains(t, run.Err.String(), "no stop chord is armed", "config.yaml", "--desktop private")
	d.Complete("screenshot:")
}

// The first key interrupts the hold long before the last one completes the chord.
func TestSlowChordIsAStopAndNotAFailure(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script("key: {keys: a, hold_ms: 600000}")
	d.awaitTyped(t, 1)
	d.person.Down(rig.Ctrl)
	d.Await(id, store.RunHeld)
	d.person.Tap(rig.Alt, rig.Esc)
	d.person.Up(rig.Ctrl)
	d.Ended(id, userStop)
}
