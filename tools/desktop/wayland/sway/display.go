//go:build linux

// Package sway is the desktop back end for sway: wlroots's protocols, and sway's own socket for windows and chords.
package sway

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
)

// Display is a desktop.Desktop and a desktop.Watcher.
type Display struct {
	*wayland.Conn
	wayland.Buffered
	*wayland.Devices
	*wayland.Capturer
	*wayland.Ring
	*wayland.Clipboard
	socket      string
	ipc, events *ipc
	lastFocus   atomic.Uint64 // known to be a window

	mu     sync.Mutex
	chords [][]desktop.Key
}

var (
	_ desktop.Desktop = (*Display)(nil)
	_ desktop.Watcher = (*Display)(nil)
)

// Open connects to sway's two sockets.
func Open(waylandSocket, swaySocket string) (_ *Display, err error) {
	d := &Display{socket: waylandSocket}
	d.Conn, err = wayland.Dial(waylandSocket)
	if err != nil {
		return nil, err
	}
	var faults [6]error
	d.Devices, faults[0] = d.NewDevices()
	d.Capturer, faults[1] = d.NewCapturer()
	d.Ring, faults[2] = d.NewRing("reins-ring")
	d.Clipboard, faults[3] = d.NewClipboard()
	d.ipc, faults[4] = dial(swaySocket)
	d.events, faults[5] = dial(swaySocket)
	if err := errors.Join(faults[:]...); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close gives the chords back, unless sway is frozen.
func (d *Display) Close() {
	if d.ipc != nil {
		_ = d.ipc.SetDeadline(time.Now().Add(100 * time.Millisecond))
		_ = d.rebind("unbindsym") // at worst they go on doing nothing
		_ = d.ipc.Close()
	}
	if d.events != nil {
		_ = d.events.Close()
	}
	d.Conn.Close()
}

// KeepAwake starts the idle time afresh.
func (d *Display) KeepAwake() {
	_ = d.ipc.run("seat - cursor move 0 0") // a loss shows in the next action
}

// CatchUp waits until the window's application has read its events.
func (d *Display) CatchUp(ctx context.Context, id desktop.WindowID) (bool, error) {
	return wayland.CatchUp(ctx, d, id, d.socket)
}
