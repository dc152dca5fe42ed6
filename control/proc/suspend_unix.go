//go:build unix

package proc

import (
	"syscall"
	"time"
)

// haltWait bounds the wait for one process to act on SIGSTOP.
const haltWait = 500 * time.Millisecond

// hasJoined is false for a moment after exec, while the kernel shows no environment yet.
func hasJoined(tag string, pid int) bool { return isMarked(tag, pid) }

// runningMembers lists parents before their children. It leaves out a member
// that is stopped already, which a Resume must not wake.
func runningMembers(tag string) (pids []int) {
	for _, p := range family(tag) {
		if !p.stopped {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

// suspendProcess waits for the signal to take effect. Until then a shell with
// job control could still see its child stop, and go on to its next command.
func suspendProcess(pid int) error {
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		return err
	}
	for deadline := time.Now().Add(haltWait); isActive(pid) && time.Now().Before(deadline); {
		time.Sleep(100 * time.Microsecond)
	}
	return nil
}

func resumeProcess(pid int) error { return syscall.Kill(pid, syscall.SIGCONT) }
