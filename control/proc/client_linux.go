package proc

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// IsTreesClient reports whether a member of a tree, such as a task's command or browser, holds the
// client's end of a TCP connection within this machine.
func IsTreesClient(client, server netip.AddrPort) bool {
	sockets := socketsBetween(client.Port(), server.Port())
	return slices.ContainsFunc(processes(), func(p process) bool { return holdsAny(p.pid, sockets) && isInOtherTree(p.pid) })
}

// socketsBetween returns sockets as a process's open files name them.
func socketsBetween(from, to uint16) (sockets []string) {
	const local, remote, inode = 1, 2, 9
	// An IPv6 socket can reach an IPv4 address too.
	table := string(procFile(os.Getpid(), "net/tcp")) + string(procFile(os.Getpid(), "net/tcp6"))
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) > inode && strings.HasSuffix(fields[local], fmt.Sprintf(":%04X", from)) && strings.HasSuffix(fields[remote], fmt.Sprintf(":%04X", to)) {
			sockets = append(sockets, "socket:["+fields[inode]+"]")
		}
	}
	return sockets
}

// isInOtherTree also asks a process's ancestors, as it may have cleared its environment. A tree that this process is in does not count.
func isInOtherTree(pid int) bool {
	for fields := statFields(pid); fields != nil; fields = statFields(pid) {
		for entry := range strings.SplitSeq(string(environOf(pid)), "\x00") {
			if tag, marked := strings.CutPrefix(entry, treeVariable+"="); marked {
				return tag != os.Getenv(treeVariable)
			}
		}
		pid, _ = strconv.Atoi(fields[statParent]) // the kernel writes a number
	}
	return false
}

func holdsAny(pid int, files []string) bool {
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is well formed
	return slices.ContainsFunc(open, func(link string) bool {
		file, _ := os.Readlink(link) // it may have been closed since
		return slices.Contains(files, file)
	})
}
