//go:build linux

package wayland

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"reins/tools/desktop"
)

const (
	backlogPoll = 500 * time.Microsecond
	// blindPause is for an application whose socket cannot be seen, as behind Xwayland.
	blindPause = 15 * time.Millisecond
)

// Buffered makes a back end that uses CatchUp a desktop.Buffering.
type Buffered struct{}

// Buffers only marks it.
func (Buffered) Buffers() {}

// CatchUp waits until a window's process has read all that the compositor at a socket has sent it.
// Wayland has no ping for reins to send, and a compositor disconnects a client that falls far behind.
func CatchUp(ctx context.Context, d desktop.Desktop, id desktop.WindowID, compositor string) (told bool, err error) {
	if err := d.Sync(); err != nil {
		return false, err
	}
	window, _ := d.Describe(id) // one that has closed has no process
	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	var sockets []uint32
	if err == nil {
		defer unix.Close(kernel)
		sockets = slices.DeleteFunc(socketsOf(window.PID), func(inode uint32) bool {
			return diagnose(kernel, diagnose(kernel, inode).peer).name != compositor
		})
	}
	for pause := backlogPoll; ; {
		if len(sockets) == 0 {
			pause = blindPause
		} else if !slices.ContainsFunc(sockets, func(inode uint32) bool { return diagnose(kernel, inode).unread > 0 }) {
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

func socketsOf(pid int) (inodes []uint32) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, file := range files {
		var inode uint32
		link, _ := os.Readlink(file) // it may have been closed since
		if _, other := fmt.Sscanf(link, "socket:[%d]", &inode); other == nil {
			inodes = append(inodes, inode)
		}
	}
	return inodes
}

// diagnosis is empty for what is no Unix socket, or no longer one.
type diagnosis struct {
	name         string
	peer, unread uint32
}

func diagnose(kernel int, inode uint32) (d diagnosis) {
	const (
		showName, showPeer, showQueues = 1, 4, 16
		name, peer, queues             = 0, 2, 4
		requestSize, answerHead        = 40, 32
		all                            = ^uint32(0)
	)
	var request []byte
	for _, word := range []uint32{requestSize, unix.NLM_F_REQUEST<<16 | unix.SOCK_DIAG_BY_FAMILY, 0, 0, unix.AF_UNIX, all, inode, showName | showPeer | showQueues, all, all} {
		request = le.AppendUint32(request, word)
	}
	answer, size := make([]byte, 512), 0
	if _, err := unix.Write(kernel, request); err == nil {
		size, _ = unix.Read(kernel, answer)
	}
	if size < answerHead || le.Uint16(answer[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return d
	}
	for rest := answer[answerHead:size]; len(rest) >= 4; {
		length := int(le.Uint16(rest))
		switch value := rest[4:length]; le.Uint16(rest[2:]) {
		case name:
			d.name = strings.TrimRight(string(value), "\x00")
		case peer:
			d.peer = le.Uint32(value)
		case queues:
			d.unread = le.Uint32(value)
		}
		rest = rest[min(len(rest), (length+3)&^3):]
	}
	return d
}
