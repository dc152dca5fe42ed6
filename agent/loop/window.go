package loop

import (
	"context"
	"slices"
	"time"

	"reins/agent/planner"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// closedWindow is an ID that no window has. Keys that are meant for it fail, and do not go to another.
const closedWindow = ^desktop.WindowID(0)

// windowTracker follows the window that a script's next keys would go to, so that the script can return
// there after the person has been in the dashboard or a terminal to carry it on. Its zero value follows none.
type windowTracker struct {
	enabled bool
	mask    func(string) string
	// current is nil until the script has a window, and from a launch until that program has one.
	current *store.Window
	// launchedOver had the focus at the last launch; it is NoWindow once another has it.
	launchedOver desktop.WindowID
	// resumed says that the run has had its desktop, and so has looked for the last run's window.
	resumed bool
	// covered says that the run has found that window, and has not brought it forward yet.
	covered bool
}

// resume has a script that is carried on take up the window that it was in, once.
func (w *windowTracker) resume(ctx context.Context, session *seat.Session, tracker planner.Tracker) error {
	first := !w.resumed
	w.resumed = true
	if !first || w.current == nil {
		return nil
	}
	open, err := control.Abandonable(ctx, session.Desktop().List)
	if err != nil {
		return err
	}
	window, found := findAgain(open, *w.current, tracker.Cursor().Row > 0)
	if !found {
		session.ReturnTo(closedWindow)
		return nil
	}
	w.set(window)
	w.covered = true
	session.ReturnTo(window.ID)
	return nil
}

// findAgain prefers the very window to one that was opened again under its title. A new row can begin in its application's only window.
func findAgain(open []desktop.Window, was store.Window, newRow bool) (desktop.Window, bool) {
	open = slices.DeleteFunc(open, func(w desktop.Window) bool { return w.App != was.App })
	for _, matches := range []func(desktop.Window) bool{
		func(w desktop.Window) bool { return uint64(w.ID) == was.ID && w.PID == was.PID },
		func(w desktop.Window) bool { return w.Title == was.Title },
		func(w desktop.Window) bool { return newRow && len(open) == 1 && w.App != "" },
	} {
		if at := slices.IndexFunc(open, matches); at >= 0 {
			return open[at], true
		}
	}
	return desktop.Window{}, false
}

func (w *windowTracker) set(window desktop.Window) {
	w.current = &store.Window{ID: uint64(window.ID), PID: window.PID, App: window.App, Title: w.mask(window.Title)}
	w.launchedOver = desktop.NoWindow
}

// coveredFor reports, once, that the window must be raised ahead of a call: an image cannot be found under another window.
func (w *windowTracker) coveredFor(from *Loop, next planner.Call) (title string, covered bool) {
	if !w.covered || next.Position == 0 {
		return "", false
	}
	_, action, _ := from.tools.Prepare(next.Tool, next.Args, *from.view) // a faulty step looks for nothing
	pictured, ok := action.(tools.Pictured)
	if !ok || len(pictured.Images()) == 0 {
		return "", false
	}
	w.covered = false
	return w.current.Title, true
}

// avoidDashboard turns a script's keys back to its own window if the dashboard has come in front unnoticed.
func (w *windowTracker) avoidDashboard(ctx context.Context, session *seat.Session) {
	if w.current == nil || session == nil {
		return
	}
	meant, _ := session.IntendedWindow(ctx, nil) // there may be none
	if seat.ShowsDashboard(meant) && uint64(meant.ID) != w.current.ID {
		session.ReturnTo(desktop.WindowID(w.current.ID))
	}
}

// noteStep brings the window up to date after a step. session is nil while the run has no desktop.
func (w *windowTracker) noteStep(ctx context.Context, session *seat.Session, c *call, failure error) {
	foundOnScreen := c.tool.Waits && slices.Contains(c.scopes, hitl.Screen) && failure == nil
	switch {
	case !w.enabled || session == nil || c.tool.Nests:
		return
	case failure != nil && c.tool.SendsInput:
		// Whatever has the focus now may be what made the step fail.
		if c.step.Effect && c.aim.Window.ID != desktop.NoWindow {
			w.set(c.aim.Window)
		}
		return
	case failure == nil && (c.tool.SendsInput || c.tool.Scope == hitl.Launch):
		w.current, w.launchedOver, w.covered = nil, c.focusBefore, false
	case w.current == nil && w.launchedOver == desktop.NoWindow && !foundOnScreen:
		return // the focus is still where the person started the script
	}
	// A frozen desktop must not hold up the step's end.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	// A stop has ended ctx by now, and leaves just enough time to look.
	meant, _ := control.Abandonable(ctx, func() (desktop.Window, error) { return session.IntendedWindow(context.WithoutCancel(ctx), nil) })
	if meant.ID != desktop.NoWindow && meant.ID != w.launchedOver && !seat.ShowsDashboard(meant) {
		w.set(meant)
	}
}
