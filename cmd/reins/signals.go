package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interrupted is the cause with which a signal ends a command's context.
type interrupted struct{ signal os.Signal }

func (i interrupted) Error() string { return "stopped by a signal: " + i.signal.String() }

// untilSignal returns a context that ends at the first signal to stop. Later
// ones are ignored, so that a second Ctrl+C cannot cut the task's stop short.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() { cancel(interrupted{<-signals}) }()
	// A closed pipe, as in `reins run | head`, must not kill this process, or Ctrl+C could not stop the task.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx
}

// die ends the process by the signal. A shell ends its loop only for a command
// that died so, and not for an exit code. It returns on Windows, which has no
// such death, and if the process was started with the signal ignored.
func (i interrupted) die() {
	signal.Reset(i.signal)
	self, err := os.FindProcess(os.Getpid())
	if err == nil && self.Signal(i.signal) == nil {
		time.Sleep(250 * time.Millisecond) // another thread may be the one to receive it
	}
}
