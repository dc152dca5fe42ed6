package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground is false for a job started with &, which a read would suspend.
func inForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

func discardInput(tty *os.File) {
	_ = unix.IoctlSetInt(int(tty.Fd()), unix.TCFLSH, unix.TCIFLUSH) // fails only for what is no terminal
}
