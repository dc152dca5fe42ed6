package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardInput(tty *os.File) {
	_ = unix.IoctlSetInt(int(tty.Fd()), unix.TCFLSH, unix.TCIFLUSH) // fails only for what is no terminal
}
