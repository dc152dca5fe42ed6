package seat_test

import (
	"image"
	"slices"
	"testing"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/seat"
)

var presses = map[string]func(*fixture) error{
	"click":      func(f *fixture) error { return f.click(inNotes) },
	"drag":       func(f *fixture) error { return f.Drag(f.ctx, []image.Point{inNotes, inMail}, desktop.Left, nil) },
	"mouse down": func(f *fixture) error { return f.MouseDown(f.ctx, inNotes, desktop.Left) },
}

func TestTheRingComesBeforeEachPress(t *testing.T) {
	for name, press := range presses {
		for setting, want := range map[time.Duration]time.Duration{0: 300 * time.Millisecond, time.Millisecond: 300 * time.Millisecond, time.Second: time.Second} {
			t.Run(name+"/"+setting.String(), func(t *testing.T) {
				withRingDelay(t, setting, func(t *testing.T, f *fixture) {
					must(t, press(f))
					rings, clicks := f.desk.Rings(), f.notes.Clicks()
					if len(rings) != 1 || len(clicks) != 1 {
						t.Fatalf("got the rings %v and the presses %v, want one of each", rings, clicks)
					}
					if lead := clicks[0].Time.Sub(rings[0].Shown); lead < want {
						t.Errorf("the ring came %s before the press, want %s", lead, want)
					}
					equal(t, "the ring's centre", rings[0].Center, inNotes)
					equal(t, "the press", clicks[0].At, inNotes)
					equal(t, "the ring went before the press", rings[0].Hidden.Before(clicks[0].Time), false)
					equal(t, "the ring is left", f.desk.RingShown(), false)
				})
			})
		}
	}
}

func TestAStopDuringTheRingMeansNoPress(t *testing.T) {
	for name, press := range presses {
		t.Run(name, func(t *testing.T) {
			withSeat(t, func(t *testing.T, f *fixture) {
				wait := start(func() error { return press(f) })
				time.Sleep(299 * time.Millisecond)
				equal(t, "the ring is shown", f.desk.RingShown(), true)
				f.run.Stop(stop)
				failsWith(t, wait(), stop)
				time.Sleep(time.Minute)
				equal(t, "events", len(f.notes.Events()), 0)
				equal(t, "delivery", f.Sent(), seat.Delivery{Words: "press not sent"})
				f.checkNothingHeld()
			})
		})
	}
}

func TestAClickGetsAWholeNewRingAfterAPause(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := start(func() error { return f.click(inNotes) })
		time.Sleep(250 * time.Millisecond)
		f.pause()
		f.checkNothingHeld()
		time.Sleep(time.Minute)
		resumed := time.Now()
		f.run.Resume()
		must(t, wait())
		equal(t, "rings", len(f.desk.Rings()), 2)
		equal(t, "clicks", len(f.notes.Clicks()), 1)
		equal(t, "the press waited", f.notes.Clicks()[0].Time.Sub(resumed) >= 300*time.Millisecond, true)
	})
}

func TestADoubleClickHasOneRingAndHoldsItsModifiers(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		must(t, f.Click(f.ctx, inMail, desktop.Right, 2, []desktop.Key{desktop.Ctrl}))
		equal(t, "rings", len(f.desk.Rings()), 1)
		equal(t, "clicks", len(f.mail.Clicks()), 2)
		for _, click := range f.mail.Clicks() {
			equal(t, "button", click.Button, desktop.Right)
			equal(t, "with Ctrl", slices.Equal(click.Modifiers, []desktop.Key{desktop.Ctrl}), true)
		}
		f.checkNothingHeld()
	})
}

func TestAStoppedDragIsReleasedWhereItBegan(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := start(func() error { return presses["drag"](f) })
		time.Sleep(500 * time.Millisecond)
		equal(t, "buttons held", f.desk.Held(), 1)
		f.run.Stop(stop)
		failsWith(t, wait(), stop)
		f.checkNothingHeld()
		equal(t, "the release", f.notes.Events(desktop.ButtonUp)[0].At, inNotes)
		equal(t, "counted as sent", f.Sent().Count, 0)
	})
}

func TestAStopOnAFrozenDesktopReleasesOnceItAnswers(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		must(t, f.MouseDown(f.ctx, inNotes, desktop.Left))
		thaw := f.desk.Freeze()
		equal(t, "unconfirmed desktops", len(f.run.Stop(stop).Unconfirmed), 1)
		thaw()
		f.checkNothingHeld()
	})
}

func TestTheWatchdogsLedgerIsEnoughToUndoACrash(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		must(t, f.MouseDown(f.ctx, inNotes, desktop.Left))
		var atPress control.Ledger
		f.notes.OnEvent(func(e memory.Event) {
			if e.Kind == desktop.KeyDown {
				atPress = f.lastWitnessed()
			}
		})
		start(func() error { return f.Key(f.ctx, []desktop.Key{desktop.Ctrl, 'é'}, time.Hour, 1) })
		equal(t, "held", f.desk.Held(), 3)
		must(t, seat.Undo(f.desk, atPress))
		f.checkNothingHeld()
	})
}

func TestALostDesktopFailsTheAction(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := start(func() error { return f.click(inNotes) })
		f.desk.Close()
		failsWith(t, wait(), memory.ErrGone)
	})
}
