package seat_test

import (
	"image"
	"image/color"
	"slices"
	"testing"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
	"reins/tools/desktop/memory"
	"reins/tools/seat"
)

const (
	ms = time.Millisecond
	// appPID is beyond any real process's.
	appPID = 1 << 30
)

var (
	mainThread = intake.Worker{PID: appPID}
	pool       = intake.Worker{Kind: intake.Pool, PID: appPID, Name: "pool"}
	job        = intake.Worker{Kind: intake.Job, PID: appPID + 1}
	enter      = []desktop.Key{desktop.Return}
)

// span is a stretch of time. The zero value is none.
type span struct{ from, to time.Time }

func spanFromNow(length time.Duration) span { return span{time.Now(), time.Now().Add(length)} }

func (s span) isNow() bool { return !time.Now().Before(s.from) && time.Now().Before(s.to) }

// processes is an application that is busy at set times.
type processes struct {
	busy    map[intake.Worker]span
	request span
	// timer is when it wakes by itself. Zero means that this cannot be seen.
	timer time.Time
}

func (p *processes) WatchTimers([]int) intake.Timers { return p }

func (p *processes) Next([]int) time.Time {
	if !p.timer.IsZero() && time.Now().After(p.timer) {
		return time.Now().Add(time.Hour)
	}
	return p.timer
}

func (p *processes) Working(apps []int) (workers []intake.Worker) {
	for worker, when := range p.busy {
		if when.isNow() && slices.Contains(apps, appPID) {
			workers = append(workers, worker)
		}
	}
	return workers
}

func (p *processes) Requests([]int, time.Duration) []intake.Connection {
	if p.request.isNow() {
		return []intake.Connection{1}
	}
	return nil
}

func (*processes) WorkingIn([]int) []intake.Worker        { return nil }
func (*processes) Services(int) []int                     { return nil }
func (*processes) Wakes(worker intake.Worker) (int, bool) { return 0, worker.PID == appPID }

// withApp runs test with the focus in a window whose processes it sets to work.
func withApp(t *testing.T, kind desktop.WindowKind, test func(*testing.T, *fixture, *memory.Window, *processes)) {
	withSeat(t, func(t *testing.T, f *fixture) {
		app := &processes{busy: map[intake.Worker]span{}}
		f.SetActivity(app)
		test(t, f, f.desk.Open(desktop.Window{Title: "App", PID: appPID, Kind: kind, Bounds: image.Rect(0, 0, 300, 200)}), app)
	})
}

// settlesIn presses Enter, and checks how the wait ends and that it takes from least to 150 ms more.
func (f *fixture) settlesIn(least time.Duration, want seat.Stillness, after func()) {
	f.t.Helper()
	must(f.t, f.Key(f.ctx, enter, 0, 1))
	acted := time.Now()
	after()
	got, err := f.Settle(f.ctx)
	must(f.t, err)
	equal(f.t, "stillness", got, want)
	if took := time.Since(acted); took < least || took > least+150*ms {
		f.t.Errorf("the wait took %s, want about %s", took, least)
	}
}

// animate repaints an area every 40 ms for a time.
func animate(f *fixture, window *memory.Window, area image.Rectangle, lasting time.Duration) {
	go func() {
		for frame := uint8(1); lasting > 0 && f.ctx.Err() == nil; frame, lasting = frame+1, lasting-40*ms {
			window.Paint(area, color.RGBA{G: frame})
			select {
			case <-time.After(40 * ms):
			case <-f.ctx.Done():
			}
		}
	}()
}

var spinner, field = image.Rect(200, 100, 230, 130), image.Rect(10, 10, 60, 30)

func TestSettleWaitsForAnApplicationBehindAStillScreen(t *testing.T) {
	for name, c := range map[string]struct {
		worker         intake.Worker
		works, request time.Duration
		want           seat.Stillness
		after          time.Duration
	}{
		"its main thread":        {worker: mainThread, works: 2500 * ms, after: 2500 * ms},
		"another thread":         {worker: pool, works: 2500 * ms, after: 2500 * ms},
		"work without end":       {worker: mainThread, works: time.Hour, want: seat.Busy, after: 8000 * ms},
		"a terminal's long job":  {worker: job, works: time.Hour, want: seat.Busy, after: 700 * ms},
		"a slow server":          {request: 2500 * ms, after: 2500 * ms},
		"a server that's silent": {request: time.Hour, want: seat.Busy, after: 5000 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			withApp(t, desktop.Ordinary, func(_ *testing.T, f *fixture, window *memory.Window, app *processes) {
				f.settlesIn(c.after, c.want, func() {
					window.Paint(field, red)
					app.busy[c.worker], app.request = spanFromNow(c.works), spanFromNow(c.request)
				})
			})
		})
	}
}

func TestAnIdleApplicationIsWaitedForOnlyIfItMayHaveATimer(t *testing.T) {
	withApp(t, desktop.Ordinary, func(_ *testing.T, f *fixture, window *memory.Window, app *processes) {
		f.settlesIn(400*ms, seat.Unchanged, func() {})
		f.settlesIn(100*ms, seat.Unchanged, func() { app.timer = time.Now().Add(time.Second) })
		f.settlesIn(400*ms, seat.Still, func() {
			app.timer = time.Now().Add(300 * ms)
			time.AfterFunc(300*ms, func() { window.Paint(field, red) })
		})
	})
}

func TestBackgroundWorkHoldsUpOneStepOnly(t *testing.T) {
	withApp(t, desktop.Ordinary, func(_ *testing.T, f *fixture, window *memory.Window, app *processes) {
		app.busy[pool] = spanFromNow(time.Minute)
		f.settlesIn(700*ms, seat.Busy, func() { window.Paint(field, red) })
		f.settlesIn(100*ms, seat.Still, func() { window.Paint(field, color.RGBA{}) })

		time.Sleep(time.Minute)
		f.settlesIn(2000*ms, seat.Still, func() { window.Paint(field, red); app.busy[pool] = spanFromNow(2000 * ms) })
	})
}

func TestAVideoHoldsUpOneStepOnly(t *testing.T) {
	withApp(t, desktop.Ordinary, func(_ *testing.T, f *fixture, window *memory.Window, _ *processes) {
		animate(f, window, spinner, time.Minute)
		f.settlesIn(1000*ms, seat.Moving, func() {})
		f.settlesIn(100*ms, seat.Moving, func() { window.Paint(field, red) })
		f.settlesIn(600*ms, seat.Moving, func() { animate(f, window, field, 560*ms) })
	})
}

func TestASpinnerTurnsForAsLongAsTheServerTakes(t *testing.T) {
	withApp(t, desktop.Ordinary, func(_ *testing.T, f *fixture, window *memory.Window, app *processes) {
		f.settlesIn(4200*ms, seat.Still, func() {
			app.request = spanFromNow(4000 * ms)
			animate(f, window, spinner, 4200*ms)
		})
	})
}

func TestALaterLookSaysWhetherTheApplicationIsStillBusy(t *testing.T) {
	withApp(t, desktop.Ordinary, func(t *testing.T, f *fixture, _ *memory.Window, app *processes) {
		f.settlesIn(5000*ms, seat.Busy, func() { app.request = spanFromNow(6500 * ms) })
		for _, want := range []seat.Stillness{seat.Busy, seat.Still} {
			time.Sleep(time.Second)
			got, err := f.Settle(f.ctx)
			must(t, err)
			equal(t, "stillness", got, want)
		}
	})
}

func TestTheNextStepWaitsForADialogToCloseAndNotForAnIdleWindow(t *testing.T) {
	withApp(t, desktop.Dialog, func(t *testing.T, f *fixture, dialog *memory.Window, _ *processes) {
		began := time.Now()
		must(t, f.write("name"))
		must(t, f.AwaitHandled(f.ctx))
		equal(t, "typing is waited for", time.Since(began) > 10*ms, false)

		must(t, f.Key(f.ctx, enter, 0, 1))
		equal(t, "the dialog had time to check the name", time.Since(began) >= 150*ms, true)
		time.AfterFunc(520*ms, dialog.Close)
		must(t, f.AwaitHandled(f.ctx))
		focused, err := f.IntendedWindow(f.ctx, nil)
		must(t, err)
		equal(t, "the next keys' window", focused.Title, "Notes")
	})
}

func TestALaunchWaitsPastItsSplash(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.Launching()
		f.Started(0)
		splash := f.desk.Open(desktop.Window{Title: "Starting", Kind: desktop.Splash})
		time.AfterFunc(7*time.Second, splash.Close)
		time.AfterFunc(9*time.Second, func() { f.desk.Open(desktop.Window{Title: "Office"}) })
		must(t, f.AwaitHandled(f.ctx))
		focused, err := f.IntendedWindow(f.ctx, nil)
		must(t, err)
		equal(t, "the next keys' window", focused.Title, "Office")
	})
}

func TestAClickWaitsForAWindowOverItsPointOrFails(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		wait := start(func() error { return f.click(inNotes) })
		time.AfterFunc(time.Second, f.desk.Open(desktop.Window{Title: "Passing"}).Close)
		must(t, wait())

		wait = start(func() error { return f.click(inNotes) })
		f.desk.Open(desktop.Window{Title: "Staying"})
		failsSaying(t, wait(), `"Staying"`)
		equal(t, "presses sent", f.Sent().Count, 0)
		f.checkNothingHeld()
	})
}

func TestADialogThatOpenedAfterTheLastPictureIsRefused(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		f.Observed()
		f.desk.Open(desktop.Window{Title: "Delete all?", Kind: desktop.Dialog})
		dialog, err := f.IntendedWindow(f.ctx, &inNotes)
		must(t, err)
		failsWith(t, f.RefuseUnseenDialog(dialog), seat.ErrChanged)
		f.Observed()
		must(t, f.RefuseUnseenDialog(dialog))
	})
}
