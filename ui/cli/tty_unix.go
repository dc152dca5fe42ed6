//go:build unix

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground is false for a job started with &, which a read would suspend.
func inForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}
