package tools

import (
	"errors"

	"reins/hitl"
)

// Divisible is an action that sends its input in parts: characters, presses or
// notches. One that was interrupted goes on after the parts that were sent.
type Divisible interface {
	// Parts counts them. It is 0 if this call must be done whole.
	Parts() int
	// Part returns the action that sends those from one count up to another.
	Part(from, to int) Action
}

// PartsOf returns an action's parts, or 0 if it must be done whole.
func PartsOf(action Action) int {
	if divisible, ok := action.(Divisible); ok {
		return divisible.Parts()
	}
	return 0
}

// Preparatory is an action that only gets ready for others, such as a wait. Doing it twice does no harm.
type Preparatory interface{ Prepares() }

// Changes reports whether an action of the tool, if it works, leaves something changed.
func (t Tool) Changes(action Action) bool {
	_, prepares := action.(Preparatory)
	return !t.Looks && !prepares
}

// ChangedDespite reports whether an action that failed may have changed something. sent is how many parts of its input went out.
func (t Tool) ChangedDespite(action Action, failure error, sent int) bool {
	switch {
	case !t.Changes(action):
		return false
	case t.SendsInput:
		return sent > 0
	case t.Scope == hitl.Files:
		return false // a file is written whole or not at all
	}
	return !errors.As(failure, new(NotStarted))
}

// NotStarted is the failure of a program that never ran.
type NotStarted struct{ Err error }

func (n NotStarted) Error() string { return n.Err.Error() }

func (n NotStarted) Unwrap() error { return n.Err }

// Repeatable is the failure of an action that a script could repeat as a success, such as a command that ran to its end.
type Repeatable struct {
	Err    error
	Replay Replay
}

func (r Repeatable) Error() string { return r.Err.Error() }

func (r Repeatable) Unwrap() error { return r.Err }

// LeavesPage is an action whose keys may take a browser away from its page. Such keys may be sent while it shows the dashboard.
type LeavesPage interface{ LeavesPage() bool }
