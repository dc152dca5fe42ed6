package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"weak"

	"reins/control/userpath"
)

// The entries of a draft's folder.
const (
	stateFile   = "state"
	summaryFile = "summary"
	keepingFile = "keeping"
	reserveFile = "reserve"
	layersDir   = "layers"
	trashDir    = "trash"
)

// reserveSize is the room that is held back while a sandbox runs, so that one which fills the disk can still be reviewed.
const reserveSize = 4 << 20

// Layer is one folder of a sandbox: an overlay, mounted with userxattr, whose lower directory is the real folder.
type Layer struct {
	Folder, Upper, Work string
}

// Draft is a task's changes while its sandbox has them mounted.
type Draft struct {
	Layers  []Layer
	store   *Store
	id      string
	end     func() error
	witness witness
}

// state is what a draft knows beside its layers. Its maps are by real path.
type state struct {
	// Folders has the real folder of each layer, or "" for one that a larger folder has replaced.
	Folders []string
	// Granted also has the folders that lie within others.
	Granted []string
	// Since is when the sandbox started, in Unix nanoseconds. It is 0 once Bases covers all that the sandbox changed.
	Since int64
	Bases map[string]base
	// Modes has the true modes of the upper entries that were opened up so that they can be read.
	Modes map[string]fs.FileMode
}

func (t *task) readState() (*state, error) {
	s, err := readRecord[state](t.draftPath(stateFile))
	if s.Bases == nil {
		s.Bases = map[string]base{}
	}
	if s.Modes == nil {
		s.Modes = map[string]fs.FileMode{}
	}
	return &s, ignoreMissing(err)
}

func (t *task) writeState(s *state, how durability) error {
	t.lastRead = weak.Pointer[state]{}
	return writeRecord(t.draftPath(stateFile), s, how)
}

// sharedState is readState for a caller that changes nothing. It spares each of a review's diffs the reading of every base.
func (t *task) sharedState() (*state, error) {
	if s := t.lastRead.Value(); s != nil {
		return s, nil
	}
	s, err := t.readState()
	if err == nil {
		t.lastRead = weak.Make(s)
	}
	return s, err
}

func (t *task) layers(s *state) (layers []Layer) {
	for i, folder := range s.Folders {
		if folder != "" {
			dir := t.draftPath(layersDir, strconv.Itoa(i))
			layers = append(layers, Layer{Folder: folder, Upper: filepath.Join(dir, "upper"), Work: filepath.Join(dir, "work")})
		}
	}
	return layers
}

// Begin readies a task's draft for mounting. folders are real paths; those of the task's earlier runs stay in it.
func (s *Store) Begin(id string, folders []string) (*Draft, error) {
	draft := &Draft{store: s, id: id}
	draft.end = sync.OnceValue(draft.settle)
	err := s.with(id, func(t *task) (err error) {
		if s.InUse(id) {
			return ErrInUse
		}
		if err := s.CheckRoom(); err != nil {
			return err
		}
		s.mu.Lock()
		s.inUse[id] = make(chan struct{})
		s.mu.Unlock()
		t.witness = &draft.witness
		draft.Layers, err = t.begin(folders)
		if err != nil {
			s.release(id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return draft, nil
}

func (t *task) begin(folders []string) ([]Layer, error) {
	state, err := t.readState()
	if err != nil {
		return nil, err
	}
	// What the person has done since the last run must not be taken for what this run saw.
	if t.store.summary(t.id).Waiting > 0 {
		if err := t.settle(state); err != nil {
			return nil, err
		}
	}
	for _, folder := range folders {
		if err := t.addFolder(state, folder); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(os.MkdirAll(t.draftPath(), ownerAll), t.markUnsettled(cached)); err != nil {
		return nil, err
	}
	layers := t.layers(state)
	for _, layer := range layers {
		if err := layer.prepare(state.Modes); err != nil {
			return nil, err
		}
	}
	reserve(t.draftPath(reserveFile), reserveSize)
	state.Since, state.Modes = markTime(), nil
	return layers, t.writeState(state, durability(len(state.Bases) > 0))
}

// addFolder keeps the layers from overlapping, as one path would otherwise have two versions.
func (t *task) addFolder(s *state, folder string) error {
	if !slices.Contains(s.Granted, folder) {
		s.Granted = append(s.Granted, folder)
	}
	if slices.ContainsFunc(t.layers(s), func(layer Layer) bool { return userpath.Within(folder, layer.Folder) }) {
		return nil
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", folder)
	}
	for _, layer := range t.layers(s) {
		if !userpath.Within(layer.Folder, folder) {
			continue
		}
		if entries, _ := os.ReadDir(layer.Upper); len(entries) > 0 {
			return fmt.Errorf("changes wait in %s: keep or discard them before the task gets all of %s", layer.Folder, folder)
		}
		s.Folders[slices.Index(s.Folders, layer.Folder)] = ""
	}
	s.Folders = append(s.Folders, folder)
	return nil
}

// prepare makes a layer's directories, and gives back the modes that the task had set.
func (l Layer) prepare(modes map[string]fs.FileMode) error {
	info, err := os.Stat(l.Folder)
	if err := errors.Join(err, os.MkdirAll(l.Upper, ownerAll), os.MkdirAll(l.Work, ownerAll)); err != nil {
		return err
	}
	upper, err := os.OpenRoot(l.Upper)
	if err != nil {
		return err
	}
	defer upper.Close()
	// A folder comes after its content, as its mode may shut us out.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(modes))) {
		if below, err := filepath.Rel(l.Folder, path); err == nil && filepath.IsLocal(below) {
			if err := ignoreMissing(upper.Chmod(below, modes[path])); err != nil {
				return err
			}
		}
	}
	// The top of an overlay shows the upper directory's mode.
	return os.Chmod(l.Upper, info.Mode())
}

// End says that no process has the layers mounted any more. Only the first call does anything.
func (d *Draft) End() error { return d.end() }

func (d *Draft) settle() error {
	return d.store.with(d.id, func(t *task) error {
		defer d.store.release(d.id)
		defer func() { t.witness = nil }()
		return t.recoverDraft()
	})
}

func (s *Store) release(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.inUse[id])
	delete(s.inUse, id)
}

// recoverDraft settles a draft that a sandbox, a keep or a discard was working on.
func (t *task) recoverDraft() error {
	_ = os.Remove(t.draftPath(reserveFile)) // only a sandbox has one
	state, err := t.readState()
	if err != nil {
		return err
	}
	plan, err := readRecord[[]batch](t.draftPath(keepingFile))
	if errors.Is(err, fs.ErrNotExist) {
		return t.settle(state)
	}
	if err == nil {
		_, err = t.carryOut(state, plan, true)
	}
	return err
}

// Discard drops all that waits for a task. It needs nothing else to have worked, as it is the cure for a full disk.
func (s *Store) Discard(id string) (Report, error) {
	t := s.task(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.InUse(id) {
		return Report{}, ErrInUse
	}
	_ = t.recover()
	report := Report{Done: s.summary(id).Waiting, Conflicts: []Conflict{}}
	if s.summary(id) == (summary{}) {
		return report, nil
	}
	_ = t.markUnsettled(cached) // without the mark, a kill leaves only a count that is too high
	if err := errors.Join(t.dropLayers(), removeTree(t.draftPath(trashDir))); err != nil {
		return Report{}, err
	}
	return report, t.recoverDraft()
}

// dropLayers takes them all away in one step, so that a kill cannot leave a part of them waiting.
func (t *task) dropLayers() error {
	if err := removeTree(t.draftPath(trashDir)); err != nil {
		return err
	}
	return ignoreMissing(os.Rename(t.draftPath(layersDir), t.draftPath(trashDir)))
}
