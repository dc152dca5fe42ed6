package proc

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	// rootArg makes this program a tree's root.
	rootArg    = "tree-root"
	notStarted = 127
)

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

// Command runs a program under a root process, which keeps all its descendants in the tree.
func (t *Tree) Command(environ []string, program string, args ...string) *exec.Cmd {
	cmd := Self(append([]string{rootArg, program}, args...)...)
	cmd.Env = append(append(cmd.Env, environ...), t.Mark())
	Detach(cmd)
	return cmd
}

// Launch starts a program that nobody waits for. In a tree, which may be nil, it gets
// a root: a browser writes over its environment, and so loses the mark.
func Launch(cmd *exec.Cmd, tree *Tree) (exited <-chan int, err error) {
	if tree == nil {
		Detach(cmd)
		return startAlone(cmd)
	}
	program := cmd.Path
	if !filepath.IsAbs(program) {
		program = filepath.Join(cmd.Dir, program)
	}
	// The root could only answer with an exit code.
	if _, err := exec.LookPath(program); err != nil {
		return nil, cmp.Or(cmd.Err, err)
	}
	rooted := tree.Command(cmd.Env, program, cmd.Args[1:]...)
	rooted.Dir = cmd.Dir
	return Start(rooted, func() {})
}

func startAlone(cmd *exec.Cmd) (exited <-chan int, err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	outcome := make(chan int, 1)
	go func() {
		_ = cmd.Wait()
		outcome <- cmd.ProcessState.ExitCode()
	}()
	return outcome, nil
}

// BeRootIfAsked does not return in a process that Command started. Call it first in main.
func BeRootIfAsked() {
	if len(os.Args) >= 3 && os.Args[1] == rootArg {
		beRoot()
	}
}
