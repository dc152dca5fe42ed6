//go:build linux

package x11

import (
	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// InputMethod returns the process that serves XIM. Each server lists a selection on the root window, and owns it while it runs.
func (d *Display) InputMethod() int {
	servers, _ := d.conn.uint32s(d.root, "XIM_SERVERS") // a lost connection fails the next key
	for _, server := range servers {
		reply, err := xproto.GetSelectionOwner(d.conn.Conn, xproto.Atom(server)).Reply()
		if err == nil && reply.Owner != 0 {
			return d.ProcessOf(desktop.WindowID(reply.Owner))
		}
	}
	return 0
}

// Server returns the process that owns the root window.
func (d *Display) Server() int { return d.ProcessOf(desktop.WindowID(d.root)) }
