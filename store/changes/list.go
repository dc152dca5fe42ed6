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
		state, err := t.sharedState()
		if err != nil {
			return err
		}
		all, err := t.compare(state)
		defer all.close()
		left := all.selectAll().leftAlone()
		for _, change := range all.list() {
			review.Changes = append(review.Changes, change.withReason(left).Change)
		}
		return err
	})
	return review, err
}

// list names a folder that comes or goes only if nothing in it is named, as that says it already.
func (all comparisons) list() (changes []listed) {
	renamed := renames(all.differing())
	for _, c := range all {
		holdsChanges := map[string]bool{}
		for _, i := range slices.Backward(c.items) {
			if i.differs || holdsChanges[i.path] {
				holdsChanges[filepath.Dir(i.path)] = true
			}
			implied := holdsChanges[i.path] && (i.real.isDir() && !i.draft.Exists || i.draft.isDir() && !i.real.Exists)
			switch {
			case renamed[i]:
				changes = append(changes, listed{i.describe(), []*item{i}}.asRename())
			case i.differs && !renamed[i.movedTo] && (!implied || i.conflict() != ""):
				changes = append(changes, listed{i.describe(), []*item{i}})
			}
		}
	}
	slices.SortFunc(changes, func(a, b listed) int { return strings.Compare(a.Path, b.Path) })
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

// asRename makes the change of a move's new path that of the whole move.
func (l listed) asRename() listed {
	source := l.items[0].movedFrom
	l.Kind, l.From, l.Note = Renamed, source.fullPath(), ""
	// In the middle of a chain, the old path has a line of its own, as the new path of another rename.
	if source.movedFrom == nil {
		l.Conflict = cmp.Or(l.Conflict, source.conflict())
		l.items = append(l.items, source)
	}
	return l
}

// withReason gives a change that has no conflict of its own the reason why it is left alone, if it is.
func (l listed) withReason(left map[*item]string) listed {
	l.Conflict = cmp.Or(l.Conflict, left[l.items[0]])
	return l
}
