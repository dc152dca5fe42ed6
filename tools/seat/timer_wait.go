package seat

import (
	"context"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// timerEffect is how long a timer's effect gets to show.
const timerEffect = quietFor / 2

// timerWait follows an application that may be idle only until a timer runs out.
type timerWait struct {
	// watch is nil if the timers were not watched, and any may be due.
	watch intake.Timers
	// recheckAt is when to look at them again.
	recheckAt time.Time
}

// timeLeft is how much longer to wait for timers whose effect would show by a time. A window that is seen to have none is not waited for.
func (w *timerWait) timeLeft(ctx context.Context, work *workload, window desktop.WindowID, until time.Time) time.Duration {
	if w.watch == nil || time.Until(until) <= timerEffect || !work.canSee(processOf(work.desk, window)) {
		return time.Until(until)
	}
	if time.Until(w.recheckAt) <= 0 {
		if next := w.next(ctx, work, window); time.Until(next) <= 0 || next.Add(timerEffect).Before(until) {
			w.recheckAt = latest(next, time.Now()).Add(timerEffect)
		}
	}
	return min(time.Until(w.recheckAt), time.Until(until))
}

// next returns the earliest that a timer may run out. A timeout tells how long a sleep is, but
// not when it began, so the application is woken between two looks, and begins its sleep anew.
func (w *timerWait) next(ctx context.Context, work *workload, window desktop.WindowID) time.Time {
	w.watch.Next(work.apps)
	if work.ping(ctx, window, timerEffect) != nil {
		return time.Now()
	}
	_, _ = work.awaitRest(ctx, quietPoll) // a thread that is at work counts as due
	return w.watch.Next(work.apps)
}
