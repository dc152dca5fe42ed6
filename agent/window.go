package agent

import (
	"context"
	"encoding/json"
	"slices"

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

// workWindow follows the window that a script's next keys would go to, so that the script can
// return there after the person has been in the dashboard or a terminal to carry it on.
type workWindow struct {
	// current is nil until the script has a window, and from a launch until that program has one.
	current *store.Window
	// launchedOver had the focus at the last launch; it is NoWindow once another has it.
	launchedOver desktop.WindowID
	// covered says that the run is carried on, and has not brought its window forward yet.
	covered bool
}

// followsWindow is false on a private desktop, which nobody else uses and which ends with its run.
func (r *run) followsWindow() bool { return r.script != nil && r.Desktop == MainDesktop }

// returnToWindow has a script that is carried on take up the window that it was in.
func (r *run) returnToWindow(ctx context.Context) error {
	if !r.followsWindow() || r.script.Cursor().Window == nil {
		return nil
	}
	cursor, session := r.script.Cursor(), r.env.Load().Seat
	open, err := control.Abandonable(ctx, session.Desktop().List)
	if err != nil {
		return err
	}
	r.window.current = cursor.Window
	if window, found := findAgain(open, *cursor.Window, cursor.Row > 0); found {
		r.window.current, r.window.covered = r.windowFor(window), true
		session.ReturnTo(window.ID)
	} else {
		session.ReturnTo(closedWindow)
	}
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

func (r *run) windowFor(window desktop.Window) *store.Window {
	return &store.Window{ID: uint64(window.ID), PID: window.PID, App: window.App, Title: r.mask(window.Title)}
}

// uncoverFor brings the window forward, as a step of its own, ahead of a step that looks for an image, which cannot be found under another window.
func (r *run) uncoverFor(ctx context.Context, next planner.Call) {
	if !r.window.covered || !r.scripted() || !r.tools.Has("focus") {
		return
	}
	_, action, _ := r.tools.Prepare(next.Tool, next.Args, r.env.Load().View) // a faulty step looks for nothing
	if pictured, ok := action.(tools.Pictured); ok && len(pictured.Images()) > 0 {
		r.window.covered = false
		args, _ := json.Marshal(map[string]string{"title": r.window.current.Title}) // text cannot fail
		r.step(ctx, planner.Call{Tool: "focus", Args: args})                        // if it fails, the image is not found
	}
}

// avoidDashboard turns a script's keys back to its own window if the dashboard has come in front unnoticed.
func (w workWindow) avoidDashboard(ctx context.Context, session *seat.Session) {
	if w.current == nil {
		return
	}
	if meant, _ := session.Meant(ctx, nil); seat.ShowsDashboard(meant) && uint64(meant.ID) != w.current.ID {
		session.ReturnTo(desktop.WindowID(w.current.ID))
	}
}

// noteWindow brings the work window up to date after a step.
func (r *run) noteWindow(ctx context.Context, c *call, failure error) {
	w := &r.window
	switch {
	case !r.followsWindow():
		return
	case failure != nil && c.tool.SendsInput:
		// Whatever has the focus now may be what made the step fail.
		if c.step.Effect && c.aim.Window.ID != desktop.NoWindow {
			w.current = r.windowFor(c.aim.Window)
		}
		return
	case c.tool.Scope == hitl.Launch && failure == nil:
		*w = workWindow{launchedOver: c.focusBefore}
	case c.tool.SendsInput:
		*w = workWindow{}
	case w.current == nil && w.launchedOver == desktop.NoWindow && (c.tool.Name != "wait" || !slices.Contains(c.scopes, hitl.Screen) || failure != nil):
		return // the focus is still where the person started the script
	}
	session := r.env.Load().Seat
	// A frozen desktop must not hold up the step's end.
	ctx, cancel := context.WithTimeout(ctx, lastPictureWait)
	defer cancel()
	// A stop has ended ctx by now, and leaves just enough time to look.
	meant, _ := control.Abandonable(ctx, func() (desktop.Window, error) { return session.Meant(context.WithoutCancel(ctx), nil) })
	if meant.ID != desktop.NoWindow && meant.ID != w.launchedOver && !seat.ShowsDashboard(meant) {
		w.current, w.launchedOver = r.windowFor(meant), desktop.NoWindow
	}
}
