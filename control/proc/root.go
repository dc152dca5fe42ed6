package proc

import (
	"os"
	"os/exec"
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

// BeRootIfAsked does not return in a process that Command started. Call it first in main.
func BeRootIfAsked() {
	if len(os.Args) >= 3 && os.Args[1] == rootArg {
		beRoot()
	}
}
