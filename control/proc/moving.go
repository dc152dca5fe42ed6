package proc

import "os/exec"

// What is in this file goes once its callers have moved to Child.

// Self runs this same program.
func Self(args ...string) *exec.Cmd { return exec.Command(Executable(), args...) }

// Command runs a program under a root process.
func (t *Tree) Command(environ []string, program string, args ...string) *exec.Cmd {
	return Child{Program: program, Args: args, Env: environ, Tree: t}.command()
}

// Start starts what Command returned.
func (t *Tree) Start(cmd *exec.Cmd, gone func()) (exited <-chan int, err error) {
	process, err := startRoot(cmd, gone)
	if err != nil {
		return nil, err
	}
	t.awaitMember(cmd.Process.Pid)
	return process.Exited, nil
}

// Launch starts a program that nobody waits for.
func Launch(cmd *exec.Cmd, tree *Tree) (exited <-chan int, err error) {
	process, err := Child{Program: cmd.Args[0], Args: cmd.Args[1:], Env: cmd.Env, Dir: cmd.Dir, Tree: tree}.Launch()
	if err != nil {
		return nil, err
	}
	return process.Exited, nil
}

// StartWatchdog is NewWatchdog.
func StartWatchdog(command func() *exec.Cmd) (*Watchdog, error) {
	return NewWatchdog(func() Child {
		cmd := command()
		return Child{Program: cmd.Path, Args: cmd.Args[1:], Env: cmd.Environ(), Dir: cmd.Dir}
	})
}
