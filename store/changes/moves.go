package changes

import (
	"maps"
	"path/filepath"
	"slices"
)

// findMoves links each file whose content leaves its path to a path at which that content arrives.
// It goes by what the old path held when the task changed it, whatever the person has done there since.
func (all comparisons) findMoves() {
	var sources, targets, gone []*item
	for _, c := range all {
		gone = append(gone, c.goneSources()...)
		for _, i := range c.items {
			if !i.differs || i.hasSameContent() {
				continue
			}
			if i.original().isFile() {
				sources = append(sources, i)
			}
			if i.draft.isFile() {
				targets = append(targets, i)
			}
		}
	}
	pair(slices.Concat(sources, gone), targets)
	gone = slices.DeleteFunc(gone, func(i *item) bool { return i.movedTo == nil })
	for _, i := range gone {
		i.layer.items = append(i.layer.items, i)
	}
	all.markOrphans(targets, gone)
}

// original is the real file as the task saw it, as far as that is known.
func (i *item) original() entry {
	switch {
	case i.base.Moved:
		return i.base.Entry
	case i.base.Entry.isFile():
		return i.real
	}
	return entry{}
}

func (i *item) originalSum() string {
	if i.base.Moved {
		return i.base.Entry.Sum
	}
	return i.realSum()
}

// goneSources makes items of the files that the task has moved and the person has deleted since.
func (c *comparison) goneSources() (gone []*item) {
	if c.real == nil {
		return nil
	}
	differs := map[string]bool{}
	for _, i := range c.items {
		differs[i.path] = i.differs
	}
	for _, full := range slices.Sorted(maps.Keys(c.state.Bases)) {
		was := c.state.Bases[full]
		if !was.Moved {
			continue
		}
		path, err := filepath.Rel(c.Folder, full)
		if err != nil || !filepath.IsLocal(path) || differs[path] {
			continue
		}
		if now, _, _ := look(c.real, path); !now.Exists {
			gone = append(gone, &item{layer: c, path: path, base: was, differs: true, goneOutside: true})
		}
	}
	return gone
}

// pair matches equal files, the likeliest first: from a deleted path to a new one, and with the same name.
func pair(sources, targets []*item) {
	sourceSizes, targetSizes := map[int64]int{}, map[int64]int{}
	for _, i := range sources {
		sourceSizes[i.original().Size]++
	}
	for _, i := range targets {
		targetSizes[i.draft.Size]++
	}
	for _, by := range []matching{{plain: true, name: true}, {plain: true}, {name: true}, {}} {
		waiting := map[likeness][]*item{}
		for _, i := range sources {
			if i.movedTo == nil && targetSizes[i.original().Size] > 0 && (!by.plain || !i.draft.Exists) && i.originalSum() != "" {
				like := by.likenessOf(i, i.original(), i.originalSum())
				waiting[like] = append(waiting[like], i)
			}
		}
		for _, i := range targets {
			if i.movedFrom != nil || sourceSizes[i.draft.Size] == 0 || by.plain && !i.overwritesNothing() {
				continue
			}
			like := by.likenessOf(i, i.draft, i.draftSum())
			if equal := waiting[like]; len(equal) > 0 && equal[0] != i {
				source := equal[0]
				source.movedTo, i.movedFrom, waiting[like] = i, source, equal[1:]
				source.noteMoved()
			}
		}
	}
}

// noteMoved puts the file's sum in its base, so that the move is still known when the real file has changed.
func (i *item) noteMoved() {
	if !i.base.Moved && i.real.stillIs(i.base.Entry) {
		i.base.Moved, i.base.Entry.Sum = true, i.realSum()
	}
}

// matching says what two files must have in common beside their content.
type matching struct {
	// plain asks for a deleted path, a new one and the same mode.
	plain bool
	name  bool
}

type likeness struct {
	file entry
	name string
}

func (by matching) likenessOf(i *item, file entry, sum string) likeness {
	like := likeness{file: entry{Sum: sum}}
	if by.plain {
		like.file.Mode = file.Mode
	}
	if by.name {
		like.name = filepath.Base(i.path)
	}
	// All empty files are equal, so there the time must agree.
	if file.Size == 0 {
		like.file.Modified = file.Modified
	}
	return like
}

// overwritesNothing is also true of a conflict, as a keep leaves that alone.
func (i *item) overwritesNothing() bool { return !i.real.Exists || i.conflict() != "" }

// markOrphans notes the files that came from an unknown path, if the person has deleted a path that it may have been.
func (all comparisons) markOrphans(targets, gone []*item) {
	explained := map[string]bool{}
	for _, i := range gone {
		for path := range upFrom(i.fullPath()) {
			explained[path] = true
		}
	}
	unexplained := func(path string) bool { return !explained[path] }
	if !slices.ContainsFunc(all, func(c *comparison) bool { return slices.ContainsFunc(c.deletedOnBothSides, unexplained) }) {
		return
	}
	for _, i := range targets {
		i.base.Orphaned = i.base.Orphaned || i.isFromUnknownPath()
	}
}

// isFromUnknownPath is true of a file that the task has moved here, from a path that its content does not give away.
func (i *item) isFromUnknownPath() bool {
	return i.base.Arrived && i.movedFrom == nil && i.draft.isFile() && !i.hasSameContent()
}

// renames returns the new paths of the moves that are listed as renames. A chain of moves is listed so only if that
// tells all of it: it is a ring, or leads from a deleted path to a new one, and no mode changes.
func renames(items []*item) map[*item]bool {
	renamed, seen := map[*item]bool{}, map[*item]bool{}
	follow := func(start *item) {
		var chain []*item
		tellsAll, end := start.movedFrom != nil || !start.draft.Exists, start
		for ; end.movedTo != nil && !seen[end]; end = end.movedTo {
			seen[end] = true
			chain = append(chain, end.movedTo)
			tellsAll = tellsAll && end.original().Mode == end.movedTo.draft.Mode
		}
		for _, i := range chain {
			renamed[i] = tellsAll && (end == start || end.overwritesNothing())
		}
	}
	for _, i := range items {
		if i.movedFrom == nil {
			follow(i)
		}
	}
	for _, i := range items {
		follow(i) // only rings are left
	}
	return renamed
}

// movesAhead counts, for each file whose content moves on, the moves from it to the end of its chain. A ring has no end, and no count.
func movesAhead(items []*item) map[*item]int {
	ahead := map[*item]int{}
	for _, end := range items {
		if end.movedTo != nil {
			continue
		}
		for i := end; i.movedFrom != nil; i = i.movedFrom {
			ahead[i.movedFrom] = ahead[i] + 1
		}
	}
	return ahead
}
