//go:build unix

package proc

import (
	"bytes"
	"fmt"
	"os/exec"
	"syscall"
	"time"
)

const (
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

// openTree has nothing to do: the mark is all that a tree is.
func openTree(string) error { return nil }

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

type process struct{ pid, parent int }

// members finds the live processes that bear the mark, and all that descend from them.
func members(tag string) (pids, roots []int) {
	mark := []byte(treeVariable + "=" + tag + "\x00")
	children := map[int][]int{}
	var found []int
	for _, p := range processes() {
		if bytes.Contains(environOf(p.pid), mark) {
			found = append(found, p.pid)
		} else {
			children[p.parent] = append(children[p.parent], p.pid)
		}
	}
	for i := 0; i < len(found); i++ {
		pid := found[i]
		if found = append(found, children[pid]...); isRoot(pid) {
			roots = append(roots, pid)
		} else {
			pids = append(pids, pid)
		}
	}
	return pids, roots
}
