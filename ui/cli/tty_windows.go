package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// inForeground is always so: a console has no jobs.
func inForeground(*os.File) bool { return true }

func discardInput(tty *os.File) {
	_ = windows.FlushConsoleInputBuffer(windows.Handle(tty.Fd())) // fails only for what is no console
}
