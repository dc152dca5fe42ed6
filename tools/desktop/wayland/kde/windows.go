//go:build linux

package kde

import (
	"image"
	"os"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
	"reins/tools/desktop/wayland/portal"
)

type state struct {
	portal.Position
	Focus desktop.WindowID
}

// state also tells the watcher of a motion that is not reins's.
func (d *Display) state() (state, error) {
	now, err := ask[state](d, "state", 0)
	origin := d.Origin()
	now.X, now.Y = now.X-float64(origin.X), now.Y-float64(origin.Y)
	if err == nil && d.remote.MovedByPerson(now.Position) {
		d.report(desktop.Activity{Kind: desktop.Motion})
	}
	return now, err
}

func (d *Display) where() (portal.Position, error) {
	now, err := d.state()
	return now.Position, err
}

// Focused returns the window that keys go to. It comes before each character, so it also looks for the person's modifiers.
func (d *Display) Focused() (desktop.WindowID, error) {
	settle := d.Sync
	if d.keyboard.typing.Load() {
		settle = d.probe
	}
	if err := settle(); err != nil {
		return desktop.NoWindow, err
	}
	now, err := d.state()
	return now.Focus, err
}

type window struct {
	desktop.Window
	// Frame has KWin's title bar, and Surface the application's own shadow.
	Frame, Surface wayland.Box
	// Shell is the bare desktop or a panel, and Popup anything else that is no ordinary window.
	Shell, Popup bool
}

// all leaves the ring out.
func (d *Display) all(keep func(window) bool) (kept []window, err error) {
	all, err := ask[[]window](d, "windows", 0)
	for _, w := range all {
		if w.PID != os.Getpid() && keep(w) {
			w.Bounds = w.Frame.Rectangle().Intersect(w.Surface.Rectangle()).Sub(d.Origin())
			kept = append(kept, w)
		}
	}
	return kept, err
}

func (d *Display) list(popups bool) (list []desktop.Window, err error) {
	all, err := d.all(func(w window) bool { return popups || !w.Popup })
	for _, w := range all {
		list = append(list, w.Window)
	}
	return list, err
}

// List returns the windows of all workspaces.
func (d *Display) List() ([]desktop.Window, error) { return d.list(false) }

// Describe returns one of them, or a menu.
func (d *Display) Describe(id desktop.WindowID) (desktop.Window, error) {
	return desktop.Describe(func() ([]desktop.Window, error) { return d.list(true) }, id)
}

// At returns the window at a point, and none under a panel.
func (d *Display) At(point image.Point) (desktop.WindowID, error) {
	there, err := d.all(func(w window) bool { return !w.Hidden && point.Add(d.Origin()).In(w.Frame.Rectangle()) })
	if len(there) == 0 || there[0].Shell {
		return desktop.NoWindow, err
	}
	return there[0].ID, err
}

// Activate raises and focuses a window, and goes to its workspace.
func (d *Display) Activate(id desktop.WindowID) error {
	_, err := ask[bool](d, "activate", uint64(id))
	return err
}
