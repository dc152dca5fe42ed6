package changes

import (
	"slices"
	"time"
)

// base is how a real path stood when the task changed it.
type base struct {
	Entry entry
	// Disturbed says that the real path changed while the sandbox ran, so that the task may have seen an older version.
	Disturbed bool
	// Moved says that the task has put this file's content at another path. Entry then has its sum.
	Moved bool
	// Arrived says that the task's file was not written here, but has come from another path.
	Arrived bool
	// Orphaned says that the person may have deleted that other path.
	Orphaned bool
}

// isRecent reports whether a real entry has changed since the sandbox started.
func (c *comparison) isRecent(node inode) bool {
	since := c.state.Since
	// A file system that keeps whole seconds may have rounded the time down.
	if node.changed%int64(time.Second) == 0 {
		since -= since%int64(time.Second) + 1
	}
	return c.state.Since != 0 && node.changed > since
}

// findBase works out the base of a path that has none yet. The folder is never listed beforehand,
// as that would cost in proportion to its size, so the ctime has to tell what happened meanwhile.
func (c *comparison) findBase(i *item, node inode, in parent) {
	var known bool
	if i.base, known = c.state.Bases[i.fullPath()]; known || c.state.Since == 0 {
		return
	}
	i.base.Entry = i.real
	i.base.Arrived = i.draft.isFile() && (i.draft.Modified < c.state.Since || !i.real.Exists && wasCopiedUp(c.upper, i.path))
	switch {
	case i.real.isDir() && (!i.draft.isDir() || i.draft.Mode == i.real.Mode):
		// Its content is judged path by path.
	case i.real.Exists:
		i.base.Disturbed = in.moved || c.isRecent(node)
	case i.draft.isFile() && in.inReal && c.witness.sawReal(i.fullPath()):
		i.base.Disturbed = true
	case i.draft.isFile() && (in.touched || !in.inReal) && wasCopiedUp(c.upper, i.path):
		c.vanished = append(c.vanished, i)
	case i.draft.isDir() && in.touched && wasCopiedUp(c.upper, i.path):
		i.base.Disturbed = true // an overlay cannot move a real folder
	}
}

// isDeletedOnBothSides reports whether the person has deleted a path that the task deletes too, or perhaps something in it.
func (c *comparison) isDeletedOnBothSides(i *item, node inode) bool {
	if i.draft.Exists || i.problem != "" {
		return false
	}
	was, known := c.state.Bases[i.fullPath()]
	if i.real.Exists {
		return !known && i.real.isDir() && c.isRecent(node)
	}
	return i.whiteout && (was.Entry.Exists || !known && c.state.Since != 0)
}

// judgeVanished tells files that the person has deleted from those that the task has moved,
// which it can have done only if it has left something else at some file's old path.
func (c *comparison) judgeVanished() {
	if len(c.vanished) == 0 || slices.ContainsFunc(c.items, c.mayHaveMovedAway) {
		return
	}
	for _, i := range c.vanished {
		i.base.Disturbed = true
	}
}

// mayHaveMovedAway is false for a real file that the task has only edited.
func (c *comparison) mayHaveMovedAway(i *item) bool {
	if !i.draft.Exists {
		return true
	}
	if !i.real.isFile() {
		return false
	}
	return !i.draft.isFile() || !wasCopiedUp(c.upper, i.path) ||
		slices.ContainsFunc(c.vanished, func(other *item) bool {
			return other.draft.Size == i.real.Size && other.draft.Modified == i.real.Modified
		})
}
