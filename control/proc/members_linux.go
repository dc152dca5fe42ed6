package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps a root's descendants below it. Without that, the mark still finds most.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// processes lists those that are alive.
func processes() (all []process) {
	entries, _ := os.ReadDir("/proc") // without it there is nothing to find
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// After the name, which can hold anything, come the state and the parent.
		stat := procFile(pid, "stat")
		fields := bytes.SplitN(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" "), 4)
		if len(fields) == 4 && string(fields[1]) != "Z" {
			parent, _ := strconv.Atoi(string(fields[2]))
			all = append(all, process{pid: pid, parent: parent})
		}
	}
	return all
}

func environOf(pid int) []byte { return procFile(pid, "environ") }

func isRoot(pid int) bool {
	args := bytes.SplitN(procFile(pid, "cmdline"), []byte{0}, 3)
	return len(args) == 3 && string(args[1]) == rootArg
}

// procFile is empty for a process that has ended, or is someone else's.
func procFile(pid int, name string) []byte {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return data
}
