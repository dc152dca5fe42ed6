// Package latch keeps MCP stopped once a person has stopped it. A client's
// model would otherwise just call again, or open a new session.
package latch

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"reins/store/config"
)

// inUseFor is how long after its last call MCP still counts as in use.
const inUseFor = 10 * time.Minute

// ErrStopped is what a model is told while the latch is set.
var ErrStopped = errors.New("your user has stopped reins, and it takes no MCP call until they let it go on. " +
	"Do not try again, and do not work around it: stop, and ask your user. " +
	"They can let MCP go on from the reins dashboard or tray, or with `reins resume --mcp` at a terminal")

// Latch is the stop of MCP for one home. Two files carry it over a restart.
type Latch struct {
	stoppedPath, usedPath string

	stopped   atomic.Bool
	connected atomic.Int64
	usedAt    atomic.Int64 // Unix nanoseconds

	saving  sync.Mutex
	pending sync.WaitGroup
	// Changed is called after the latch has been set or lifted; it may be nil.
	Changed func()
}

// Open reads how the latch stands.
func Open(home config.Home) *Latch {
	l := &Latch{stoppedPath: home.Path("mcp-stopped"), usedPath: home.Path("mcp-used")}
	_, err := os.Stat(l.stoppedPath)
	l.stopped.Store(!errors.Is(err, fs.ErrNotExist))
	if used, err := os.Stat(l.usedPath); err == nil {
		l.usedAt.Store(used.ModTime().UnixNano())
	}
	return l
}

// Refusal is non-nil while the latch is set.
func (l *Latch) Refusal() error {
	if l.stopped.Load() {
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

// SetIfInUse is Set for a stop-all.
func (l *Latch) SetIfInUse() {
	if l.connected.Load() > 0 || time.Since(time.Unix(0, l.usedAt.Load())) < inUseFor {
		l.Set()
	}
}

// Set touches memory only, as a stop must; the file follows at once.
func (l *Latch) Set() {
	if !l.stopped.Swap(true) {
		l.pending.Go(l.save)
	}
}

// Lift lets MCP go on.
func (l *Latch) Lift() {
	l.stopped.Store(false)
	l.save()
}

// Flush waits until a Set has reached the disk.
func (l *Latch) Flush() { l.pending.Wait() }

// save makes the file agree with memory.
func (l *Latch) save() {
	l.saving.Lock()
	defer l.saving.Unlock()
	var err error
	if l.stopped.Load() {
		err = os.WriteFile(l.stoppedPath, nil, 0o600)
	} else {
		err = os.Remove(l.stoppedPath)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("the stop of MCP may not outlast a restart", "error", err)
	}
	if l.Changed != nil {
		l.Changed()
	}
}
