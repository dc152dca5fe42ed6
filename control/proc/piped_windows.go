package proc

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// inheritPipes relies on os.Pipe, whose handles can be inherited. The child gets only those that are listed.
func inheritPipes(cmd *exec.Cmd, in, out *os.File, nameHandles func(in, out uintptr) string) {
	cmd.SysProcAttr.AdditionalInheritedHandles = []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	cmd.Args = slices.Insert(cmd.Args, 1, nameHandles(in.Fd(), out.Fd()))
}

// killGroup kills the browser alone, which ends its own children as it goes.
func killGroup(leader *Process) {
	_ = leader.cmd.Process.Kill() // it may just have ended
}
