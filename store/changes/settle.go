package changes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// settle brings a draft that is not mounted to rest: all of it can be read, each change has its base,
// the layers hold nothing but changes, and the summary is true. It may be cut short and run again.
func (t *task) settle(s *state) error {
	if err := errors.Join(removeTree(t.draftPath(trashDir)), t.openUp(s)); err != nil {
		return err
	}
	all, err := t.compare(s)
	if err != nil {
		return err
	}
	defer all.close()
	waiting := len(all.list())
	all.recordBases(s)
	if waiting == 0 {
		s.Bases, s.Modes = map[string]base{}, map[string]fs.FileMode{}
		if err := t.dropLayers(); err != nil {
			return err
		}
	}
	if err := t.writeState(s, durability(waiting > 0)); err != nil {
		return err
	}
	if waiting == 0 {
		return errors.Join(removeTree(t.draftPath(trashDir)), t.setSummary(summary{}, cached))
	}
	for _, c := range all {
		if c.replaceOpaque() {
			c.prune()
		}
	}
	size, hidden := measure(t.layers(s), nil)
	if hidden != nil {
		size = max(size, t.store.summary(t.id).Bytes)
	}
	return t.setSummary(summary{Waiting: waiting, Bytes: size}, cached)
}

// openUp lets us into every upper entry, whatever mode the task gave it. The true mode is on disk before it is changed.
func (t *task) openUp(s *state) error {
	for _, layer := range t.layers(s) {
		if err := t.openUpLayer(s, layer); ignoreMissing(err) != nil {
			return err
		}
	}
	return nil
}

func (t *task) openUpLayer(s *state, layer Layer) error {
	if err := os.Chmod(layer.Upper, ownerAll); err != nil {
		return err
	}
	upper, err := os.OpenRoot(layer.Upper)
	if err != nil {
		return err
	}
	defer upper.Close()
	// Each round finds what the folders of the round before were hiding.
	for {
		shut := map[string]fs.FileMode{}
		// What stays hidden, the comparison names.
		_ = walk(upper, ".", func(path string, info fs.FileInfo) {
			if mode := info.Mode(); mode.IsDir() && mode&ownerAll != ownerAll || mode.IsRegular() && mode&0o400 == 0 {
				shut[path], s.Modes[filepath.Join(layer.Folder, path)] = mode, mode
			}
		})
		if len(shut) == 0 {
			return nil
		}
		if err := t.writeState(s, durable); err != nil {
			return err
		}
		for path, mode := range shut {
			if err := upper.Chmod(path, mode|ownerAll); err != nil {
				return err
			}
		}
	}
}

// recordBases also forgets the paths that the draft no longer changes.
func (all comparisons) recordBases(s *state) {
	bases, modes := map[string]base{}, map[string]fs.FileMode{}
	for _, c := range all {
		for _, i := range c.items {
			path := i.fullPath()
			if i.differs || i.draft.isDir() {
				bases[path] = i.base
			}
			if mode, opened := s.Modes[path]; opened {
				modes[path] = mode
			}
			// A folder that the task has left alone follows the person's change of its mode.
			if i.draft.isDir() && !i.differs && i.problem == "" && s.Bases[path].Entry.isDir() && s.Bases[path].Entry.Mode != i.real.Mode {
				modes[path] = i.real.Mode
			}
		}
	}
	// A real folder that is out of reach for now, as on a disk that is unplugged, has the same bases when it is back.
	if slices.ContainsFunc(all, func(c *comparison) bool { return c.problem != "" }) {
		for path, was := range s.Bases {
			if _, known := bases[path]; !known {
				bases[path] = was
			}
		}
	}
	s.Since, s.Bases, s.Modes = 0, bases, modes
}

// replaceOpaque turns each opaque folder into one with a whiteout for each real entry that it hides. The task sees
// no difference, and a part of the folder can then be pruned. It reports whether the layer is fit for pruning.
func (c *comparison) replaceOpaque() bool {
	if c.problem != "" {
		return false
	}
	isUpperFolder := map[string]bool{}
	for _, i := range c.items {
		isUpperFolder[i.path] = i.draft.isDir()
		if i.opaque && i.problem != "" {
			return false
		}
		if !i.inUpper && !i.goneOutside && isUpperFolder[filepath.Dir(i.path)] && makeWhiteout(c.upper, i.path) != nil {
			return false
		}
	}
	return !slices.ContainsFunc(c.items, func(i *item) bool { return i.opaque && clearOpaque(c.upper, i.path) != nil })
}

// prune removes the upper entries that change nothing, so that a follow-up sees the real ones, as they are by then.
func (c *comparison) prune() {
	// The whiteout at or above a move's old path stays, or the file would be there twice if the person put it back.
	stays := map[string]bool{}
	for _, i := range slices.Backward(c.items) {
		if i.goneOutside {
			for path := range upFrom(i.path) {
				stays[path] = true
			}
		}
		if i.inUpper && !i.differs && !stays[i.path] {
			_ = c.upper.Remove(i.path) // a folder that holds changes stays
			afterEffect()
		}
	}
}
