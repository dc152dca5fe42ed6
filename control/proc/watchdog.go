// Package proc starts every child process of reins (Child), suspends and ends families
// of them (Tree), and keeps the Watchdog: a second process that cleans up when reins is killed.
package proc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	// tellWait bounds a write to a watchdog that has stopped reading.
	tellWait   = time.Second
	treePrefix = "tree:"
)

// Watchdog is the daemon's end of the pipe. The watchdog keeps the latest note
// under each key, and acts on them when the pipe closes.
type Watchdog struct {
	child func() Child

	mu      sync.Mutex
	notes   map[string][]byte // for a replacement, should the watchdog die
	process *Process
	pipe    *os.File
	closed  bool
}

// NewWatchdog starts a program that calls Watch on its standard input. It calls child again for each replacement.
func NewWatchdog(child func() Child) (*Watchdog, error) {
	w := &Watchdog{child: child, notes: map[string][]byte{}}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w, w.start()
}

func (w *Watchdog) start() error {
	input, pipe, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	child := w.child()
	child.Stdin = input
	process, err := child.Start()
	if err != nil {
		return errors.Join(fmt.Errorf("start the watchdog: %w", err), pipe.Close())
	}
	w.process, w.pipe = process, pipe
	go w.replaceOnExit(process)
	for key, note := range w.notes {
		if err := w.write(key, note); err != nil {
			return err
		}
	}
	return nil
}

// replaceOnExit covers a watchdog that is killed while a key is held.
func (w *Watchdog) replaceOnExit(process *Process) {
	killed := <-process.Exited < 0
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.process == process && !w.closed && len(w.notes) > 0 && killed {
		_ = w.replace() // the next Tell tries again, and reports it
	}
}

func (w *Watchdog) replace() error {
	// Killed first, or it would take the closed pipe for a crash.
	_ = w.process.cmd.Process.Kill()
	<-w.process.Reaped
	_ = w.pipe.Close()
	return w.start()
}

// Tell replaces the note under key; an empty note withdraws it. Neither may
// hold a line break, nor key a space.
func (w *Watchdog) Tell(key string, note []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return errors.New("the watchdog has ended")
	}
	if len(note) == 0 {
		delete(w.notes, key)
	} else {
		w.notes[key] = note
	}
	if w.write(key, note) == nil {
		return nil
	}
	return w.replace()
}

// Note returns the note under key, or nil.
func (w *Watchdog) Note(key string) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.notes[key]
}

func (w *Watchdog) write(key string, note []byte) error {
	if err := w.pipe.SetWriteDeadline(time.Now().Add(tellWait)); err != nil && !errors.Is(err, os.ErrNoDeadline) { // Windows has none for a pipe
		return err
	}
	_, err := fmt.Fprintf(w.pipe, "%s %s\n", key, note)
	return err
}

// Close lets the watchdog clean up whatever is left, and end.
func (w *Watchdog) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	_ = w.pipe.Close()
	select {
	case <-w.process.Reaped:
	case <-time.After(tellWait): // it waits for a frozen desktop, and outlives the daemon
	}
}

// Watch is the watchdog process. It reads notes until the pipe closes, then
// kills the trees among them and hands every other note to undo.
func Watch(pipe io.Reader, undo func(note []byte) error) error {
	notes := map[string][]byte{}
	lines := bufio.NewReader(pipe)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break // what half a line announced never happened
		}
		key, note, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
		if len(note) == 0 {
			delete(notes, string(key))
		} else {
			notes[string(key)] = note
		}
	}
	// Side by side, so that one frozen desktop holds up nothing else.
	failures := make(chan error, len(notes))
	for key, note := range notes {
		go func() {
			if tag, ok := strings.CutPrefix(key, treePrefix); ok {
				var scratch []string
				err := json.Unmarshal(note, &scratch)
				failures <- errors.Join(err, endTree(Host, tag, termGrace, scratch))
			} else {
				failures <- undo(note)
			}
		}()
	}
	var err error
	for range notes {
		err = errors.Join(err, <-failures)
	}
	return err
}
