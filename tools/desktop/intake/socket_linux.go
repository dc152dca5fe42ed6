package intake

import (
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var native = binary.NativeEndian

// Sockets are Unix sockets of another process, by their inodes.
type Sockets []uint32

// Connections returns a process's connections to the servers whose socket name matches.
func Connections(pid int, matches func(server string) bool) Sockets {
	return slices.DeleteFunc(socketsOf(pid), func(inode uint32) bool { return !matches(diagnose(diagnose(inode).peer).name) })
}

// onlyXConnection is empty for a process that has several, as a library may open one that it never reads.
func onlyXConnection(pid int) Sockets {
	all := Connections(pid, func(server string) bool { return strings.Contains(server, "/.X11-unix/X") })
	if len(all) != 1 {
		return nil
	}
	return all
}

// Unread reports whether bytes wait for the process to read them.
func (s Sockets) Unread() bool {
	return slices.ContainsFunc(s, func(inode uint32) bool { return diagnose(inode).unread > 0 })
}

func socketsOf(pid int) (inodes Sockets) {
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

func diagnose(inode uint32) (d diagnosis) {
	const (
		showName, showPeer, showQueues = 1, 4, 16
		name, peer, queues             = 0, 2, 4
		requestSize, answerHead        = 40, 32
		all                            = ^uint32(0)
	)
	answer, size := make([]byte, 512), 0
	found := func() bool { return size >= answerHead && native.Uint16(answer[4:]) == unix.SOCK_DIAG_BY_FAMILY }
	for kernel := range askKernel(0, requestSize, unix.AF_UNIX, all, inode, showName|showPeer|showQueues, all, all) {
		size, _ = unix.Read(kernel, answer) // the size tells
		if found() {
			break
		}
	}
	if !found() {
		return d
	}
	for kind, value := range attributes(answer[answerHead:size]) {
		switch kind {
		case name:
			d.name = strings.TrimRight(string(value), "\x00")
		case peer:
			d.peer = native.Uint32(value)
		case queues:
			d.unread = native.Uint32(value)
		}
	}
	return d
}

// attributes yields the kind and the value of each netlink attribute.
func attributes(data []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for rest := data; len(rest) >= 4; {
			length := int(native.Uint16(rest))
			if !yield(native.Uint16(rest[2:]), rest[4:length]) {
				return
			}
			rest = rest[min(len(rest), (length+3)&^3):]
		}
	}
}
