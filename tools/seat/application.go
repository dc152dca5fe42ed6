package seat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// workLimit is how long an application may work on an action, or leave a ping unanswered.
	workLimit = 8 * time.Second
	// longWorkLimit takes its place for a program that is starting, and where nobody will look before the next step.
	longWorkLimit = 20 * time.Second
	// unrelatedLimit is for work that may have nothing to do with the action, or may go on for hours: see isUnrelated.
	unrelatedLimit = 700 * time.Millisecond
	// quietLimit ends the wait for a screen that keeps changing although no application is at work, or that did so before the action.
	quietLimit = time.Second
	// animationLimit ends it for an application that keeps drawing.
	animationLimit = 3 * time.Second
	// answerWakes is how often an idle thread leaves the processor to answer a ping:
	// once for the server that it wakes, and once to sleep again.
	answerWakes = 2
)

// workLimitFor returns how long an application may stay busy in one stage.
func workLimitFor(kind actionKind, goal goal) time.Duration {
	if goal == handled || kind == start {
		return longWorkLimit
	}
	return workLimit
}

// application tells whether the application that has the focus has finished with an action.
type application struct {
	desk     desktop.Desktop
	motion   *motion
	work     *workload
	progress progress

	focus desktop.WindowID
	pid   int // the focused window's
	// answeredAt is when it first answered a ping, and so had read all the input.
	answeredAt time.Time
}

func (a *application) setFocus(window desktop.WindowID) {
	a.focus, a.pid = window, processOf(a.desk, window)
	a.work.follow(a.pid)
}

// isWorking reports whether a worker is busy whose limit has not run out. It gives up on the others, and on animations.
// A spinner that turns while the application is waiting for a server is no such animation.
func (a *application) isWorking(limit time.Duration, waiting bool) bool {
	workers := a.work.working()
	if !waiting && a.isAnimation(workers) {
		a.motion.giveUp()
		a.work.giveUpOnRecent(quietLimit)
		return false
	}
	working := false
	for _, worker := range workers {
		unrelated := a.work.isUnrelated(worker) || a.motion.isAnimated() && !a.work.handlesInput(worker)
		if age := a.progress.stageAge(); age < unrelatedLimit || age < limit && !unrelated {
			working = true
			continue
		}
		a.work.giveUpOn(worker)
		a.progress.gaveUp = a.progress.gaveUp || !a.motion.isAnimated()
	}
	return working
}

// isAnimation reports whether the screen has kept changing for too long to be the action's result taking shape.
func (a *application) isAnimation(workers []intake.Worker) bool {
	moving := a.motion.movingFor(a.progress.advancedAt)
	switch {
	case moving < quietLimit:
		return false
	case a.motion.movedBefore() || !a.work.hasSeenWork():
		return true
	}
	// A main thread that never rests is at work on something, and shows its progress.
	return moving >= animationLimit && !slices.ContainsFunc(workers, a.work.handlesInput)
}

// confirmIdle makes sure that the application and the window manager are not merely asleep in the middle of something.
// It also returns true when it gives up.
func (a *application) confirmIdle(ctx context.Context, limit time.Duration) (bool, error) {
	left, pinged, rests := limit-a.progress.stageAge(), time.Now(), false
	idle, err := a.work.sleepsThrough(a.pid, answerWakes, func() (err error) {
		if err := inOrder(func() error { return a.work.ping(ctx, a.focus, max(left, unrelatedLimit)) }, a.desk.Sync); err != nil {
			return err
		}
		// The ping has woken it, so its going back to sleep is waited for.
		rests, err = a.work.awaitRest(ctx, quietPoll)
		return err
	})
	if errors.Is(err, errSilent) || err == nil && !idle && left <= 0 {
		a.work.giveUpOn(intake.Worker{PID: a.pid})
		a.progress.gaveUp = true
		return true, nil
	}
	late := a.answeredAt.IsZero() && time.Since(pinged) > quietFor/2
	a.answeredAt = cmp.Or(a.answeredAt, time.Now())
	if late {
		a.progress.advance()
	}
	if late || !idle || !rests || err != nil {
		return false, err
	}
	idle, err = a.work.sleepsThrough(a.work.manager, 0, func() error { return inOrder(a.desk.Sync, a.desk.Sync) })
	// A manager that never rests is a compositor too, and draws somebody's video.
	return idle || a.progress.stageAge() >= quietLimit, err
}

// isStillBusy reports whether what a wait has given up on goes on. since is when the action began.
func (a *application) isStillBusy(ctx context.Context, since time.Time) bool {
	return len(a.work.activity.Working(a.work.apps)) > 0 ||
		len(a.work.activity.Requests(a.work.apps, time.Since(since))) > 0 ||
		errors.Is(a.work.ping(ctx, a.focus, quietFor), errSilent)
}
