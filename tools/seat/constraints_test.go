package seat_test

import (
	"errors"
	"image"
	"testing"
	"time"

	"reins/tools/desktop"
	"reins/tools/seat"
)

const notAllowed = "input is allowed for editor only"

func TestOnlyAllowedApplicationsGetInput(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.SetConstraints(seat.Constraints{Apps: []string{"editor"}})
		must(t, f.click(inNotes))
		must(t, f.write("a"))
		failsSaying(t, f.click(inMail), notAllowed)
		failsSaying(t, f.Scroll(f.ctx, inMail, image.Pt(0, 1), nil), notAllowed)
		failsSaying(t, f.Drag(f.ctx, []image.Point{inNotes, inMail}, desktop.Left, nil), notAllowed)
		f.checkNothingHeld()
		equal(t, "where the drag was released", f.notes.Events(desktop.ButtonUp)[1].At, inNotes)
		must(t, f.Focus(f.ctx, f.mail.Info()))
		failsSaying(t, f.write("a"), notAllowed)
		failsSaying(t, f.Key(f.ctx, []desktop.Key{desktop.Return}, 0, 1), notAllowed)
		equal(t, "events in the other application", len(f.mail.Events()), 0)
	})
}

func TestAWindowThatOpensDuringTheRingGetsNoClickUnlessAllowed(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.SetConstraints(seat.Constraints{Apps: []string{"editor"}})
		wait := start(func() error { return f.click(inNotes) })
		popup := f.desk.Open(desktop.Window{App: "updater"})
		failsSaying(t, wait(), notAllowed)
		equal(t, "events", len(popup.Events()), 0)
	})
}

func TestAPointIsRefusedOnceTheMonitorsHaveChanged(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.SetConstraints(seat.Constraints{Layout: f.desk.Layout()})
		must(t, f.click(inNotes))
		wait := start(func() error { return f.click(inNotes) })
		f.desk.Resize(image.Pt(640, 200))
		failsWith(t, wait(), seat.ErrLayout)
		equal(t, "clicks", len(f.notes.Clicks()), 1)
	})
}

func TestAnActionThatIsNoLongerWantedEndsAfterAPause(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		var withdrawn error
		f.SetConstraints(seat.Constraints{StillWanted: func() error { return withdrawn }})
		wait := f.startTyping("secret", 3)
		f.pause()
		withdrawn = errors.New("withdrawn")
		f.run.Resume()
		failsWith(t, wait(), withdrawn)
		equal(t, "text", f.notes.Text(), "sec")
	})
}

func TestKeysDoNotReachTheDashboard(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.notes.SetTitle("Approve · reins dashboard - Chromium")
		failsSaying(t, f.write("y"), "reins's own dashboard")
		failsSaying(t, f.Key(f.ctx, []desktop.Key{desktop.Return}, 0, 1), "reins's own dashboard")
		equal(t, "events", len(f.notes.Events()), 0)

		f.SetConstraints(seat.Constraints{MayReachDashboard: true})
		must(t, f.Key(f.ctx, []desktop.Key{desktop.Ctrl, 't'}, 0, 1))
		f.SetConstraints(seat.Constraints{})
		time.AfterFunc(200*time.Millisecond, func() { f.notes.SetTitle("New Tab - Chromium") })
		must(t, f.write("a"))
		equal(t, "text in the new tab", f.notes.Text(), "a")
	})
}
