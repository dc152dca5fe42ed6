// Package cli implements the commands: their output, prompts and exit codes.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/ui/client"
)

// The exit codes.
const (
	ExitFailed     = 1
	ExitUsage      = 2
	ExitNeedsInput = 3
	ExitStopped    = 130
)

// Terminal holds one command's home and streams. Results go to Out, and progress to Err.
type Terminal struct {
	Home     config.Home
	In       *os.File
	Out, Err io.Writer
	// JSON asks for results as JSON.
	JSON bool
}

// Exit is an error with its exit code. If Err is nil, there is nothing more to print.
type Exit struct {
	Code int
	Err  error
}

func (e *Exit) Error() string { return fmt.Sprint(e.Err) }

// Usage marks an error as the caller's.
func Usage(err error) error { return &Exit{Code: ExitUsage, Err: err} }

// Report prints an error, and returns its exit code.
func Report(w io.Writer, err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*Exit](err)
	if !ok {
		exit = &Exit{Code: ExitFailed, Err: err}
	}
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusRequestEntityTooLarge) {
		exit.Code = ExitUsage
	}
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Stopped {
		exit.Code = ExitStopped
	}
	if exit.Err != nil {
		fmt.Fprintln(w, "reins:", tools.Visible(exit.Err.Error()))
	}
	return exit.Code
}

func exitFor(status store.Status) error {
	switch status {
	case store.Completed:
		return nil
	case store.NeedsInput:
		return &Exit{Code: ExitNeedsInput}
	case store.Stopped:
		return &Exit{Code: ExitStopped}
	default:
		return &Exit{Code: ExitFailed}
	}
}

func (t *Terminal) printResult(format string, args ...any) {
	fmt.Fprintln(t.Out, tools.Visible(fmt.Sprintf(format, args...)))
}

func (t *Terminal) printStatus(format string, args ...any) {
	fmt.Fprintln(t.Err, tools.Visible(fmt.Sprintf(format, args...)))
}

func printJSON[T any](t *Terminal, value T) error { return json.NewEncoder(t.Out).Encode(value) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
