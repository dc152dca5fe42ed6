package seat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// quietFor is how long the screen must stand still after an action.
	quietFor = 100 * time.Millisecond
	// quietLimit ends the wait for a screen that keeps changing although no application is at work, or that did so before the action.
	quietLimit = time.Second
	// animationLimit ends it for an application that keeps drawing.
	animationLimit = 3 * time.Second
	quietPoll      = 10 * time.Millisecond
	// answerWait is how long an idle application gets to show any effect of a press.
	answerWait = 400 * time.Millisecond
	// An idle dialog gets this long to close after a click, and after a key. GTK shows a button that it presses for the
	// keyboard for 250 ms before it acts, and its file chooser presses the button once more when it has checked the name.
	closeAfterClick = 330 * time.Millisecond
	closeAfterKey   = 600 * time.Millisecond
	// launchWait is how long a new program may be idle with no window, and launchLimit how long it may be busy with none.
	launchWait  = 3 * time.Second
	launchLimit = 40 * time.Second
	// startupRest is how long a new program must be idle. It starts in stages, with timers between them.
	startupRest = 300 * time.Millisecond
	// longestWait bounds a wait whose limits keep starting afresh.
	longestWait = 2 * longWorkLimit
)

// actionKind says what an action can be expected to lead to.
type actionKind int

const (
	// passive need not change anything, as when the pointer moves.
	passive actionKind = iota
	// edit should change the screen, as typing and scrolling do.
	edit
	// command may also open or close a window, or ask a server, as a click and a shortcut do.
	command
	// confirm is a command by a key that presses a button, such as Enter.
	confirm
	// start has started a program.
	start
)

// goal is what a wait is for.
type goal int

const (
	// handled means that the application has dealt with the action, so that the next can follow.
	handled goal = iota
	// still means that the screen has stopped changing, whatever the application does.
	still
	// settled means both, and that an application which has shown nothing has been given time to.
	settled
)

// aftermath is what follows one action. Its waits come one at a time, and each goes on from where the last ended.
type aftermath struct {
	desk   desktop.Desktop
	motion *motion
	work   *workload

	kind actionKind
	// sentFrom is when the action began, and at when it ended.
	sentFrom, at time.Time
	// closesWithin is how long to wait for a dialog to close; 0 if none is expected to, or the focus has moved.
	closesWithin time.Duration
	// launch is nil unless the action started a program whose window has yet to come.
	launch *launch

	focus    desktop.WindowID
	focusPID int
	// began is when the first wait began. progressAt, from which the limits count, is when the application last got a stage further.
	began, progressAt time.Time
	// busyAt is when the application was last found busy twice in a row. Idle ones also wake for a moment now and then.
	busyAt  time.Time
	wasBusy bool
	// waitingSince is when it was first found to wait for a server; zero while it does not.
	waitingSince time.Time
	// waitedOut says that the time for servers is over.
	waitedOut bool
	// answeredAt is when the application first answered a ping, and so had read all the input.
	answeredAt time.Time
	// prepared says that the workload was set up ahead of the action.
	prepared bool
	// gaveUp says that a limit has run out on the application.
	gaveUp bool
	// reached is when each goal was reached.
	reached map[goal]time.Time
}

// prepare notes the desktop ahead of an action that is meant for a target.
func (a *aftermath) prepare(ctx context.Context, target *actionTarget, previous *aftermath) error {
	a.prepared, a.focus, a.focusPID = true, target.focus, processOf(a.desk, target.focus)
	a.work.restart()
	a.work.follow(processOf(a.desk, target.window.ID))
	a.work.follow(a.focusPID)
	if a.kind >= command {
		a.work.beforeCommand(ctx)
	}
	if a.kind == command && target.window.Kind == desktop.Dialog {
		a.closesWithin = closeAfterClick
	} else if a.kind == confirm && isDialog(a.desk, a.focus) {
		a.closesWithin = closeAfterKey
	}
	return a.motion.beforeAction(previous == nil || !previous.reached[settled].IsZero())
}

// await returns once the goal is reached, or the limits have run out.
func (a *aftermath) await(ctx context.Context, goal goal) (Stillness, error) {
	if a.began.IsZero() {
		a.began, a.progressAt, a.busyAt = time.Now(), time.Now(), a.at
		a.motion.restart(a.at)
		if !a.prepared {
			a.work.restart()
		}
		if a.launch != nil {
			a.work.follow(a.launch.pid)
		}
	}
	for began := time.Now(); ; {
		polled := time.Now()
		// The next step needs no pixels, but a long wait does, to tell an animation from work.
		if goal != handled || polled.Sub(began) > quietFor {
			if err := a.motion.sample(); err != nil {
				return Still, err
			}
		}
		left, err := a.timeLeft(ctx, goal)
		if err != nil || left <= 0 {
			return a.outcome(), err
		}
		// Polling must leave the application most of a processor.
		cost := time.Since(polled)
		pause := max(min(left, quietPoll, max(time.Since(began)/2, quietPoll/20)), min(cost, 5*quietPoll))
		if goal != handled {
			pause = max(pause, min(left, quietPoll))
		}
		control.ExtendClocks(ctx, cost+pause)
		if err := control.Sleep(ctx, pause); err != nil {
			return Still, err
		}
	}
}

func (a *aftermath) outcome() Stillness {
	switch {
	case a.gaveUp:
		return Busy
	case a.motion.isAnimated():
		return Moving
	case a.kind != passive && !a.motion.changed:
		return Unchanged
	}
	return Still
}

// timeLeft looks at the desktop once, and returns how much longer the wait will last at the least.
func (a *aftermath) timeLeft(ctx context.Context, goal goal) (time.Duration, error) {
	if goal == still {
		if a.motion.movingFor(a.began, time.Now()) >= quietLimit {
			a.motion.giveUp()
		}
		return time.Until(a.motion.changedAt.Add(quietFor)), nil
	}
	if _, err := a.followFocus(); err != nil {
		return 0, err
	}
	if a.launch != nil {
		return a.awaitWindow()
	}
	if time.Since(a.began) > longestWait {
		a.gaveUp = true
		return 0, nil
	}
	if a.noteBusy(a.isWorking(goal) || a.isWaiting()) {
		return quietPoll, nil
	}
	if left := time.Until(a.restsUntil(goal)); left > 0 {
		return left, nil
	}
	idle, err := a.confirmIdle(ctx, goal)
	if idle || err != nil {
		return 0, err
	}
	return quietPoll, nil
}

func (a *aftermath) noteBusy(busy bool) bool {
	if busy && a.wasBusy {
		a.busyAt = time.Now()
	}
	a.wasBusy = busy
	return busy
}

// followFocus reports whether the focus has moved, and follows the application that has it.
func (a *aftermath) followFocus() (moved bool, err error) {
	focus, err := a.desk.Focused()
	if err != nil || focus == a.focus {
		return false, err
	}
	// An action whose starting point is not known may have ended long ago.
	if a.kind != passive {
		a.progressAt, a.busyAt = time.Now(), time.Now()
	}
	a.focus, a.focusPID, a.closesWithin = focus, processOf(a.desk, focus), 0
	a.work.follow(a.focusPID)
	return true, nil
}

// awaitWindow is timeLeft while a program starts.
func (a *aftermath) awaitWindow() (time.Duration, error) {
	windows, err := a.desk.List()
	if err != nil {
		return 0, err
	}
	now := time.Now()
	if window, found := a.launch.findWindow(windows, a.focus); found {
		a.work.follow(processOf(a.desk, window.ID))
		a.launch, a.began, a.progressAt, a.busyAt = nil, now, now, now
		return quietPoll, nil
	}
	a.noteBusy(a.launch.isStarting(a.work.activity, windows))
	idleLeft := a.busyAt.Add(launchWait).Sub(now)
	if idleLeft > 0 && now.Sub(a.began) < launchLimit {
		return idleLeft, nil
	}
	a.launch, a.gaveUp, a.began = nil, idleLeft > 0, now
	a.work.working()
	a.work.giveUpOnRecent(now)
	return 0, nil
}

// isWorking reports whether a worker is busy whose limit has not run out. It gives up on the others, and on animations.
func (a *aftermath) isWorking(goal goal) bool {
	workers, now := a.work.working(), time.Now()
	if a.isAnimation(workers, now) {
		a.motion.giveUp()
		a.work.giveUpOnRecent(now.Add(-quietLimit))
		return false
	}
	working := false
	for _, worker := range workers {
		limit := a.workLimit(goal)
		if a.work.isUnrelated(worker) || a.motion.isAnimated() && !a.work.handlesInput(worker) {
			limit = unrelatedLimit
		}
		if now.Sub(a.progressAt) < limit {
			working = true
		} else {
			a.work.background[worker], a.gaveUp = true, a.gaveUp || !a.motion.isAnimated()
		}
	}
	return working
}

// workLimit is longer where nobody will look before the next step, and for a program that is starting.
func (a *aftermath) workLimit(goal goal) time.Duration {
	if goal == handled || a.kind == start {
		return longWorkLimit
	}
	return workLimit
}

// isAnimation reports whether the screen has kept changing for too long to be the action's result taking shape.
func (a *aftermath) isAnimation(workers []intake.Worker, now time.Time) bool {
	moving := a.motion.movingFor(a.progressAt, now)
	switch {
	case moving < quietLimit || !a.waitingSince.IsZero():
		return false
	case a.motion.movedBefore() || len(a.work.seenAt) == 0:
		return true
	}
	// A main thread that never rests is at work on something, and shows its progress.
	return moving >= animationLimit && !slices.ContainsFunc(workers, a.work.handlesInput)
}

// isWaiting reports whether the application waits for a server or shows a busy cursor, within the limit for that.
func (a *aftermath) isWaiting() bool {
	if a.kind < command || a.waitedOut {
		return false
	}
	requests, now := a.work.requests(a.sentFrom), time.Now()
	waiting := len(requests) > 0 || a.work.cursorIsBusy()
	a.waitedOut = now.Sub(a.began) >= serverLimit
	switch {
	case waiting && a.waitedOut && now.Sub(a.waitingSince) >= quietLimit && !a.waitingSince.IsZero():
		for _, connection := range requests {
			a.work.unanswered[connection] = true
		}
		a.gaveUp, a.waitingSince = true, time.Time{}
	case waiting:
		a.waitingSince, a.waitedOut = cmp.Or(a.waitingSince, now), false
	case !a.waitingSince.IsZero():
		// A quick answer is no new stage: some applications ask all the time.
		if now.Sub(a.waitingSince) > 2*quietFor {
			a.progressAt, a.busyAt = now, now
		}
		a.waitingSince = time.Time{}
	}
	return !a.waitingSince.IsZero()
}

// restsUntil is how long an application that is idle now must stay so, as a timer or the next frame may set it going again.
func (a *aftermath) restsUntil(goal goal) time.Time {
	var rest time.Duration
	switch {
	case a.kind == start:
		rest = startupRest
	case a.closesWithin > 0:
		rest = a.closesWithin
	case a.kind >= command && goal == handled && !a.work.canSee(a.focusPID):
		rest = quietFor
	case a.kind >= command && goal == handled:
		// One that has had next to nothing to do has started nothing.
		rest = min(quietFor, 4*a.busyAt.Sub(a.at))
	case goal == settled:
		rest = quietFor / 2
	}
	ends := []time.Time{a.busyAt.Add(rest)}
	if goal == settled {
		ends = append(ends, a.motion.changedAt.Add(quietFor))
	}
	if goal == settled && a.kind != passive && !a.motion.changed {
		ends = append(ends, a.at.Add(answerWait))
	}
	return slices.MaxFunc(ends, time.Time.Compare)
}

// confirmIdle makes sure that the application and the window manager are not merely asleep in the middle of something.
func (a *aftermath) confirmIdle(ctx context.Context, goal goal) (bool, error) {
	left := a.workLimit(goal) - time.Since(a.progressAt)
	patience := max(left, unrelatedLimit)
	if goal == handled {
		patience = busyLimit // a window that reads no input has no use for the next step's
	}
	pinged, rests := time.Now(), false
	idle, err := a.work.sleepsThrough(a.focusPID, answerWakes, func() (err error) {
		if err := inOrder(func() error { return a.work.ping(ctx, a.focus, patience) }, a.desk.Sync); err != nil {
			return err
		}
		// The ping has woken it, so its going back to sleep is waited for.
		rests, err = poll(ctx, quietPoll, func() (bool, error) { return len(a.work.working()) == 0, nil })
		return err
	})
	if errors.Is(err, errSilent) || err == nil && !idle && left <= 0 {
		a.gaveUp, a.work.background[intake.Worker{PID: a.focusPID}] = true, true
		return true, nil
	}
	// After a late first answer it has yet to draw what it was busy with.
	late := a.answeredAt.IsZero() && time.Since(pinged) > quietFor/2
	a.answeredAt = cmp.Or(a.answeredAt, time.Now())
	if late {
		a.busyAt, a.progressAt = time.Now(), time.Now()
	}
	if late || !idle || !rests || err != nil {
		return false, err
	}
	idle, err = a.work.sleepsThrough(a.work.manager, 0, func() error { return inOrder(a.desk.Sync, a.desk.Sync) })
	if err != nil {
		return false, err
	}
	if !idle && time.Since(a.progressAt) < quietLimit {
		return false, nil // beyond that, it is a compositor that draws somebody's video
	}
	moved, err := a.followFocus()
	return !moved, err
}

// isStillBusy reports whether what a wait has given up on goes on.
func (a *aftermath) isStillBusy(ctx context.Context) bool {
	return len(a.work.activity.Working(a.work.apps)) > 0 ||
		len(a.work.activity.Requests(a.work.apps, time.Since(a.sentFrom))) > 0 ||
		errors.Is(a.work.ping(ctx, a.focus, quietFor), errSilent)
}
