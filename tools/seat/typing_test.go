package seat_test

import (
	"strings"
	"testing"
	"time"

	"reins/tools/desktop"
	"reins/tools/seat"
)

// text has capitals, and more characters beyond the layout than there are spare key codes.
const text = "Grüße, 世界!\tСъешь же ещё этих мягких булок 👋\n"

func firstOfText(count int) string { return string([]rune(text)[:count]) }

func TestTextArrivesWhole(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		must(t, f.write(text))
		equal(t, "text", f.notes.Text(), text)
		f.checkNothingHeld()
	})
}

func TestAStopInTextCountsWhatWasTyped(t *testing.T) {
	for count := 1; count < len([]rune(text)); count++ {
		withSeat(t, func(t *testing.T, f *fixture) {
			wait := f.startTyping(text, count)
			f.run.Stop(stop)
			failsWith(t, wait(), stop)
			time.Sleep(time.Minute)
			equal(t, "text", f.notes.Text(), firstOfText(count))
			equal(t, "count", f.Sent().Count, count)
			f.checkNothingHeld()
		})
	}
}

func TestAPauseInTextLosesAndRepeatsNothing(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := f.startTyping(text, 8)
		f.pause()
		time.Sleep(time.Hour)
		equal(t, "text in the pause", f.notes.Text(), firstOfText(8))
		f.checkNothingHeld()
		f.run.Resume()
		must(t, wait())
		equal(t, "text", f.notes.Text(), text)
	})
}

func TestAPauseLetsGoOfAHeldChordAndDoesNotPressItAgain(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := start(func() error { return f.Key(f.ctx, []desktop.Key{desktop.Ctrl, 'a'}, time.Hour, 1) })
		equal(t, "keys held", f.desk.Held(), 2)
		f.pause()
		f.checkNothingHeld()
		f.run.Resume()
		failsSaying(t, wait(), "interrupted by a pause")
		equal(t, "presses", len(f.notes.Keys()), 1)
		equal(t, "delivery", f.Sent(), seat.Delivery{Count: 1, Words: "the press was sent"})
	})
}

func TestAFrozenWindowGetsFewKeysAhead(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		long := strings.Repeat("0123456789", 10)
		thaw := f.notes.Freeze()
		wait := start(func() error { return f.write(long) })
		time.Sleep(10 * time.Second)
		equal(t, "text while frozen", f.notes.Text(), long[:12])
		equal(t, "the reason given", f.heldReasons(), "waiting for the window to take in what was sent")
		thaw()
		must(t, wait())
		equal(t, "text", f.notes.Text(), long)

		f.notes.Freeze()
		failsSaying(t, f.write(long), "has not responded for 30s")
	})
}

func TestTypingEndsWhenAnotherWindowTakesTheFocus(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := f.startTyping("secret", 3)
		popup := f.desk.Open(desktop.Window{Title: "Update"})
		failsSaying(t, wait(), `the window "Update" took the focus`)
		equal(t, "events in the other window", len(popup.Events()), 0)
		equal(t, "delivery", f.Sent(), seat.Delivery{Count: 3, Words: "3 of 6 characters sent"})
		f.checkNothingHeld()
	})
}

func TestTypingNeedsAWindow(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.notes.Close()
		f.mail.Close()
		failsSaying(t, f.write("a"), "no window has the keyboard focus")
	})
}
