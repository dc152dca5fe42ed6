package seat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// recheckFor is how long background workers are watched, ahead of an action, to find those that have finished.
	recheckFor = 50 * time.Millisecond
	// managerLife is how long the window manager is taken to stay the same process.
	managerLife = time.Second
)

// workload follows the processes that an action has set to work.
type workload struct {
	desk     desktop.Desktop
	activity intake.Activity
	// background are the workers, and unanswered the connections, that a wait has given up on. They hold up no later wait.
	background map[intake.Worker]bool
	unanswered map[intake.Connection]bool
	// manager and compositor are the desktop's processes, as found at managerAt.
	manager, compositor int
	managerAt           time.Time

	// The rest is about the last action.

	// apps own the windows that it has involved. services are the desktop's processes that act for them.
	apps, services []int
	// earlier were at work ahead of it, and have not been found idle since.
	earlier []intake.Worker
	// seenAt is when each worker was last found at work.
	seenAt map[intake.Worker]time.Time
	// cursorWasBusy says that the busy cursor is not its doing.
	cursorWasBusy bool
}

func newWorkload(desk desktop.Desktop, activity intake.Activity) workload {
	return workload{
		desk: desk, activity: activity,
		background: map[intake.Worker]bool{}, unanswered: map[intake.Connection]bool{}, seenAt: map[intake.Worker]time.Time{},
	}
}

func (w *workload) restart() {
	w.apps, w.services, w.earlier, w.cursorWasBusy = nil, nil, nil, false
	clear(w.seenAt)
	if managed, ok := w.desk.(desktop.Managed); ok && time.Since(w.managerAt) > managerLife {
		w.managerAt = time.Now()
		w.manager, w.compositor = managed.ManagerProcesses()
	}
}

// follow adds an application's process, if it is known.
func (w *workload) follow(pid int) {
	if pid != 0 && !slices.Contains(w.apps, pid) {
		w.apps = append(w.apps, pid)
	}
}

// beforeCommand finds out what goes on anyway, so that it is not taken for the command's doing.
func (w *workload) beforeCommand(ctx context.Context) {
	if len(w.apps) > 0 {
		w.services = w.activity.Services(w.apps[0])
	}
	w.earlier, w.cursorWasBusy = w.sweep(), w.cursorIsBusy()
	w.dropFinished(ctx)
}

// dropFinished takes the workers that have come to rest out of the background. A job stays there, as the next one is another worker.
func (w *workload) dropFinished(ctx context.Context) {
	resting := map[intake.Worker]int{}
	for worker := range w.background {
		if worker.Kind != intake.Job && !slices.Contains(w.earlier, worker) {
			resting[worker], _ = w.activity.Wakes(worker) // one that has ended rests for good
		}
	}
	for began := time.Now(); len(resting) > 0 && time.Since(began) < recheckFor && control.Sleep(ctx, quietPoll/2) == nil; {
		maps.DeleteFunc(resting, func(worker intake.Worker, before int) bool {
			now, _ := w.activity.Wakes(worker)
			return now != before
		})
	}
	for worker := range resting {
		delete(w.background, worker)
	}
}

func (w *workload) sweep() []intake.Worker {
	desktops := slices.DeleteFunc(append([]int{w.manager, w.compositor}, w.services...), func(pid int) bool { return pid == 0 })
	return append(w.activity.Working(w.apps), w.activity.WorkingIn(desktops)...)
}

// working returns the workers that are at work now, but for those in the background.
func (w *workload) working() []intake.Worker {
	workers, now := w.sweep(), time.Now()
	for _, worker := range workers {
		w.seenAt[worker] = now
	}
	w.earlier = slices.DeleteFunc(w.earlier, func(worker intake.Worker) bool { return !slices.Contains(workers, worker) })
	return slices.DeleteFunc(workers, func(worker intake.Worker) bool { return w.background[worker] })
}

// handlesInput reports whether the worker is the main thread of one of the applications.
func (w *workload) handlesInput(worker intake.Worker) bool {
	return worker.Kind == intake.MainThread && slices.Contains(w.apps, worker.PID)
}

// isUnrelated reports whether a worker is a terminal's command, or one that was at work already.
// An application's main thread never is: it may have been drawing the previous action's result.
func (w *workload) isUnrelated(worker intake.Worker) bool {
	return worker.Kind == intake.Job || slices.Contains(w.earlier, worker) && !w.handlesInput(worker)
}

func (w *workload) giveUpOn(worker intake.Worker) { w.background[worker] = true }

// giveUpOnRecent gives up on all that have been at work within the last span.
func (w *workload) giveUpOnRecent(span time.Duration) {
	for worker, at := range w.seenAt {
		if time.Since(at) < span {
			w.giveUpOn(worker)
		}
	}
}

func (w *workload) giveUpOnRequests(requests []intake.Connection) {
	for _, connection := range requests {
		w.unanswered[connection] = true
	}
}

// hasSeenWork reports whether any worker has been found busy since the action.
func (w *workload) hasSeenWork() bool { return len(w.seenAt) > 0 }

// awaitRest reports whether a moment came, within the limit, at which nothing was at work.
func (w *workload) awaitRest(ctx context.Context, limit time.Duration) (bool, error) {
	return poll(ctx, limit, func() (bool, error) { return len(w.working()) == 0, nil })
}

// canSee reports whether it can be told when a process has finished.
func (w *workload) canSee(pid int) bool {
	main := intake.Worker{PID: pid}
	_, visible := w.activity.Wakes(main)
	return visible && !w.background[main]
}

// sleepsThrough reports whether a process's main thread wakes no more often than allowed during a round trip.
// One that is in the middle of something also sleeps, but wakes for each reply of the display or a bus.
func (w *workload) sleepsThrough(pid, allowed int, roundTrip func() error) (bool, error) {
	main := intake.Worker{PID: pid}
	before, visible := w.activity.Wakes(main)
	if err := roundTrip(); err != nil {
		return false, err
	}
	after, _ := w.activity.Wakes(main) // it may have ended, and then counts 0
	if !visible || w.background[main] || after-before <= allowed {
		return true, nil
	}
	w.seenAt[main] = time.Now()
	return false, nil
}

// requests returns the connections on which the applications wait for an answer to what they have sent since a time.
func (w *workload) requests(since time.Time) []intake.Connection {
	return slices.DeleteFunc(w.activity.Requests(w.apps, time.Since(since)), func(c intake.Connection) bool { return w.unanswered[c] })
}

func (w *workload) cursorIsBusy() bool {
	reader, ok := w.desk.(desktop.CursorReader)
	return ok && !w.cursorWasBusy && reader.CursorIsBusy()
}

var errSilent = errors.New("the window does not answer")

// ping waits until a window has read all its input, or fails with errSilent. For one that cannot say so, it returns at once.
func (w *workload) ping(ctx context.Context, window desktop.WindowID, limit time.Duration) error {
	control.ExtendClocks(ctx, limit)
	defer func(began time.Time) { control.ExtendClocks(ctx, time.Since(began)-limit) }(time.Now())
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSilent)
	defer cancel()
	_, err := w.desk.CatchUp(ctx, window)
	return err
}

// awaitAnswer waits until a window has read its input and nothing is at work. It goes on quietly at the limits, as the keys that follow have their own.
func (w *workload) awaitAnswer(ctx context.Context, window desktop.WindowID) error {
	if err := w.ping(ctx, window, workLimit); err != nil && !errors.Is(err, errSilent) {
		return err
	}
	_, err := w.awaitRest(ctx, unrelatedLimit)
	return err
}
