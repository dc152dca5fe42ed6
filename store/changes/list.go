package changes

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// listed is a change with the items that make it up: one, or for a rename the new path's and the old one's.
type listed struct {
	Change
	items []*item
}

// Review lists what waits for a task. It works while the sandbox runs too.
func (s *Store) Review(id string) (Review, error) {
	review := Review{Changes: []Change{}, Limit: s.options.MaxWaiting}
	err := s.with(id, func(t *task) error {
		review.Live, review.Bytes, review.Undoable = s.InUse(id), s.summary(id).Bytes, s.Undoable(id)
		state, err := t.readState()
		if err != nil {
			return err
		}
		all, err := t.compare(state)
		defer all.close()
		for _, change := range all.list() {
			review.Changes = append(review.Changes, change.Change)
		}
		return err
	})
	return review, err
}

// list names a folder that comes or goes only if nothing in it is named, as that says it already.
func (all comparisons) list() (changes []listed) {
	for _, c := range all {
		holdsChanges := map[string]bool{}
		for _, i := range slices.Backward(c.items) {
			if i.differs || holdsChanges[i.path] {
				holdsChanges[filepath.Dir(i.path)] = true
			}
			implied := holdsChanges[i.path] && (i.real.isDir() && !i.draft.Exists || i.draft.isDir() && !i.real.Exists)
			if i.differs && (!implied || i.conflict() != "") {
				changes = append(changes, listed{i.describe(), []*item{i}})
			}
		}
	}
	slices.SortFunc(changes, func(a, b listed) int { return strings.Compare(a.Path, b.Path) })
	changes = pairRenames(changes)
	order := Kinds()
	slices.SortStableFunc(changes, func(a, b listed) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	return changes
}

func (i *item) describe() Change {
	change := Change{Path: i.fullPath(), Kind: Changed, Folder: i.draft.isDir(), Size: i.draft.Size, Conflict: i.conflict()}
	var notes []string
	switch {
	case !i.draft.Exists:
		change.Kind, change.Folder, change.Size = Deleted, i.real.isDir(), i.real.Size
	case !i.real.Exists && !i.base.Entry.Exists && !i.base.Disturbed:
		change.Kind = Added
	case !i.real.Exists:
	case i.draft.isDir() && !i.real.isDir():
		change.Kind, change.Folder, change.Size = Deleted, false, i.real.Size
		notes = append(notes, "a folder takes its place")
	case i.real.isDir() && !i.draft.isDir():
		change.Kind = Added
		notes = append(notes, "takes the place of a folder")
	case i.real.isLink() && !i.draft.isLink():
		notes = append(notes, "was a link to "+i.real.Target)
	case i.real.Mode != i.draft.Mode && !i.draft.isLink():
		notes = append(notes, modeNote(i.real.Mode, i.draft.Mode))
	}
	if i.draft.isLink() {
		notes = append(notes, "link to "+i.draft.Target)
	}
	if change.Kind == Added && i.draft.isFile() && i.draft.Mode&0o111 != 0 {
		notes = append(notes, "executable")
	}
	if i.lostSetID {
		notes = append(notes, "its set-uid or set-gid bit is not kept")
	}
	change.Note = strings.Join(notes, "; ")
	return change
}

func modeNote(from, to fs.FileMode) string {
	if from.Perm() == to.Perm() {
		return fmt.Sprintf("mode %s to %s", from, to)
	}
	return fmt.Sprintf("mode %04o to %04o", from.Perm(), to.Perm())
}

// pairRenames makes one change of a deleted file and an added one with the same content and mode.
func pairRenames(changes []listed) []listed {
	type likeness struct {
		size      int64
		mode      fs.FileMode
		sum, name string
		modified  int64
	}
	var deleted, added []*listed
	deletedSizes, addedSizes := map[int64]bool{}, map[int64]bool{}
	for at := range changes {
		switch i := changes[at].items[0]; {
		case i.problem != "":
		case i.real.isFile() && !i.draft.Exists:
			deleted, deletedSizes[i.real.Size] = append(deleted, &changes[at]), true
		// A file whose new path is a conflict must stay at its old one.
		case i.draft.isFile() && (!i.real.Exists || changes[at].Conflict != ""):
			added, addedSizes[i.draft.Size] = append(added, &changes[at]), true
		}
	}
	// Among equal files, those of the same name belong together. All empty files are equal, so there the time must agree.
	for _, byName := range []bool{true, false} {
		likenessOf := func(i *item, file entry, sum string) likeness {
			like := likeness{size: file.Size, mode: file.Mode, sum: sum}
			if byName {
				like.name = filepath.Base(i.path)
			}
			if file.Size == 0 {
				like.modified = file.Modified
			}
			return like
		}
		sources := map[likeness][]*listed{}
		for _, old := range deleted {
			if i := old.items; i != nil && addedSizes[i[0].real.Size] && i[0].realSum() != "" {
				like := likenessOf(i[0], i[0].real, i[0].realSum())
				sources[like] = append(sources[like], old)
			}
		}
		for _, change := range added {
			i := change.items[0]
			if change.Kind == Renamed || !deletedSizes[i.draft.Size] {
				continue
			}
			if like := likenessOf(i, i.draft, i.draftSum()); len(sources[like]) > 0 {
				change.takeOver(sources[like][0])
				sources[like] = sources[like][1:]
			}
		}
	}
	return slices.DeleteFunc(changes, func(change listed) bool { return change.items == nil })
}

// takeOver makes an addition the rename of a deleted file, whose own change is left empty.
func (l *listed) takeOver(old *listed) {
	l.Kind, l.From, l.Note = Renamed, old.Path, ""
	l.Conflict = cmp.Or(l.Conflict, old.Conflict)
	l.items, old.items = append(l.items, old.items[0]), nil
}
