// Package intake tells how far an application has got with the input that it
// was sent. A desktop knows at most that the application has read it. The
// kernel also knows whether it is still at work or waits for a server, and what
// waits in its terminals.
package intake

import "context"

// App follows one application. It is not safe for concurrent use.
type App interface {
	// AwaitIdle waits until the application has run out of work, and for a short time only if it never does.
	AwaitIdle(ctx context.Context, probe Probe) error
	// Survey looks for the application's other processes and its terminals, which come and go.
	Survey() (hasTerminal bool)
	// IgnoreUnread keeps what the terminals hold now out of the backlog, as new input may be going to another tab.
	IgnoreUnread()
	// Backlog says what they have yet to do with the input.
	Backlog() Backlog
}

// Probe is a round trip that tells an idle application from one that is asleep
// only until a server answers it.
type Probe struct {
	Send func() error
	// Answered says that the application itself answers, and not the desktop in its place.
	Answered bool
}

// Backlog is the state of input in a terminal. A greater one is further behind.
type Backlog int

// The states of input in a terminal.
const (
	// Clear means that more can be typed.
	Clear Backlog = iota
	// Running means that all was read, and has started a command that does not read.
	Running
	// Unread means that input waits in the terminal.
	Unread
)

// unknown is an application of which nothing can be seen.
type unknown struct{}

func (unknown) AwaitIdle(context.Context, Probe) error { return nil }
func (unknown) IgnoreUnread()                          {}
func (unknown) Backlog() Backlog                       { return Clear }
func (unknown) Survey() bool                           { return false }
