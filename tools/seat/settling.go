package seat

import (
	"context"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

const (
	// quietFor is how long the screen must stand still after an action.
	quietFor  = 100 * time.Millisecond
	quietPoll = 10 * time.Millisecond
	// answerWait is how long an idle application gets to show any effect of a press, if it may have set a timer.
	answerWait = 400 * time.Millisecond
	// An idle dialog gets this long to close after a click, and after a key. GTK shows a button that it presses for the
	// keyboard for 250 ms before it acts, and its file chooser presses the button once more when it has checked the name.
	closeAfterClick = 330 * time.Millisecond
	closeAfterKey   = 600 * time.Millisecond
	// startupRest is how long a new program must be idle. It starts in stages, with timers between them.
	startupRest = 300 * time.Millisecond
	// longStillness is when short bursts of work that show nothing, such as for a fading caret, no longer call for a long rest.
	longStillness = 2 * time.Second
	// longestWait bounds a wait whose limits keep starting afresh.
	longestWait = 2 * longWorkLimit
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

// settling waits for the effects of one action. Its waits come one at a time, and each goes on from where the last ended.
type settling struct {
	application
	server serverWait
	// launch is nil unless the action started a program whose window has yet to come.
	launch *launch

	kind actionKind
	// at is when the action ended.
	at time.Time
	// closesWithin is how long to wait for a dialog to close; 0 if none is expected to, or the focus has moved.
	closesWithin time.Duration
	timers       timerWait
	// prepared says that the desktop was looked at ahead of the action.
	prepared bool
	// reached is when each goal was reached.
	reached map[goal]time.Time
}

// prepare notes the desktop ahead of an action that is meant for a target. previous may be nil.
func (s *settling) prepare(ctx context.Context, target *actionTarget, previous *settling) error {
	s.prepared = true
	s.work.restart()
	s.work.follow(processOf(s.desk, target.window.ID))
	s.setFocus(target.focus)
	wasSettled := previous == nil || previous.hasReached(settled)
	if s.kind == edit {
		return s.motion.beforeEdit(wasSettled)
	}
	s.work.beforeCommand(ctx)
	s.timers.watch = s.work.activity.WatchTimers(s.work.apps)
	if s.kind == command && target.window.Kind == desktop.Dialog {
		s.closesWithin = closeAfterClick
	} else if s.kind == confirm && isDialog(s.desk, s.focus) {
		s.closesWithin = closeAfterKey
	}
	return s.motion.beforeAction(wasSettled)
}

func (s *settling) hasReached(goal goal) bool {
	return !s.reached[goal].IsZero() || !s.reached[settled].IsZero()
}

func (s *settling) isOnlyHandled() bool { return s.hasReached(handled) && !s.hasReached(settled) }

// await returns once the goal is reached, or the limits have run out.
func (s *settling) await(ctx context.Context, goal goal) (Stillness, error) {
	if s.hasReached(goal) {
		// The look that comes with the action's result has been told already.
		if goal == settled && s.progress.gaveUp && time.Since(s.reached[settled]) > 2*quietFor && s.isStillBusy(ctx, s.server.since) {
			return Busy, nil
		}
		return Still, nil
	}
	s.begin()
	for began := time.Now(); ; {
		polled := time.Now()
		// The next step needs no pixels, but a long wait does, to tell an animation from work.
		if goal != handled || polled.Sub(began) > quietFor {
			// On a desktop that takes no pictures, the next step can still go by the application's work.
			if err := s.motion.sample(); err != nil && goal != handled {
				return Still, err
			}
		}
		left, err := s.timeLeft(ctx, goal)
		if err != nil {
			return Still, err
		}
		if left <= 0 {
			s.reached[goal] = time.Now()
			return s.outcome(), nil
		}
		pause := min(left, quietPoll)
		if goal == handled {
			pause = min(pause, max(time.Since(began)/2, quietPoll/20)) // most keys take less than a poll
		}
		// Polling must leave the application half of a processor.
		cost := time.Since(polled)
		pause = max(pause, min(cost, 5*quietPoll))
		control.ExtendClocks(ctx, cost+pause)
		if err := control.Sleep(ctx, pause); err != nil {
			return Still, err
		}
	}
}

// begin sets up the first wait. The limits count from here, as it may come long after the action.
func (s *settling) begin() {
	if !s.progress.began.IsZero() {
		return
	}
	s.progress = progress{began: time.Now(), advancedAt: time.Now(), busyAt: s.at}
	s.motion.restart(s.at)
	if !s.prepared {
		s.work.restart()
	}
}

func (s *settling) outcome() Stillness {
	switch {
	case s.progress.gaveUp:
		return Busy
	case s.motion.isAnimated():
		return Moving
	case s.kind != passive && !s.motion.changed:
		return Unchanged
	}
	return Still
}

// timeLeft looks at the desktop once, and returns how much longer the wait will last at the least.
func (s *settling) timeLeft(ctx context.Context, goal goal) (time.Duration, error) {
	if goal == still {
		if s.motion.movingFor(s.progress.began) >= quietLimit {
			s.motion.giveUp()
		}
		return time.Until(s.motion.changedAt.Add(quietFor)), nil
	}
	if _, err := s.followFocus(); err != nil {
		return 0, err
	}
	if s.launch != nil {
		return s.awaitWindow()
	}
	if time.Since(s.progress.began) > longestWait {
		s.progress.gaveUp = true
		return 0, nil
	}
	limit := workLimitFor(s.kind, goal)
	waiting := s.kind >= command && s.server.isWaiting(s.work, &s.progress)
	busy := s.isWorking(limit, waiting) || waiting
	s.progress.noteBusy(busy)
	if busy {
		return quietPoll, nil
	}
	if left := time.Until(s.restsUntil(goal)); left > 0 {
		return left, nil
	}
	if left := s.timers.timeLeft(ctx, s.work, s.focus, s.timersMatterUntil(goal)); left > 0 {
		return left, nil
	}
	idle, err := s.confirmIdle(ctx, limit)
	if !idle || err != nil {
		return quietPoll, err
	}
	if moved, err := s.followFocus(); moved || err != nil {
		return quietPoll, err
	}
	if goal == settled {
		// It may have drawn while it was asked.
		err = s.motion.sample()
	}
	return time.Until(s.restsUntil(goal)), err
}

// followFocus reports whether the focus has moved, and follows the application that has it.
func (s *settling) followFocus() (moved bool, err error) {
	focus, err := s.desk.Focused()
	if err != nil || focus == s.focus {
		return false, err
	}
	// Where the focus was before is not known otherwise.
	if s.prepared || s.focus != desktop.NoWindow {
		s.progress.advance()
	}
	s.setFocus(focus)
	s.closesWithin = 0
	return true, nil
}

// awaitWindow is timeLeft while a program starts.
func (s *settling) awaitWindow() (time.Duration, error) {
	s.work.follow(s.launch.pid)
	windows, err := s.desk.List()
	if err != nil {
		return 0, err
	}
	if window, found := s.launch.findWindow(windows, s.focus); found {
		s.work.follow(processOf(s.desk, window.ID))
		s.launch, s.progress.began = nil, time.Now()
		s.progress.advance()
		return quietPoll, nil
	}
	s.progress.noteBusy(s.launch.isStarting(s.work.activity, windows))
	idleLeft := time.Until(s.progress.busyAt.Add(launchWait))
	if idleLeft > 0 && time.Since(s.progress.began) < launchLimit {
		return idleLeft, nil
	}
	s.progress.gaveUp = idleLeft > 0
	return 0, nil
}

// restsUntil is how long an application that is idle now must stay so, as the next frame or another program may set it going again.
func (s *settling) restsUntil(goal goal) time.Time {
	var rest time.Duration
	switch {
	case s.isLongStill():
		rest = quietFor / 2
	case s.kind == start || s.closesWithin > 0:
		rest = quietFor
	case goal == settled:
		rest = quietFor / 2
	case s.kind >= command && !s.work.canSee(s.pid):
		rest = quietFor
	case s.kind >= command:
		// One that has had next to nothing to do has started nothing.
		rest = min(quietFor, 4*s.progress.busyAt.Sub(s.at))
	}
	if goal == settled {
		return latest(s.progress.busyAt.Add(rest), s.motion.changedAt.Add(quietFor))
	}
	return s.progress.busyAt.Add(rest)
}

func (s *settling) isLongStill() bool {
	return s.kind >= command && time.Since(s.motion.changedAt) > longStillness && s.progress.stageAge() > longStillness
}

// timersMatterUntil is how long a timer of an idle application may yet bring the action's effect.
func (s *settling) timersMatterUntil(goal goal) (until time.Time) {
	switch {
	case s.isLongStill():
	case s.kind == start:
		until = s.progress.busyAt.Add(startupRest)
	case s.closesWithin > 0:
		until = s.progress.busyAt.Add(s.closesWithin)
	}
	if goal == settled && s.kind != passive && !s.motion.changed {
		return latest(until, s.at.Add(answerWait))
	}
	return until
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
