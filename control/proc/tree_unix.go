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

// detach gives cmd a session of its own, out of reach of the terminal's signals.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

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
				_ = syscall.Kill(pid, syscall.SIGCONT) // a suspended process could not act on it
			}
		}
	}
}

type process struct {
	pid, parent int
	stopped     bool
}

func isMarked(tag string, pid int) bool {
	return bytes.Contains(environOf(pid), []byte(treeVariable+"="+tag+"\x00"))
}

// family finds the live processes that bear the mark, and all that descend from them. Parents come before their children.
func family(tag string) (found []process) {
	all := processes()
	children, alive := map[int][]process{}, map[int]bool{}
	for _, p := range all {
		alive[p.pid] = true
		children[p.parent] = append(children[p.parent], p)
	}
	var visit func(p process, inherited bool)
	visit = func(p process, inherited bool) {
		member := inherited || isMarked(tag, p.pid)
		if member {
			found = append(found, p)
		}
		for _, child := range children[p.pid] {
			if child.pid != p.pid {
				visit(child, member)
			}
		}
	}
	for _, p := range all {
		// On macOS, process 0 is its own parent.
		if !alive[p.parent] || p.parent == p.pid {
			visit(p, false)
		}
	}
	return found
}

// members tells a tree's roots from the rest.
func members(tag string) (pids, roots []int) {
	for _, p := range family(tag) {
		if isRoot(p.pid) {
			roots = append(roots, p.pid)
		} else {
			pids = append(pids, p.pid)
		}
	}
	return pids, roots
}
