package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	// leastSize is what any entry counts for, so that empty files reach the limit too.
	leastSize     = 4096
	watchInterval = 200 * time.Millisecond
	// watchRest is how many times as long as a measurement took the next one waits, at least.
	watchRest = 10
)

// summary is what lists and the size limit need of a draft, without a look at its layers.
type summary struct {
	Waiting int
	Bytes   int64
	// Unsettled says that a sandbox, a keep or a discard has begun on the draft and has not ended.
	Unsettled bool
	// outdated says that an earlier daemon has left it unsettled.
	outdated bool
}

func (s *Store) readSummaries() {
	for _, id := range subfolders(s.drafts) {
		found, err := readRecord[summary](filepath.Join(s.drafts, id, summaryFile))
		if errors.Is(err, fs.ErrNotExist) && !exists(filepath.Join(s.drafts, id, layersDir)) {
			continue
		}
		// After a power cut the layers are the truth.
		found.Unsettled = found.Unsettled || err != nil
		found.outdated = found.Unsettled
		s.mu.Lock()
		s.summaries[id] = found
		s.mu.Unlock()
	}
}

func (s *Store) summary(id string) summary {
	s.loadSummaries()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.summaries[id]
}

func (t *task) markUnsettled(how durability) error {
	now := t.store.summary(t.id)
	now.Unsettled = true
	return t.setSummary(now, how)
}

func (t *task) setSummary(now summary, how durability) error {
	t.store.mu.Lock()
	t.store.summaries[t.id] = now
	if now == (summary{}) {
		delete(t.store.summaries, t.id)
	}
	t.store.mu.Unlock()
	if now == (summary{}) {
		return ignoreMissing(os.Remove(t.draftPath(summaryFile)))
	}
	return writeRecord(t.draftPath(summaryFile), now, how)
}

// CheckRoom returns ErrFull, with the cure, if no sandbox may start.
func (s *Store) CheckRoom() error {
	s.loadSummaries()
	s.mu.Lock()
	defer s.mu.Unlock()
	var total int64
	largest := ""
	for id, draft := range s.summaries {
		total += draft.Bytes
		if draft.Bytes > s.summaries[largest].Bytes {
			largest = id
		}
	}
	if total < s.options.MaxWaiting {
		return nil
	}
	return fmt.Errorf("%w of %d MiB: keep or discard some (`reins changes %s` has the most), or raise changes_max_mb", ErrFull, s.options.MaxWaiting>>20, largest)
}

// Watch returns ErrFull when the draft grows while the drafts are past their limit, or nil when ctx ends.
func (d *Draft) Watch(ctx context.Context) error {
	freeAtFirst, sizeAtFirst := freeSpace(d.store.drafts), d.store.summary(d.id).Bytes
	for pause := watchInterval; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		began := time.Now()
		size, err := measure(d.Layers, d.witness.see)
		if err != nil {
			// The task has shut us out of a folder, so all that the disk has lost counts as its doing.
			size = max(size, sizeAtFirst+freeAtFirst-freeSpace(d.store.drafts))
		}
		if d.recordSize(size) {
			if err := d.store.CheckRoom(); err != nil {
				return err
			}
		}
		pause = max(watchInterval, watchRest*time.Since(began))
	}
}

// recordSize reports whether the draft has grown.
func (d *Draft) recordSize(size int64) bool {
	d.store.mu.Lock()
	defer d.store.mu.Unlock()
	now := d.store.summaries[d.id]
	if !now.Unsettled {
		return false // it has ended meanwhile
	}
	grown := size > now.Bytes
	now.Bytes = size
	d.store.summaries[d.id] = now
	return grown
}

// measure counts a sparse file at its full length, which it has once it is kept.
// It tells see, unless that is nil, of the files in each layer.
func measure(layers []Layer, see func(layer Layer, files []string)) (size int64, err error) {
	for _, layer := range layers {
		var files []string
		upper, failure := os.OpenRoot(layer.Upper)
		if failure == nil {
			failure = walk(upper, ".", func(path string, info fs.FileInfo) {
				if info.Mode().IsRegular() {
					files = append(files, path)
				}
				if node := inodeOf(info); !node.whiteout {
					// The cap keeps the sum from overflowing.
					size += min(max(info.Size(), node.allocated, leastSize), 1<<42)
				}
			})
			_ = upper.Close() // it was only read
		}
		if see != nil {
			see(layer, files)
		}
		err = errors.Join(err, ignoreMissing(failure))
	}
	return size, err
}
