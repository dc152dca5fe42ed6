//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

func inheritPipes(cmd *exec.Cmd, in, out *os.File, _ func(in, out uintptr) string) {
	cmd.ExtraFiles = []*os.File{in, out}
}

func killGroup(leader *Process) {
	if leader.pid > 1 { // 0 and -1 would mean our own group, and every process
		_ = syscall.Kill(-leader.pid, syscall.SIGKILL) // it may just have ended
	}
}
