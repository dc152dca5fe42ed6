// Package latch keeps a stop in force until it is lifted, even over a restart.
// The stops of MCP, of shells and of the fleet are all built on it.
package latch

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// Latch is a flag that is kept in a file: it is set while the file exists.
// A change takes effect in memory at once and is written in the background,
// because a stop must never wait for the disk.
type Latch struct {
	// OnChange, if not nil, is called after each write of the file. Assign it before the first change.
	OnChange func()

	path      string
	setAtOpen bool
	latest    atomic.Pointer[state] // nil until this process changes the latch

	saving  sync.Mutex // guards the file and the fields below
	saved   *state
	saveErr error
}

type state struct {
	set  bool
	note []byte
}

// Open reads the latch at path. If it cannot tell whether the file exists,
// the latch counts as set, so that a faulty disk does not lift a stop.
func Open(path string) *Latch {
	_, err := os.Stat(path)
	return &Latch{path: path, setAtOpen: !errors.Is(err, fs.ErrNotExist)}
}

// IsSet reports whether the latch is set. It touches memory only.
func (l *Latch) IsSet() bool {
	if latest := l.latest.Load(); latest != nil {
		return latest.set
	}
	return l.setAtOpen
}

// Set sets the latch. It touches memory only.
func (l *Latch) Set() { l.SetWithNote(nil) }

// SetWithNote is Set, with a note that becomes the file's content.
func (l *Latch) SetWithNote(note []byte) { l.change(&state{set: true, note: note}) }

// Lift clears the latch and its note. It touches memory only.
func (l *Latch) Lift() { l.change(&state{}) }

// Note returns the latest note, which is empty if there is none. Until this process
// changes the latch it reads the file, which another process may have written since Open.
func (l *Latch) Note() ([]byte, error) {
	if latest := l.latest.Load(); latest != nil {
		return latest.note, nil
	}
	note, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return note, err
}

func (l *Latch) change(to *state) {
	l.latest.Store(to)
	go l.Flush()
}

// Flush returns once every change so far has been written. A write that fails
// is logged, and the latch then holds until this process ends.
func (l *Latch) Flush() {
	l.saving.Lock()
	defer l.saving.Unlock()
	latest := l.latest.Load()
	if latest == l.saved {
		return
	}
	l.saved, l.saveErr = latest, l.write(latest)
	if l.saveErr != nil {
		slog.Warn("a stop may not outlast a restart", "file", l.path, "error", l.saveErr)
	}
	if l.OnChange != nil {
		l.OnChange()
	}
}

// Save is Flush for a caller that reports a failure itself.
func (l *Latch) Save() error {
	l.Flush()
	l.saving.Lock()
	defer l.saving.Unlock()
	return l.saveErr
}

// write does not create the file's folder: without it, nothing has run that a stop could hold.
func (l *Latch) write(s *state) (err error) {
	if s.set {
		err = replaceFile(l.path, s.note)
	} else {
		err = os.Remove(l.path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// replaceFile writes through a temporary file, so that no reader sees half a note.
func replaceFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
