package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const (
	// termGrace lets an X server remove its socket before it is killed.
	termGrace = 500 * time.Millisecond
	// stopGrace is enough to remove a lock file, and keeps a stop within 100 ms.
	stopGrace = 25 * time.Millisecond
	killLimit = 3 * time.Second
	killPoll  = 5 * time.Millisecond
)

// Detach gives cmd a session of its own, out of reach of the terminal's signals.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// DetachGroup is Detach, and has the end of cmd's context kill its whole group. It
// is for a program that writes over its environment, and so loses a tree's mark.
func DetachGroup(cmd *exec.Cmd) {
	Detach(cmd)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

// Self runs this same program, under its own name if its file is still there,
// and from memory if an upgrade has removed it.
func Self(args ...string) *exec.Cmd {
	path, err := os.Executable()
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		path = "/proc/self/exe"
	}
	return exec.Command(path, args...)
}

func killTree(tag string, grace time.Duration) error {
	asked := map[int]bool{}
	for start := time.Now(); ; time.Sleep(killPoll) {
		pids, roots := members(tag)
		// A root goes last, so that no orphan slips out of the tree.
		if len(pids) == 0 {
			pids, grace = roots, 0
		}
		switch {
		case len(pids) == 0:
			return nil
		case time.Since(start) > killLimit:
			return fmt.Errorf("processes %v outlived SIGKILL", pids)
		}
		for _, pid := range pids {
			// A failure means that the process has ended since the scan.
			if time.Since(start) > grace {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !asked[pid] {
				asked[pid] = true
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
	}
}

// members finds the live processes that bear the mark, and all that descend from them.
func members(tag string) (pids, roots []int) {
	mark := []byte(treeVariable + "=" + tag + "\x00")
	children := map[int][]int{}
	var found []int
	entries, _ := os.ReadDir("/proc") // without it there is nothing to find
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// After the name, which can hold anything, come the state and the parent.
		stat := procFile(pid, "stat")
		fields := bytes.SplitN(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" "), 4)
		if len(fields) < 4 || string(fields[1]) == "Z" {
			continue
		}
		if parent, _ := strconv.Atoi(string(fields[2])); bytes.Contains(procFile(pid, "environ"), mark) {
			found = append(found, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	for i := 0; i < len(found); i++ {
		pid := found[i]
		found = append(found, children[pid]...)
		if args := bytes.SplitN(procFile(pid, "cmdline"), []byte{0}, 3); len(args) == 3 && string(args[1]) == rootArg {
			roots = append(roots, pid)
		} else {
			pids = append(pids, pid)
		}
	}
	return pids, roots
}

// procFile is empty for a process that has ended, or is someone else's.
func procFile(pid int, name string) []byte {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return data
}
