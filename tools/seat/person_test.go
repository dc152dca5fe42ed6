package seat_test

import (
	"image"
	"image/color"
	"testing"
	"testing/synctest"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/seat"
)

var red = color.RGBA{R: 0xff, A: 0xff}

func TestInputWaitsUntilThePersonIsIdle(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.person.Move(inMail)
		wait := start(func() error { return f.write("a") })
		time.Sleep(time.Second)
		f.person.Move(inNotes)
		moved := time.Now()
		must(t, wait())
		equal(t, "the wait", f.notes.Events()[0].Time.Sub(moved), seat.IdleWait)
		equal(t, "the reasons given", f.heldReasons(), "waiting for you to let go of the mouse and the keyboard|")
	})
}

func TestTextWaitsWhileThePersonHoldsAModifier(t *testing.T) {
	for _, modifier := range []desktop.Key{desktop.Ctrl, desktop.Shift} {
		withSeat(t, func(t *testing.T, f *fixture) {
			wait := f.startTyping("quit", 2)
			release := f.person.Hold(modifier)
			time.Sleep(time.Minute)
			equal(t, "keys while it is down", len(f.notes.Keys()), 2)
			equal(t, "state", f.run.State(), control.Running)
			release()
			must(t, wait())
			equal(t, "text", f.notes.Text(), "quit")
		})
	}
}

func TestAClickByThePersonPausesTextWhichThenReturnsToItsWindow(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := f.startTyping("secret", 3)
		f.person.Click(inMail)
		time.Sleep(time.Minute)
		equal(t, "state", f.run.State(), control.Paused)
		equal(t, "text in the pause", f.notes.Text(), "sec")
		f.run.Resume()
		must(t, wait())
		equal(t, "text", f.notes.Text(), "secret")
		equal(t, "text in the person's window", f.mail.Text(), "")
	})
}

func TestKeysReturnToTheirWindowUnlessAModelHasLookedSince(t *testing.T) {
	for name, c := range map[string]struct {
		looks, scripted bool
		notes, mail     string
	}{
		"no look":         {notes: "a"},
		"a model's look":  {looks: true, mail: "a"},
		"a script's look": {looks: true, scripted: true, notes: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			withSeat(t, func(t *testing.T, f *fixture) {
				f.SetConstraints(seat.Constraints{Scripted: c.scripted})
				f.person.Click(inMail)
				if c.looks {
					f.Observed()
				}
				must(t, f.write("a"))
				equal(t, "notes", f.notes.Text(), c.notes)
				equal(t, "mail", f.mail.Text(), c.mail)
			})
		})
	}
}

func TestAnActionIsRefusedIfItsTargetChangedInAPause(t *testing.T) {
	click := func(f *fixture) error { return f.click(inNotes) }
	write := func(f *fixture) error { return f.write("a") }
	for name, c := range map[string]struct {
		change func(*fixture)
		act    func(*fixture) error
	}{
		"a click on other pixels":    {func(f *fixture) { f.notes.Paint(image.Rect(50, 50, 150, 150), red) }, click},
		"a click on a moved window":  {func(f *fixture) { f.notes.MoveTo(image.Pt(10, 0)) }, click},
		"a click on a closed window": {func(f *fixture) { f.notes.Close() }, click},
		"text for a closed window":   {func(f *fixture) { f.notes.Close() }, write},
		"text for another control":   {func(f *fixture) { f.seat.ControlFocused(0, "search") }, write},
	} {
		t.Run(name, func(t *testing.T) {
			withSeat(t, func(t *testing.T, f *fixture) {
				f.seat.ControlFocused(0, "password")
				f.pause()
				c.change(f)
				f.run.Resume()
				failsWith(t, c.act(f), seat.ErrChanged)
				equal(t, "events", len(f.notes.Events())+len(f.mail.Events()), 0)
			})
		})
	}
}

func TestAClickRaisesItsWindowIfAnotherCoveredItInAPause(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.pause()
		cover := f.desk.Open(desktop.Window{Title: "Cover"})
		f.run.Resume()
		intended, err := f.IntendedWindow(f.ctx, &inMail)
		must(t, err)
		equal(t, "the intended window", intended.Title, "Inbox")
		must(t, f.click(inMail))
		equal(t, "clicks", len(f.mail.Clicks()), 1)
		equal(t, "clicks on the cover", len(cover.Clicks()), 0)
	})
}

func TestALockedScreenGetsNoInputEvenAfterAResume(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		unlock := f.person.LockScreen()
		synctest.Wait()
		equal(t, "the lock paused the run", f.run.Resume(), true)
		wait := start(func() error { return f.write("a") })
		time.Sleep(time.Hour)
		equal(t, "text while locked", f.notes.Text(), "")
		unlock()
		must(t, wait())
		equal(t, "text", f.notes.Text(), "a")
	})
}

func TestAPressCountsAsOwnUntilThePersonPressesOrTimePasses(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		must(t, f.write("a"))
		equal(t, "at once", f.seat.JustPressed(), true)
		time.Sleep(seat.IdleWait)
		equal(t, "later", f.seat.JustPressed(), false)
		must(t, f.write("a"))
		f.person.Press('b')
		equal(t, "after the person's key", f.seat.JustPressed(), false)
	})
}
