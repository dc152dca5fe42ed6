//go:build linux

package sway

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
)

// node is one of sway's tree. Only a window has a PID.
type node struct {
	ID         desktop.WindowID
	Name       string
	PID        int
	Visible    bool
	Rect       wayland.Box
	Inside     wayland.Box            `json:"window_rect"`
	App        string                 `json:"app_id"`
	X11        struct{ Class string } `json:"window_properties"`
	Fullscreen int                    `json:"fullscreen_mode"`
	Nodes      []node
	Floating   []node `json:"floating_nodes"`
}

// windows returns those below a node, frontmost first.
func (n node) windows(origin image.Point) (all []desktop.Window) {
	if n.PID != 0 {
		bounds := n.Inside.Rectangle().Add(n.Rect.Rectangle().Min).Sub(origin)
		return []desktop.Window{{ID: n.ID, Title: n.Name, App: cmp.Or(n.App, n.X11.Class), PID: n.PID, Bounds: bounds, Hidden: !n.Visible}}
	}
	slices.Reverse(n.Floating)
	children := slices.Concat(n.Floating, n.Nodes)
	slices.SortStableFunc(children, func(a, b node) int { return b.Fullscreen - a.Fullscreen })
	for _, child := range children {
		all = append(all, child.windows(origin)...)
	}
	return all
}

// List returns the windows of all workspaces.
func (d *Display) List() ([]desktop.Window, error) {
	root, err := ask[node](d.ipc, getTree, "")
	return root.windows(d.Origin()), err
}

// Describe returns one of them.
func (d *Display) Describe(id desktop.WindowID) (desktop.Window, error) {
	return desktop.Describe(d.List, id)
}

// At returns the window at a point. Menus and bars are not in sway's tree.
func (d *Display) At(point image.Point) (desktop.WindowID, error) {
	windows, err := d.List()
	return desktop.WindowAt(windows, point).ID, err
}

// Focused returns the node that has the keyboard, which on an empty workspace is no window.
func (d *Display) Focused() (desktop.WindowID, error) {
	// Sync first, so that the answer is not from before the last key.
	if err := d.Sync(); err != nil {
		return desktop.NoWindow, err
	}
	seats, err := ask[[]struct{ Focus desktop.WindowID }](d.ipc, getSeats, "")
	if err != nil || len(seats) == 0 {
		return desktop.NoWindow, err
	}
	if id := seats[0].Focus; d.lastFocus.Load() == uint64(id) {
		return id, nil
	} else if _, err := d.Describe(id); err == nil {
		d.lastFocus.Store(uint64(id))
		return id, nil
	}
	return desktop.NoWindow, nil
}

// Activate focuses a window, and goes to its workspace.
func (d *Display) Activate(id desktop.WindowID) error {
	return d.ipc.run(fmt.Sprintf("[con_id=%d] focus", id))
}
