package latch

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"reins/control"
	"reins/store/config"
)

// stop is one stop of everything. Its time is also its identity.
type stop struct {
	At      time.Time      `json:"at"`
	Reason  control.Reason `json:"reason"`
	Message string         `json:"message"`
}

// hits reports whether the stop came after a request began. A stop that seems
// to lie in the future, because the clock has been set back, hits nothing.
func (s stop) hits(began time.Time) bool {
	return !began.IsZero() && began.Before(s.At) && !s.At.After(time.Now())
}

// lastStop is the latest stop of everything. It is kept in a file, which
// `reins stop` writes itself when there is no daemon.
type lastStop struct {
	path   string
	own    atomic.Pointer[stop] // the latest that this process made; nil before the first
	saving sync.Mutex
}

func (l *lastStop) set(cause *control.Cause) {
	l.own.Store(&stop{At: time.Now().Round(0), Reason: cause.Reason, Message: cause.Message})
}

func (l *lastStop) get() (latest stop) {
	if own := l.own.Load(); own != nil {
		return *own
	}
	readJSON(l.path, &latest)
	return latest
}

func (l *lastStop) save() {
	l.saving.Lock()
	defer l.saving.Unlock()
	writeJSON(l.path, l.own.Load())
}

// readJSON leaves value as it is if there is no file.
func readJSON[T any](path string, value *T) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("an earlier stop may have been forgotten", "file", path, "error", err)
	}
}

// writeJSON does not create the home: without one, nothing has run yet.
func writeJSON[T any](path string, value T) {
	data, err := json.Marshal(value)
	if err == nil {
		err = config.WriteFile(path, data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("a stop may not outlast a restart", "file", path, "error", err)
	}
}
