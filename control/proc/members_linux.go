package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"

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
		if fields := statFields(pid); fields != nil {
			parent, _ := strconv.Atoi(fields[statParent])
			all = append(all, process{pid: pid, parent: parent, stopped: fields[statState] == "T"})
		}
	}
	return all
}

// The places of some fields in what statFields returns.
const (
	statState   = 0
	statParent  = 1
	statStarted = 19
)

// statFields returns what follows a process's name, which can hold anything. It is nil unless the process is alive.
func statFields(pid int) []string {
	stat := procFile(pid, "stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= statStarted || fields[statState] == "Z" {
		return nil
	}
	return fields
}

// isActive is false for a process that is stopped, gone, or in a wait that no signal ends.
func isActive(pid int) bool {
	fields := statFields(pid)
	return fields != nil && (fields[statState] == "R" || fields[statState] == "S")
}

// startTime returns 0 for a process that is not there.
func startTime(pid int) int64 {
	fields := statFields(pid)
	if fields == nil {
		return 0
	}
	ticks, _ := strconv.ParseInt(fields[statStarted], 10, 64)
	return ticks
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
