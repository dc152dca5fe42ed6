//go:build linux

package gnome

import (
	"context"
	"image"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
)

type window struct {
	desktop.Window
	Frame wayland.Box
	// Popup is a menu or a tooltip.
	Popup bool
}

func (d *Display) all() (all []window, err error) {
	all, err = ask[[]window](context.Background(), d, "windows")
	for i := range all {
		all[i].Bounds = all[i].Frame.Rectangle()
	}
	return all, err
}

func (d *Display) list(popups bool) (list []desktop.Window, err error) {
	all, err := d.all()
	for _, w := range all {
		if popups || !w.Popup {
			list = append(list, w.Window)
		}
	}
	return list, err
}

// List returns the windows of all workspaces.
func (d *Display) List() ([]desktop.Window, error) { return d.list(false) }

// Describe returns one of them, or a menu.
func (d *Display) Describe(id desktop.WindowID) (desktop.Window, error) {
	return desktop.Describe(func() ([]desktop.Window, error) { return d.list(true) }, id)
}

// At returns the window at a point, and none under the shell's own panels and overview.
func (d *Display) At(point image.Point) (desktop.WindowID, error) {
	return ask[desktop.WindowID](context.Background(), d, "windowAt", point.X, point.Y)
}

// Activate raises and focuses a window, and leaves the overview.
func (d *Display) Activate(id desktop.WindowID) error { return d.call("activate", id) }

// CatchUp waits until the window's application has read its events.
func (d *Display) CatchUp(ctx context.Context, id desktop.WindowID) (bool, error) {
	return wayland.CatchUp(ctx, d, id, d.socket)
}
