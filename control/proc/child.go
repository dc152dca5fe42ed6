package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

// joinWait bounds the wait for a new root to show as a member of its tree.
const joinWait = time.Second

// Child describes a process to start. Every child gets a session of its own, so
// that the terminal's signals do not reach it, and is reaped when it ends.
type Child struct {
	Program string
	Args    []string
	// Env is the child's whole environment. Nothing is inherited, even if it
	// is nil, because the daemon's own may hold API keys.
	Env []string
	// Dir is the working directory; empty means this process's.
	Dir string
	// A stream that is nil is connected to the null device.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// ExtraFiles become descriptors 3 and up. A child in a Tree cannot have any.
	ExtraFiles []*os.File
	// Tree, if not nil, puts the child under a root process, which keeps all
	// its descendants in the tree, even those that clear their environment.
	Tree *Tree
	// World is where a child with no Tree runs; nil means Host. One in a tree runs in the tree's.
	World World
	// OnTreeEnd, if not nil, is called once the child and all its descendants have
	// ended. It needs a Tree, and is never called on Windows, which does not tell.
	OnTreeEnd func()
}

// Process is a child that has been started.
type Process struct {
	// Exited receives the program's exit code, once. If a signal ended the
	// program, that is 128 plus the signal's number in a tree, and otherwise -1.
	// It is also -1 if the root was killed.
	Exited <-chan int
	// Reaped is closed once the process, or its root, has ended and all its output has been copied.
	Reaped <-chan struct{}

	pid int
	cmd *exec.Cmd
	err error // set before Reaped is closed
}

// Start starts the child. In a tree it returns only once a Suspend or a Kill would find
// the process, and a program that cannot be run shows as exit code 127, as in a shell.
func (c Child) Start() (*Process, error) {
	if c.Tree == nil {
		return startAlone(c.world(), c.command())
	}
	if len(c.ExtraFiles) > 0 {
		return nil, errors.New("a child in a tree cannot be given extra files")
	}
	process, err := startRoot(c.world(), c.command(), c.OnTreeEnd)
	if err != nil {
		return nil, err
	}
	c.Tree.awaitMember(process.pid)
	return process, nil
}

// Launch is Start, except that a program that cannot be run is an error in a
// tree too. The program is looked up in this process's PATH, not in the child's.
func (c Child) Launch() (*Process, error) {
	if c.Tree == nil {
		return c.Start()
	}
	path, err := c.world().LookPath(c.Program, c.Dir)
	if err != nil {
		return nil, err
	}
	c.Program = path
	return c.Start()
}

// NotInstalled reports whether the program is a name that is not in this process's PATH.
func (c Child) NotInstalled() bool { return errors.Is(exec.Command(c.Program).Err, exec.ErrNotFound) }

func (c Child) world() World {
	if c.Tree != nil {
		return c.Tree.world
	}
	return cmp.Or(c.World, Host)
}

// command decides the program, the environment and the session of every child.
func (c Child) command() *exec.Cmd {
	program, args := c.Program, c.Args
	env := append([]string{}, c.Env...) // os/exec takes nil to mean "inherit"
	if c.Tree != nil {
		program, args = c.world().Executable(), append([]string{rootArg, c.Program}, c.Args...)
		env = append(env, c.Tree.Mark())
	}
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir, cmd.ExtraFiles = env, c.Dir, c.ExtraFiles
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	detach(cmd)
	return cmd
}

// startAlone starts a process whose own exit code is the program's.
func startAlone(world World, cmd *exec.Cmd) (*Process, error) {
	running, err := world.Start(cmd)
	if err != nil {
		return nil, err
	}
	exited, reaped := make(chan int, 1), make(chan struct{})
	process := &Process{Exited: exited, Reaped: reaped, pid: running.PID(), cmd: cmd}
	go func() {
		code, err := running.Wait()
		process.err = err
		close(reaped)
		exited <- code
	}()
	return process, nil
}

// PID is the id of the program's process or, in a tree, of its root.
func (p *Process) PID() int { return p.pid }

// Wait waits until the process has been reaped. For a child that is in no
// tree, it returns an error unless the exit code was 0.
func (p *Process) Wait() error {
	<-p.Reaped
	return p.err
}

func (t *Tree) awaitMember(pid int) {
	deadline := time.Now().Add(joinWait)
	for !hasJoined(t.tag, pid) && startTime(pid) != 0 && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

// Output runs a short command that reads or changes the person's settings, and
// returns its standard output. It is for the command line, not for the daemon: the
// command shares this process's environment and terminal. The end of ctx kills it.
func Output(ctx context.Context, program string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, program, args...).Output()
	return string(output), err
}
