//go:build linux

package wayland

import (
	"context"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

const (
	backlogPoll = 500 * time.Microsecond
	// fallbackPause is for an application whose socket cannot be seen, as behind Xwayland.
	fallbackPause = 15 * time.Millisecond
)

// Buffered makes a back end that uses CatchUp a desktop.Buffering.
type Buffered struct{}

// Buffers is a marker method, and does nothing.
func (Buffered) Buffers() {}

// CatchUp waits until a window's process has read all that the compositor at a socket has sent it.
// Wayland has no ping for reins to send, and a compositor disconnects a client that falls far behind.
func CatchUp(ctx context.Context, d desktop.Desktop, id desktop.WindowID, compositor string) (told bool, err error) {
	if err := d.Sync(); err != nil {
		return false, err
	}
	window, _ := d.Describe(id) // one that has closed has no process
	sockets := intake.Connections(window.PID, func(server string) bool { return server == compositor })
	for pause := backlogPoll; ; {
		if len(sockets) == 0 {
			pause = fallbackPause
		} else if !sockets.Unread() {
			return true, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		if len(sockets) == 0 || ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
	}
}
