// Package latch decides what a stop holds back afterwards, using the latches of
// control/latch. Without it a command that was just starting would run on, a shell loop
// would go to its next round, and an MCP client's model would call again or open a new session.
package latch

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/control/latch"
	"reins/control/proc"
	"reins/store/config"
)

// inUseFor is how long after its last call MCP still counts as in use.
const inUseFor = 10 * time.Minute

// ErrStopped is what a model is told while the latch is set.
var ErrStopped = errors.New("your user has stopped reins, and it takes no MCP call until they let it go on. " +
	"Do not try again, and do not work around it: stop, and ask your user. " +
	"They can let MCP go on from the reins dashboard or tray, or with `reins resume --mcp` at a terminal")

// Latch is what one home remembers of its stops.
type Latch struct {
	last   lastStop
	shells shells

	mcpStopped *latch.Latch
	// These say whether MCP is in use. The file's time carries usedAt over a restart.
	usedPath  string
	connected atomic.Int64
	usedAt    atomic.Int64 // Unix nanoseconds

	// Changed is called after the stop of MCP has been set or lifted; it may be nil.
	Changed func()
}

// Open reads how the latch stands.
func Open(home config.Home) *Latch {
	l := &Latch{
		last:       lastStop{latch.Open(home.Path("last-stop.json"))},
		shells:     shells{path: home.Path("shells.json")},
		mcpStopped: latch.Open(home.Path("mcp-stopped")),
		usedPath:   home.Path("mcp-used"),
	}
	l.mcpStopped.OnChange = func() {
		if l.Changed != nil {
			l.Changed()
		}
	}
	if used, err := os.Stat(l.usedPath); err == nil {
		l.usedAt.Store(used.ModTime().UnixNano())
	}
	return l
}

// StoppedAll records a stop of everything. It touches memory only, as a stop
// must; the files follow at once. A person's stop also stops MCP, if that is in use.
func (l *Latch) StoppedAll(cause *control.Cause) {
	l.last.set(cause)
	inUse := l.connected.Load() > 0 || time.Since(time.Unix(0, l.usedAt.Load())) < inUseFor
	if inUse && cause.Reason == control.UserStop {
		l.Set()
	}
}

// StoppedSince returns the cause of a stop of everything that came after began, or nil.
func (l *Latch) StoppedSince(began time.Time) *control.Cause {
	if last := l.last.get(); last.hits(began) {
		return &control.Cause{Reason: last.Reason, Message: last.Message}
	}
	return nil
}

// Shell notes that a shell asks for a run, with a command that started at began.
// A shell that has done so before the latest stop is held, until it is released.
func (l *Latch) Shell(session proc.Session, began time.Time) *control.Shell {
	last := l.last.get()
	cleared := last.At
	if last.hits(began) {
		cleared = time.Time{}
	}
	known := l.shells.enter(session, cleared)
	return &control.Shell{Held: !known.Cleared.Equal(last.At), Release: func() { l.shells.clear(session, last.At) }}
}

// Refusal is non-nil while MCP is stopped.
func (l *Latch) Refusal() error {
	if l.mcpStopped.IsSet() {
		return ErrStopped
	}
	return nil
}

// Connect notes a session, until disconnect is called.
func (l *Latch) Connect() (disconnect func()) {
	l.connected.Add(1)
	return func() { l.connected.Add(-1) }
}

// Used notes a call.
func (l *Latch) Used() {
	l.usedAt.Store(time.Now().UnixNano())
	_ = os.WriteFile(l.usedPath, []byte("\n"), 0o600) // it matters only after a restart
}

// Set stops MCP. It touches memory only, as a stop must; the file follows at once.
func (l *Latch) Set() {
	if !l.mcpStopped.IsSet() {
		l.mcpStopped.Set()
	}
}

// Lift lets MCP go on.
func (l *Latch) Lift() {
	l.mcpStopped.Lift()
	l.mcpStopped.Flush()
}

// Flush waits until each stop has reached the disk.
func (l *Latch) Flush() {
	l.last.file.Flush()
	l.mcpStopped.Flush()
}
