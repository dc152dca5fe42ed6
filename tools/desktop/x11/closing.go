//go:build linux

package x11

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// Closing describes how a window reacts to a request to close.
type Closing struct {
	// Listens says that the window takes requests to close.
	Listens bool
	// Dialog says that it belongs to another window, and Modal that it blocks that one.
	Dialog, Modal bool
}

// ClosingOf returns the zero value for a window that has closed.
func (d *Display) ClosingOf(id desktop.WindowID) Closing {
	window := xproto.Window(id)
	has := func(property, atom string) bool {
		atoms, _ := d.conn.uint32s(window, property)
		return slices.Contains(atoms, uint32(d.conn.Atom(atom)))
	}
	owners, _ := d.conn.uint32s(window, "WM_TRANSIENT_FOR")
	modal := has("_NET_WM_STATE", "_NET_WM_STATE_MODAL")
	return Closing{Listens: has("WM_PROTOCOLS", "WM_DELETE_WINDOW"), Dialog: modal || len(owners) > 0, Modal: modal}
}

// AskToClose does what a window's close button does. The application reads
// the request after all input that was sent before it, and may refuse.
func (d *Display) AskToClose(id desktop.WindowID) error {
	window := xproto.Window(id)
	d.sendMessage(window, 0, window, "WM_PROTOCOLS", uint32(d.conn.Atom("WM_DELETE_WINDOW")), xproto.TimeCurrentTime)
	return d.Sync()
}
