//go:build linux

package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// ownClass is the application that the ring and the recording's mark say they belong to.
const ownClass = "reins"

// popups returns the unmanaged windows in view that can be clicked, frontmost first.
func (d *Display) popups() (popups []desktop.Window, err error) {
	const smallest = 8 // toolkits keep tiny windows for their own ends
	ids, err := d.stack(false)
	asked := make([]xproto.GetWindowAttributesCookie, len(ids))
	for i, id := range ids {
		asked[i] = xproto.GetWindowAttributes(d.conn.Conn, xproto.Window(id))
	}
	for i, id := range slices.Backward(ids) {
		state, closed := asked[i].Reply()
		if closed != nil || !state.OverrideRedirect || state.MapState != xproto.MapStateViewable || state.Class != xproto.WindowClassInputOutput {
			continue
		}
		window, closed := d.Describe(desktop.WindowID(id))
		shown := window.Bounds.Intersect(d.Bounds())
		if closed != nil || window.App == ownClass || window.Kind == desktop.Tooltip || min(shown.Dx(), shown.Dy()) < smallest {
			continue
		}
		if d.hasType(window.ID, "_NET_WM_WINDOW_TYPE_DND", "_NET_WM_WINDOW_TYPE_NOTIFICATION") || d.isFrame(window.ID) {
			continue
		}
		if window.PID == 0 {
			window.PID = d.ProcessOf(window.ID)
		}
		popups = append(popups, window)
	}
	return popups, err
}

// isFrame reports whether a window is neither an application's nor a menu: it is the window manager's, or it has gone.
func (d *Display) isFrame(id desktop.WindowID) bool {
	window := xproto.Window(id)
	if d.isClient(window) {
		return false
	}
	state, stateErr := xproto.GetWindowAttributes(d.conn.Conn, window).Reply()
	tree, treeErr := xproto.QueryTree(d.conn.Conn, window).Reply()
	// Some window managers make their frames unmanaged windows, as menus are.
	return stateErr != nil || treeErr != nil || !state.OverrideRedirect || slices.ContainsFunc(tree.Children, d.isClient)
}

// frameOf returns a window's bounds with what the window manager has put around it.
func (d *Display) frameOf(window desktop.Window) (frame image.Rectangle, isPanel bool) {
	frame = window.Bounds
	// A window that has just closed has no properties.
	if extents, _ := d.conn.uint32s(xproto.Window(window.ID), "_NET_FRAME_EXTENTS"); len(extents) == 4 {
		left, right, top, bottom := int(extents[0]), int(extents[1]), int(extents[2]), int(extents[3])
		frame = image.Rectangle{Min: frame.Min.Sub(image.Pt(left, top)), Max: frame.Max.Add(image.Pt(right, bottom))}
	}
	return frame, d.hasType(window.ID, "_NET_WM_WINDOW_TYPE_DOCK", "_NET_WM_WINDOW_TYPE_DESKTOP")
}

func (d *Display) hasType(id desktop.WindowID, names ...string) bool {
	types, _ := d.conn.uint32s(xproto.Window(id), "_NET_WM_WINDOW_TYPE") // likewise
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(types, uint32(d.conn.Atom(name))) })
}
