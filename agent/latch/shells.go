package latch

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"reins/control/proc"
	"reins/store/config"
)

// maxShells is how many shells are remembered before those that have ended make room.
const maxShells = 256

// shell is one that has asked for a run.
type shell struct {
	proc.Session
	// Cleared is the latest stop that does not hold the shell: one from before
	// its first request, or one after which the person has approved a run of it.
	Cleared time.Time `json:"cleared"`
}

// shells lists them in the order in which they came, and keeps the list in a file.
type shells struct {
	path string

	mu     sync.Mutex
	loaded bool
	known  []shell
}

// enter returns what is known of a session. A new one is added, cleared of the given stop.
func (s *shells) enter(session proc.Session, cleared time.Time) shell {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.index(session); i >= 0 {
		return s.known[i]
	}
	s.known = slices.DeleteFunc(s.known, func(old shell) bool { return old.Leader == session.Leader })
	if len(s.known) >= maxShells {
		if ended := slices.IndexFunc(s.known, func(old shell) bool { return !old.LeaderAlive() }); ended >= 0 {
			s.known = slices.Delete(s.known, ended, ended+1)
		}
	}
	entered := shell{Session: session, Cleared: cleared}
	s.known = append(s.known, entered)
	s.save()
	return entered
}

// clear lets a session go on after the given stop.
func (s *shells) clear(session proc.Session, stoppedAt time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.index(session); i >= 0 && !s.known[i].Cleared.Equal(stoppedAt) {
		s.known[i].Cleared = stoppedAt
		s.save()
	}
}

// index must be called with mu held.
func (s *shells) index(session proc.Session) int {
	if !s.loaded {
		s.load()
		s.loaded = true
	}
	return slices.IndexFunc(s.known, func(old shell) bool { return session.Is(old.Session) })
}

func (s *shells) load() {
	data, err := os.ReadFile(s.path)
	if err == nil {
		err = json.Unmarshal(data, &s.known)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("an earlier stop may have been forgotten", "file", s.path, "error", err)
	}
}

// save does not create the home: without one, nothing has run yet.
func (s *shells) save() {
	data, err := json.Marshal(s.known)
	if err == nil {
		err = config.WriteFile(s.path, data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("a stop may not outlast a restart", "file", s.path, "error", err)
	}
}
