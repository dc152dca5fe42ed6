// Package changes holds what a sandboxed task has changed until the person keeps or discards it,
// and the backups by which a keep, or a file tool's write, is undone.
//
// A task's draft is the upper directories of its overlay mounts. A keep and an undo are both a list of
// steps, each from one state of a path to another, which is on disk before the first step is taken.
// A step acts only on a path that is in the state that it expects, so the list can be run again after a kill.
package changes

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"weak"
)

// The limits that hold where Options names none.
const (
	defaultMaxWaiting = 4096 << 20
	defaultMaxBackups = 2048 << 20
)

// Refusals, which have changed nothing.
var (
	ErrFull     = errors.New("waiting changes have reached their size limit")
	ErrInUse    = errors.New("the task's sandbox is still running")
	ErrNoChange = errors.New("no change waits")
	ErrWaiting  = errors.New("changes wait to be kept or discarded")
)

// Options are what a Store is handed.
type Options struct {
	// MaxWaiting bounds the bytes of all drafts together, and MaxBackups those of all backups.
	MaxWaiting, MaxBackups int64
	// Save gives a file new content in the way that the file tools do. It is how their writes are undone.
	Save func(path string, data []byte) error
	// Forbids, if not nil, says why a task that was granted some folders may not change a path in one, or returns "".
	Forbids func(granted []string, path string) string
}

// Store has the drafts and the backups of all tasks.
type Store struct {
	options        Options
	drafts, undone string
	loadSummaries  func()
	backups        backupSizes

	mu    sync.Mutex
	tasks map[string]*task
	// summaries has an entry for each draft that is in use or holds changes.
	summaries map[string]summary
	// inUse has, for each draft that is mounted, a channel that is closed when it no longer is.
	inUse map[string]chan struct{}
}

// task is one task's files. Its methods need its lock, which Store.with takes.
type task struct {
	store *Store
	id    string
	mu    sync.Mutex
	// witness is nil while the draft is not in use.
	witness *witness
	// lastRead is the state as it is on the disk, until the collector takes it.
	lastRead weak.Pointer[state]
}

// Open returns the store in a reins home. It touches no file yet.
func Open(home string, options Options) *Store {
	options.MaxWaiting = cmp.Or(options.MaxWaiting, defaultMaxWaiting)
	options.MaxBackups = cmp.Or(options.MaxBackups, defaultMaxBackups)
	s := &Store{
		options: options, drafts: filepath.Join(home, "drafts"), undone: filepath.Join(home, "undo"),
		tasks: map[string]*task{}, summaries: map[string]summary{}, inUse: map[string]chan struct{}{},
	}
	s.loadSummaries = sync.OnceFunc(s.readSummaries)
	s.backups.dir = s.undone
	return s
}

func (s *Store) task(id string) *task {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tasks[id] == nil {
		s.tasks[id] = &task{store: s, id: id}
	}
	return s.tasks[id]
}

// with runs work under a task's lock, after finishing whatever a killed daemon left half done.
func (s *Store) with(id string, work func(*task) error) error {
	t := s.task(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.recover(); err != nil {
		return err
	}
	return work(t)
}

func (t *task) recover() error {
	if t.store.summary(t.id).Unsettled && !t.store.InUse(t.id) {
		if err := t.recoverDraft(); err != nil {
			return err
		}
	}
	if exists(t.undoPath(undoingFile)) {
		_, err := t.undo(true)
		return err
	}
	return nil
}

// Recover finishes every keep and undo that a kill has cut short.
func (s *Store) Recover() (err error) {
	s.loadSummaries()
	s.mu.Lock()
	ids := slices.Collect(maps.Keys(s.summaries))
	s.mu.Unlock()
	for _, id := range subfolders(s.undone) {
		if exists(filepath.Join(s.undone, id, undoingFile)) {
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		err = errors.Join(err, s.with(id, func(*task) error { return nil }))
	}
	return err
}

// Waiting counts a task's changes, as of the end of its sandbox or of its last keep.
func (s *Store) Waiting(id string) int {
	if s.summary(id).outdated {
		_ = s.with(id, func(*task) error { return nil }) // a review reports the error
	}
	return s.summary(id).Waiting
}

// Undoable reports whether an undo has anything to take back.
func (s *Store) Undoable(id string) bool { return exists(filepath.Join(s.undone, id, journalFile)) }

// InUse reports whether a sandbox has a task's draft mounted.
func (s *Store) InUse(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inUse[id] != nil
}

// AwaitEnd waits until a task's draft is not in use.
func (s *Store) AwaitEnd(ctx context.Context, id string) error {
	s.mu.Lock()
	ended := s.inUse[id]
	s.mu.Unlock()
	if ended == nil {
		return nil
	}
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ErrInUse
	}
}

// Remove deletes a task's draft and backups, unless changes wait.
func (s *Store) Remove(id string) error {
	return s.with(id, func(t *task) error {
		switch {
		case s.InUse(id):
			return ErrInUse
		case s.summary(id).Waiting > 0:
			return ErrWaiting
		}
		defer s.backups.remeasure(id)
		return errors.Join(removeTree(t.draftPath()), ignoreMissing(t.emptyUndoFolder(nil)), ignoreMissing(os.Remove(t.undoPath())))
	})
}

func (t *task) draftPath(names ...string) string {
	return filepath.Join(t.store.drafts, t.id, filepath.Join(names...))
}

func (t *task) undoPath(names ...string) string {
	return filepath.Join(t.store.undone, t.id, filepath.Join(names...))
}
