//go:build unix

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

// startRoot starts a tree's root. The root outlives the program, so it reports the exit code through a pipe.
func startRoot(world World, cmd *exec.Cmd, onTreeEnd func()) (*Process, error) {
	report, reportEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{reportEnd}
	root, err := world.Start(cmd)
	if err := errors.Join(err, reportEnd.Close()); err != nil {
		return nil, errors.Join(err, report.Close())
	}
	exited, reaped := make(chan int, 1), make(chan struct{})
	go func() {
		code := -1
		_, _ = fmt.Fscanln(report, &code)
		_ = report.Close()
		exited <- code
		_, _ = root.Wait() // the root's own status says nothing
		close(reaped)
		if onTreeEnd != nil {
			onTreeEnd()
		}
	}()
	return &Process{Exited: exited, Reaped: reaped, pid: root.PID(), cmd: cmd}, nil
}

// Shell returns the program and the arguments that run a command line.
func Shell(command string) []string {
	program, err := exec.LookPath("bash")
	if err != nil {
		program = "/bin/sh"
	}
	return []string{program, "-c", command}
}

// beRoot adopts every orphan, so that a child that clears its environment and forks
// twice is still found. It ends only when the whole tree has.
func beRoot() {
	const reportFD = 3
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP) // ignoring them would be inherited
	adoptOrphans()
	var report *os.File
	var stat unix.Stat_t
	if err := unix.Fstat(reportFD, &stat); err == nil && stat.Mode&unix.S_IFMT == unix.S_IFIFO {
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
		pid, err := unix.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, unix.ECHILD):
			os.Exit(0)
		case pid == cmd.Process.Pid && status.Signaled():
			fmt.Fprintln(report, 128+int(status.Signal()))
		case pid == cmd.Process.Pid:
			fmt.Fprintln(report, status.ExitStatus())
		}
	}
}
