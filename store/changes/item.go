package changes

import "path/filepath"

// item is a path of which a layer has a version, if only its absence.
type item struct {
	layer *comparison
	// path is from the layer's folder.
	path        string
	real, draft entry
	base        base
	// problem says why it can never be kept as it stands, or is "".
	problem string
	// inUpper is false for a path that is deleted only because a folder above it is.
	inUpper  bool
	opaque   bool
	whiteout bool
	// differs is false if keeping it would change nothing.
	differs bool
	// lostSetID says that the draft has a set-uid or set-gid bit which will not be kept.
	lostSetID bool
	// movedTo is where the real file's content goes, and movedFrom where the draft's comes from. Either may be nil.
	movedTo, movedFrom *item
	// goneOutside marks the old path of a move, which the person has deleted too. It stands for no entry of the layer.
	goneOutside bool
}

func (i *item) fullPath() string { return filepath.Join(i.layer.Folder, i.path) }

// conflict says why keeping must leave the path alone, or returns "".
func (i *item) conflict() string {
	switch {
	case i.problem != "":
		return i.problem
	case !i.base.Disturbed && i.real.stillIs(i.base.Entry):
		return ""
	case !i.real.Exists:
		return "it was deleted or moved outside the task"
	case !i.base.Disturbed && !i.base.Entry.Exists:
		return "it was created outside the task"
	}
	return "it was changed outside the task"
}

// hasSameContent reads the two files only if they are of one size.
func (i *item) hasSameContent() bool {
	if i.real.Exists != i.draft.Exists || i.real.Mode.Type() != i.draft.Mode.Type() || i.real.Target != i.draft.Target {
		return false
	}
	return !i.real.isFile() || i.real.Size == i.draft.Size && i.problem == "" && i.realSum() != "" && i.realSum() == i.draftSum()
}

// realSum and draftSum return "" for a file that cannot be read.
func (i *item) realSum() string {
	_ = i.real.readSum(i.layer.real, i.path)
	return i.real.Sum
}

func (i *item) draftSum() string {
	_ = i.draft.readSum(i.layer.upper, i.path)
	return i.draft.Sum
}

func (i *item) noteError(err error) {
	if err != nil && i.problem == "" {
		i.problem, i.differs = "it cannot be read: "+cause(err), true
	}
}
