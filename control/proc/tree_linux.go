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
	killLimit = 3 * time.Second
	killPoll  = 10 * time.Millisecond
)

// Detach gives cmd a session of its own, out of reach of the terminal's signals.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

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

func killTree(tag string) error {
	asked := map[int]bool{}
	for start := time.Now(); ; time.Sleep(killPoll) {
		pids := members(tag)
		switch {
		case len(pids) == 0:
			return nil
		case time.Since(start) > killLimit:
			return fmt.Errorf("processes %v outlived SIGKILL", pids)
		}
		for _, pid := range pids {
			// A failure means that the process has ended since the scan.
			if time.Since(start) > termGrace {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !asked[pid] {
				asked[pid] = true
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
	}
}

func members(tag string) (pids []int) {
	mark := []byte(treeVariable + "=" + tag + "\x00")
	paths, _ := filepath.Glob("/proc/[0-9]*/environ") // fails only for a bad pattern
	for _, path := range paths {
		if env, err := os.ReadFile(path); err == nil && bytes.Contains(env, mark) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}
