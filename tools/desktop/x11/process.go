//go:build linux

package x11

import (
	"github.com/jezek/xgb/res"

	"reins/tools/desktop"
)

const resourceName = "X-Resource"

// ProcessOf asks the server who is at the other end of the window's connection. A window's own
// _NET_WM_PID may be missing, or be a number from a sandbox or from another machine.
func (d *Display) ProcessOf(id desktop.WindowID) int {
	if !d.knowsProcesses || id == desktop.NoWindow {
		return 0
	}
	reply, err := res.QueryClientIds(d.conn.Conn, 1, []res.ClientIdSpec{{Client: uint32(id), Mask: res.ClientIdMaskLocalClientPID}}).Reply()
	if err != nil || len(reply.Ids) == 0 || len(reply.Ids[0].Value) == 0 {
		return 0
	}
	return d.address.machine().HostPID(int(reply.Ids[0].Value[0]))
}
