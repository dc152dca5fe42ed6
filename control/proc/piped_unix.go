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

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // it may just have ended
}
