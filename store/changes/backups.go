package changes

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// backupSizes knows how much each task's undo folder takes up.
type backupSizes struct {
	dir string

	mu     sync.Mutex
	byTask map[string]usage // nil until the folders have been measured
	total  int64
}

type usage struct {
	bytes int64
	// latest is when the task last added a backup.
	latest time.Time
}

// update changes what is known of one task, and returns its new size.
func (b *backupSizes) update(id string, change func(*usage)) int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byTask == nil {
		b.byTask = map[string]usage{}
		for _, other := range subfolders(b.dir) {
			b.byTask[other] = b.measure(other)
			b.total += b.byTask[other].bytes
		}
	}
	now := b.byTask[id]
	b.total -= now.bytes
	change(&now)
	b.total += now.bytes
	b.byTask[id] = now
	return now.bytes
}

func (b *backupSizes) measure(id string) (found usage) {
	files, _ := os.ReadDir(filepath.Join(b.dir, id)) // one that is gone takes up nothing
	for _, file := range files {
		info, err := file.Info()
		if err != nil || file.Name() == expiredFile {
			continue
		}
		found.bytes += max(info.Size(), leastSize)
		if file.Name() == journalFile {
			found.latest = info.ModTime()
		}
	}
	return found
}

func (b *backupSizes) remeasure(id string) { b.update(id, func(now *usage) { *now = b.measure(id) }) }

// add returns the task's new size.
func (b *backupSizes) add(id string, bytes int64) int64 {
	return b.update(id, func(now *usage) { now.bytes, now.latest = now.bytes+bytes, time.Now() })
}

// excess returns the tasks whose backups must go for the rest to fit the limit, the oldest first.
func (b *backupSizes) excess(limit int64, spared string) (ids []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	left := b.total
	if left <= limit {
		return nil
	}
	oldestFirst := func(x, y string) int {
		return cmp.Or(b.byTask[x].latest.Compare(b.byTask[y].latest), cmp.Compare(x, y))
	}
	for _, id := range slices.SortedFunc(maps.Keys(b.byTask), oldestFirst) {
		if size := b.byTask[id].bytes; left > limit && id != spared && size > 0 {
			ids, left = append(ids, id), left-size
		}
	}
	return ids
}

// makeRoom drops other tasks' backups while all together are past their limit. It passes over a task that is being worked on.
func (t *task) makeRoom() {
	for _, id := range t.store.backups.excess(t.store.options.MaxBackups, t.id) {
		if other := t.store.task(id); other.mu.TryLock() {
			_ = other.expire() // they are tried again with the next backup
			other.mu.Unlock()
		}
	}
}

func (t *task) expire() error {
	if exists(t.undoPath(undoingFile)) || exists(t.draftPath(keepingFile)) {
		return nil
	}
	defer t.store.backups.remeasure(t.id)
	// The journal goes first, so that no undo finds only some of its backups.
	if err := errors.Join(writeFile(t.undoPath(expiredFile), os.O_TRUNC, nil, cached), ignoreMissing(os.Remove(t.undoPath(journalFile)))); err != nil {
		return err
	}
	return t.emptyUndoFolder(map[string]bool{expiredFile: true})
}
