package seat

import (
	"context"
	"slices"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	// launchWait is how long a new program may be idle with no window, and launchLimit how long it may be busy with none.
	launchWait  = 3 * time.Second
	launchLimit = 40 * time.Second
)

// launch is a program that has been started, and the desktop as it was before.
type launch struct {
	pid     int
	windows []desktop.Window
	focus   desktop.WindowID
	// handedOver says that the program has ended.
	handedOver bool
}

// findWindow returns the window with which the program has answered: a new one or, if it
// has handed its work to a copy that was running, one that has come forward or changed its title.
func (l *launch) findWindow(windows []desktop.Window, focus desktop.WindowID) (desktop.Window, bool) {
	for _, window := range windows {
		if window.Hidden || window.Kind == desktop.Splash {
			continue
		}
		at := slices.IndexFunc(l.windows, func(before desktop.Window) bool { return before.ID == window.ID })
		if at < 0 || l.handedOver && window.ID == focus && (focus != l.focus || window.Title != l.windows[at].Title) {
			return window, true
		}
	}
	return desktop.Window{}, false
}

// isStarting reports whether the program or a service that it may wait for is at work, or whether it shows a splash.
func (l *launch) isStarting(activity intake.Activity, windows []desktop.Window) bool {
	_, running := activity.Wakes(intake.Worker{PID: l.pid})
	l.handedOver = !running
	working := slices.Concat(activity.Working([]int{l.pid}), activity.WorkingIn(activity.Services(l.pid)))
	return len(working) > 0 || slices.ContainsFunc(windows, func(window desktop.Window) bool {
		return window.Kind == desktop.Splash && !listed(l.windows, window.ID)
	})
}

// Launching must come before a program is started, so that its window counts as new.
func (s *Session) Launching() {
	// A fault of the desktop will show in the next wait.
	windows, _ := s.desk.List()
	focus, _ := s.desk.Focused()
	s.update(func() { s.launching = launch{windows: windows, focus: focus} })
	_ = s.inTurn(context.Background(), func() error { return s.motion.beforeAction(false) })
}

// Started says that the run has started a program, which is likely to open a window.
func (s *Session) Started(pid int) {
	var started launch
	s.update(func() { started, s.baseline, s.launched = s.launching, nil, true })
	started.pid = pid
	after := s.newSettling(start)
	after.launch, after.timers.watch = &started, s.work.activity.WatchTimers(nil)
	s.noteAction(after)
}
