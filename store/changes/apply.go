package changes

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

var (
	errChanged  = errors.New("it has been changed since")
	errGone     = errors.New("it has been deleted or moved since")
	errNoFolder = errors.New("its folder is gone, or is no longer a folder")
	errNotEmpty = errors.New("the folder holds something that was left alone")
	errHeldBack = errors.New("nothing is deleted or moved while another file cannot be written")
)

// applier takes the steps of one batch, for a keep or for an undo.
type applier struct {
	task  *task
	batch batch
	// upperDir has the files that a keep puts in place. It is "" for an undo, which puts back the backups.
	upperDir string
	// resumed says that an earlier attempt was killed, so that a path may be between its two states.
	resumed bool

	real, upper, backups *os.Root
	moves                []*move
	// writeFailed says that some file could not be put in place, and may be the new name of one that is to go.
	writeFailed bool
	// farFromBackups says that the folder is on another file system, so that each backup is a copy.
	farFromBackups bool
	// copied counts the bytes of the backups that had to be copied.
	copied int64
}

// move is a step that is being taken.
type move struct {
	step
	parent *move
	// now is the path's state, as last seen or made.
	now entry
	// due is false if there is nothing to do, or it must not be done.
	due bool
	// finalMode, if not 0, is the mode that a folder gets once its content is done.
	finalMode fs.FileMode
	// cleared says that what was there has been removed to make way.
	cleared bool
	// written says that a folder's content has changed.
	written bool
	// begun says that the making of its new version has begun, and backedUp that its old one has a backup.
	begun, backedUp bool
	// unsynced has its copies that are not known to be on the disk yet.
	unsynced []*os.File
	err      error
}

// outcome is what became of a batch.
type outcome struct {
	// reached has, for each step, the state in which it has left its path: From if it was not taken.
	reached   []entry
	conflicts []Conflict
	// taken counts the steps that this attempt took.
	taken int
}

// run deletes last, and overwrites a file only once its content has moved on. So a file that moves is at one
// of its two paths at every moment, unless the moves form a ring.
func (a *applier) run() outcome {
	err := a.open()
	defer a.close()
	byPath := map[string]*move{}
	for _, s := range a.batch.Steps {
		m := &move{step: s, parent: byPath[filepath.Dir(s.Path)], err: err}
		byPath[s.Path] = m
		a.moves = append(a.moves, m)
		if err == nil {
			m.err = a.inspect(m)
		}
	}
	var inTheWay, made, deleted []*move
	for _, m := range a.moves {
		if m.isInTheWay() {
			inTheWay = append(inTheWay, m)
		}
		if m.To.Exists {
			made = append(made, m)
		} else {
			deleted = append(deleted, m)
		}
	}
	slices.Reverse(inTheWay)
	slices.SortStableFunc(made, func(x, y *move) int { return x.MovesAhead - y.MovesAhead })
	slices.Reverse(deleted)
	a.inGroups(inTheWay, a.stageRemoval, a.remove)
	a.inGroups(made, a.stageCreation, a.create)
	a.inGroups(deleted, a.stageRemoval, a.remove)
	a.finishFolders()
	return a.outcome()
}

func (a *applier) open() (err error) {
	if a.real, err = openFolder(a.batch.Folder); err != nil {
		return errors.New(a.batch.Folder + " cannot be opened: " + cause(err))
	}
	if a.backups, err = os.OpenRoot(a.task.undoPath()); err != nil || a.upperDir == "" {
		return err
	}
	a.farFromBackups = deviceOf(a.real) != deviceOf(a.backups)
	a.upper, err = os.OpenRoot(a.upperDir)
	return err
}

func (a *applier) close() { closeRoots(a.real, a.upper, a.backups) }

// inspect settles whether a step is due, and lets us into a folder whose mode would keep us out.
func (a *applier) inspect(m *move) (err error) {
	// A path is looked at only through folders that are known to be folders, and so through no link.
	if m.Path == "." || m.parent != nil && m.parent.now.isDir() {
		if m.now, _, err = look(a.real, m.Path); err != nil {
			return err
		}
		if a.resumed && m.changes() {
			_ = a.real.Remove(a.temporaryPath(m)) // mostly there is none
		}
	}
	switch {
	case m.now.isDir() && (m.From.isDir() || m.To.isDir()):
		return a.inspectFolder(m)
	case !m.changes():
	case a.holds(m, m.From), m.Earlier.Exists && a.holds(m, m.Earlier):
		m.due = true
	case a.holds(m, m.To):
	case !m.now.Exists && a.resumed && m.changesType():
		m.due, m.cleared = true, true
	case !m.now.Exists:
		return errGone
	default:
		return errChanged
	}
	return nil
}

func (a *applier) inspectFolder(m *move) error {
	m.due = m.changes() && m.From.isDir()
	if a.batch.ByTool {
		return nil
	}
	found := m.now.Mode
	expected := m.From.isDir() && (found == m.From.Mode || a.resumed && found == m.From.Mode|ownerAll)
	switch {
	case m.To.isDir() && (expected || found == m.To.Mode || a.resumed && !m.From.isDir()):
		m.finalMode = m.To.Mode
	case expected:
		m.finalMode = m.From.Mode // in case it cannot be removed
	case m.To.isDir() && m.due:
		return errChanged
	default:
		return nil // the mode is the person's
	}
	// In a folder of somebody else's this fails, and what its mode allows may well be enough.
	if found&ownerAll != ownerAll && a.real.Chmod(m.Path, found|ownerAll) == nil {
		m.now.Mode |= ownerAll
		afterEffect()
	}
	return nil
}

// holds reports whether a path is in a given state. A file is compared by its content where that is known.
func (a *applier) holds(m *move, want entry) bool {
	now := m.now
	if a.batch.ByTool && now.Mode.Type() == want.Mode.Type() {
		now.Mode = want.Mode
	}
	// A state with an inode is that of one very file, and not of any with the same content.
	if now.isFile() && want.Sum != "" && want.Inode == 0 && now.Size == want.Size && m.now.readSum(a.real, m.Path) == nil {
		return now.Mode == want.Mode && m.now.Sum == want.Sum
	}
	return now.stillIs(want)
}

// changesType reports whether a folder takes the place of something else, or the other way round, which no rename can do.
func (m *move) changesType() bool {
	return m.From.Exists && m.To.Exists && m.From.isDir() != m.To.isDir()
}

// isInTheWay reports whether a path must go before another can be made.
func (m *move) isInTheWay() bool {
	return m.changesType() || !m.To.Exists && m.parent != nil && m.parent.due && m.parent.isInTheWay()
}

// attempt does one part of a step, unless an earlier part has failed.
func (m *move) attempt(part func(*move) error) {
	if m.due && m.err == nil {
		m.err = part(m)
		afterEffect()
	}
}

func (a *applier) stageRemoval(m *move) error {
	if a.writeFailed {
		return nil
	}
	return a.stageBackup(m)
}

func (a *applier) remove(m *move) error {
	switch {
	case !m.now.Exists:
		return nil
	case a.writeFailed:
		return errHeldBack
	}
	if err := a.makeWay(m); err != nil {
		return err
	}
	err := a.unlink(m.Path)
	if errors.Is(err, fs.ErrExist) {
		return errNotEmpty
	}
	if err == nil {
		m.now, m.cleared = entry{}, true
	}
	return err
}

// unlink removes a tool's file by its full path, as the tool made it. Root.Remove fails under Wine.
func (a *applier) unlink(path string) error {
	if a.batch.ByTool {
		return os.Remove(filepath.Join(a.batch.Folder, path))
	}
	return a.real.Remove(path)
}

// stageCreation makes a folder at once, as its content is staged in it.
func (a *applier) stageCreation(m *move) (err error) {
	switch {
	case m.parent == nil || !m.parent.now.isDir():
		return errNoFolder
	case m.To.isDir() && !m.now.isDir():
		m.begun, m.finalMode = true, m.To.Mode
		if err = a.real.Mkdir(m.Path, ownerAll); err == nil {
			m.now, _, err = look(a.real, m.Path)
		}
	case !m.To.isDir() && !a.batch.ByTool:
		m.begun = true
		err = a.stageReplacement(m)
	}
	return err
}

func (a *applier) create(m *move) error {
	switch {
	case a.writeFailed && m.MovesAhead > 0:
		return errHeldBack
	case m.To.isDir():
		return nil
	case a.batch.ByTool:
		return a.rewrite(m)
	}
	return a.replace(m)
}

// conclude clears up after a step, and notes what follows from it for the others.
func (a *applier) conclude(m *move) {
	if m.due && m.err == nil && m.parent != nil {
		m.parent.written = true
	}
	if m.begun && !a.batch.ByTool {
		_ = a.real.Remove(a.temporaryPath(m)) // it is gone after the rename
		a.writeFailed = a.writeFailed || m.err != nil && !errors.Is(m.err, errChanged)
	}
}

// finishFolders puts each folder's content on the disk, as the other copy is about to go, and gives the folder its mode.
func (a *applier) finishFolders() {
	folders := slices.DeleteFunc(slices.Clone(a.moves), func(m *move) bool { return !m.now.isDir() })
	allAtOnce(folders, func(m *move) bool { return m.written && !a.batch.ByTool }, func(m *move) {
		_ = syncFolder(a.real, m.Path) // not every file system can
	})
	for _, m := range slices.Backward(folders) {
		if m.finalMode != 0 && m.finalMode != m.now.Mode {
			m.err = cmp.Or(m.err, a.real.Chmod(m.Path, m.finalMode))
			afterEffect()
		}
	}
}

func (a *applier) outcome() (o outcome) {
	for _, m := range a.moves {
		reached := m.To
		switch {
		case m.err == nil && m.due:
			o.taken++
		case m.err == nil || !m.changes():
		case m.cleared:
			reached = m.now
		default:
			reached = m.From
		}
		o.reached = append(o.reached, reached)
		if m.err != nil && m.changes() {
			o.conflicts = append(o.conflicts, Conflict{Path: filepath.Join(a.batch.Folder, m.Path), Reason: cause(m.err), Copy: a.sourcePath(m)})
		}
	}
	return o
}
