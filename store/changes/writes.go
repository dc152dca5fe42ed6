package changes

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	// maxToolBackup is the longest file that is backed up before a tool writes it. It is twice what edit_file takes.
	maxToolBackup = 64 << 20
	// recordSize is about what a write adds to the journal.
	recordSize = 1 << 10
)

// Writes notes what one run's file tools write outside a sandbox, so that it can be undone.
type Writes struct {
	store *Store
	id    string
	// latest has the last batch of each path. The task's lock guards it.
	latest map[string]batch
}

// Writes returns those of a new run of a task.
func (s *Store) Writes(id string) *Writes {
	return &Writes{store: s, id: id, latest: map[string]batch{}}
}

// Before must be called before a file is given new content, and before the folders above it are made.
// path leads through no link.
func (w *Writes) Before(path string, data []byte) error {
	return w.store.with(w.id, func(t *task) error {
		b := newToolBatch(path)
		folder, err := os.OpenRoot(b.Folder)
		if err != nil {
			return nil // the write has its own words for a folder that cannot be used
		}
		defer folder.Close()
		file := &b.Steps[len(b.Steps)-1]
		file.To = entry{Exists: true, Size: int64(len(data)), Sum: sumOf(data)}
		old, writable := readOld(folder, file)
		if !writable {
			return nil
		}
		if err := os.MkdirAll(t.undoPath(), ownerAll); err != nil {
			return err
		}
		// A file that nobody else has touched since the last write needs no second backup.
		if last, known := w.latest[path]; known && t.store.Undoable(t.id) && last.Steps[len(last.Steps)-1].To.Sum == file.From.Sum {
			b = last.continued(file.To)
		} else if err := t.backUpContent(b, old); err != nil {
			return err
		}
		if err := t.record(b, cached); err != nil {
			return err
		}
		w.latest[path] = b
		t.store.backups.add(t.id, recordSize)
		t.makeRoom()
		return nil
	})
}

// newToolBatch has a step for each folder that the write must make, and one for the file.
func newToolBatch(path string) batch {
	b := batch{ID: newBatchID(), Folder: filepath.Dir(path), ByTool: true}
	names := []string{filepath.Base(path)}
	for !exists(b.Folder) && b.Folder != filepath.Dir(b.Folder) {
		names = slices.Insert(names, 0, filepath.Base(b.Folder))
		b.Folder = filepath.Dir(b.Folder)
	}
	folder := entry{Exists: true, Mode: fs.ModeDir}
	b.Steps = []step{{Path: ".", From: folder, To: folder}}
	for at := range names {
		b.Steps = append(b.Steps, step{Path: filepath.Join(names[:at+1]...), To: folder})
	}
	return b
}

// readOld fills in a step's From, and returns the file's content unless it is too long.
// It reports false where the write is bound to fail, as the tools open a file for reading too.
func readOld(folder *os.Root, file *step) (old []byte, writable bool) {
	found, _, err := look(folder, file.Path)
	if err != nil || found.Exists && !found.isFile() {
		return nil, false
	}
	file.From = entry{Exists: found.Exists, Size: found.Size, Modified: found.Modified}
	if !found.Exists || found.Size > maxToolBackup {
		return nil, true
	}
	if old, err = readFile(folder, file.Path, maxToolBackup); err != nil {
		return nil, false
	}
	file.From.Size, file.From.Sum = int64(len(old)), sumOf(old)
	return old, true
}

func (b batch) continued(to entry) batch {
	b.Steps = slices.Clone(b.Steps)
	file := &b.Steps[len(b.Steps)-1]
	file.Earlier, file.To = file.To, to
	return b
}

// backUpContent makes no backup past the task's limit, and then leaves the step without the sum of one.
func (t *task) backUpContent(b batch, old []byte) error {
	file := &b.Steps[len(b.Steps)-1]
	size := max(file.From.Size, leastSize)
	switch {
	case file.From.Sum == "":
		return nil
	case t.store.backups.add(t.id, 0)+size > t.store.options.MaxBackups:
		file.From.Sum = ""
		return nil
	}
	t.store.backups.add(t.id, size)
	return writeFile(t.undoPath(b.backupName(*file)), os.O_TRUNC, old, cached)
}
