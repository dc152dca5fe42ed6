package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// rootArg makes this program a tree's root.
const rootArg = "tree-root"

// Command runs a program under a root process of the tree's. The root adopts
// every orphan, so a child that clears its environment and forks twice is still
// found. If the command has an extra file, the root writes the program's exit
// code to it; the root itself ends only when the whole tree has.
func (t *Tree) Command(environ []string, program string, args ...string) *exec.Cmd {
	cmd := Self(append([]string{rootArg, program}, args...)...)
	cmd.Env = append(append(cmd.Env, environ...), t.Mark())
	Detach(cmd)
	return cmd
}

// BeRootIfAsked does not return in a process that Command started. Call it first in main.
func BeRootIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != rootArg {
		return
	}
	const notStarted, reportFD = 127, 3
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP) // ignoring them would be inherited
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)                                 // without it, the mark still finds most
	var report *os.File
	if kind := new(unix.Stat_t); unix.Fstat(reportFD, kind) == nil && kind.Mode&unix.S_IFMT == unix.S_IFIFO {
		report = os.NewFile(reportFD, "report")
		unix.CloseOnExec(reportFD)
	}
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		fmt.Fprintln(report, notStarted)
		os.Exit(notStarted)
	}
	// The program's end is then also the end of its pipes.
	for _, own := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		_ = own.Close()
	}
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, unix.ECHILD):
			os.Exit(0)
		case pid == cmd.Process.Pid && status.Signaled():
			fmt.Fprintln(report, 128+int(status.Signal()))
		case pid == cmd.Process.Pid:
			fmt.Fprintln(report, status.ExitStatus())
		}
	}
}
