package changes

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// spareEntry lies beside a layer's upper directory. A folder is built there before it takes the place of a whiteout.
const spareEntry = "spare"

// adaptDraft fits the changes that still wait to what an undo has just put back, which is not the person's doing.
func (t *task) adaptDraft(undone batch, reached []entry) error {
	if t.store.summary(t.id).Waiting == 0 || undone.ByTool {
		return nil
	}
	state, err := t.readState()
	if err != nil {
		return err
	}
	var restored []step
	for at, s := range undone.Steps {
		switch {
		case !s.changes() || reached[at] != s.From.anywhere():
		case !s.To.Exists:
			restored = append(restored, s)
		case s.To.isDir() && !s.From.isDir():
			// What waits in the folder may make it again.
			state.Bases[filepath.Join(undone.Folder, s.Path)] = base{Entry: reached[at]}
		}
	}
	for _, layer := range t.layers(state) {
		if layer.Folder == undone.Folder && len(restored) > 0 {
			err = ignoreMissing(layer.reveal(restored, state))
		}
	}
	return errors.Join(err, t.writeState(state, durable))
}

// revealer makes real paths show through a layer that has deleted a folder above them.
type revealer struct {
	Layer
	state *state
	// own is the folder that holds the upper directory.
	own, real *os.Root
}

func (l Layer) reveal(restored []step, s *state) (err error) {
	r := &revealer{Layer: l, state: s}
	defer func() { closeRoots(r.own, r.real) }()
	if r.own, err = os.OpenRoot(filepath.Dir(l.Upper)); err != nil {
		return err
	}
	if r.real, err = openFolder(l.Folder); err != nil {
		return err
	}
	for _, step := range restored {
		if err := r.reveal(step); err != nil {
			return err
		}
	}
	return nil
}

func (r *revealer) reveal(restored step) error {
	path := ""
	for name := range strings.SplitSeq(restored.Path, string(filepath.Separator)) {
		path = filepath.Join(path, name)
		found, node, err := look(r.own, r.inUpper(path))
		switch {
		case err != nil || !found.Exists:
			return err
		case node.whiteout && path == restored.Path:
			return r.own.Remove(r.inUpper(path))
		case node.whiteout:
			if err := r.splitWhiteout(path); err != nil {
				return err
			}
		case !found.isDir() && path != restored.Path:
			// A file waits to take the folder's place, and so the deletion has to wait again.
			r.state.Bases[filepath.Join(r.Folder, restored.Path)] = base{Entry: restored.From.anywhere()}
			return nil
		}
	}
	return nil
}

func (r *revealer) inUpper(path string) string { return filepath.Join(filepath.Base(r.Upper), path) }

// splitWhiteout turns the deletion of a folder into that of each entry in it, in one step.
func (r *revealer) splitWhiteout(path string) error {
	folder, _, err := look(r.real, path)
	if err != nil {
		return err
	}
	names, err := namesIn(r.real, path)
	if err := errors.Join(err, r.own.RemoveAll(spareEntry), r.own.Mkdir(spareEntry, ownerAll)); err != nil {
		return err
	}
	for _, name := range names {
		if err := makeWhiteout(r.own, filepath.Join(spareEntry, name)); err != nil {
			return err
		}
	}
	if err := r.own.Chmod(spareEntry, folder.Mode|ownerAll); err != nil {
		return err
	}
	full := filepath.Join(r.Folder, path)
	r.state.Bases[full], r.state.Modes[full] = base{Entry: folder}, folder.Mode
	if err := exchange(r.own, spareEntry, r.inUpper(path)); err != nil {
		return err
	}
	afterEffect()
	return r.own.Remove(spareEntry)
}
