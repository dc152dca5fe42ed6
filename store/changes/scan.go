package changes

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// comparison is a layer set against its real folder. It reads only the real paths that the layer names.
type comparison struct {
	Layer
	options *Options
	state   *state
	witness *witness
	// only, if not "", is the one path to look at, with the folders above it.
	only        string
	upper, real *os.Root // either is nil if it cannot be opened
	// problem says why the real folder cannot be opened.
	problem string
	// items has each folder before its content.
	items []*item
	// vanished has the copies of real files for which there is now no real file at the same path.
	vanished []*item
	// deletedOnBothSides has full paths, from any of which the task may have moved a file.
	deletedOnBothSides []string
}

// parent is what an item inherits from the folder that it lies in.
type parent struct {
	inUpper, inReal bool
	// hides says that the real folder's content does not show through.
	hides bool
	// touched says that the real folder's content has changed since the sandbox started.
	touched bool
	// moved says that the real folder, or one above, may have been put there since then.
	moved   bool
	problem string
}

// comparisons are those of all of a draft's layers. They must be closed.
type comparisons []*comparison

func (t *task) compare(s *state) (all comparisons, err error) {
	for _, layer := range t.layers(s) {
		c := &comparison{Layer: layer, options: &t.store.options, state: s, witness: t.witness}
		all = append(all, c)
		if err := c.run(); err != nil {
			all.close()
			return nil, err
		}
	}
	all.findMoves()
	return all, nil
}

func (all comparisons) close() {
	for _, c := range all {
		c.close()
	}
}

func (c *comparison) close() { closeRoots(c.upper, c.real) }

func (c *comparison) run() (err error) {
	if c.upper, err = os.OpenRoot(c.Upper); err != nil {
		return ignoreMissing(err)
	}
	top := parent{inUpper: true, inReal: true}
	if c.real, err = openFolder(c.Folder); err != nil {
		c.problem = c.Folder + " cannot be opened: " + cause(err)
		top.inReal, top.problem = false, c.problem
	} else if _, node, err := look(c.real, "."); err == nil {
		top.touched = c.isRecent(node)
	}
	if err := c.visitContent(".", top); err != nil {
		return err
	}
	c.judgeVanished()
	return nil
}

func (c *comparison) visitContent(dir string, in parent) error {
	var names []string
	for _, side := range []struct {
		root   *os.Root
		counts bool
	}{{c.upper, in.inUpper}, {c.real, in.inReal && in.hides}} {
		if side.counts {
			more, err := c.namesIn(side.root, dir)
			if err != nil {
				return err
			}
			names = append(names, more...)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.visit(filepath.Join(dir, name), in)
	}
	return nil
}

func (c *comparison) namesIn(root *os.Root, dir string) ([]string, error) {
	if c.only == "" {
		return namesIn(root, dir)
	}
	below, err := filepath.Rel(dir, c.only)
	if err != nil || below == "." {
		return nil, err
	}
	next, _, _ := strings.Cut(below, string(filepath.Separator))
	return []string{next}, nil
}

func (c *comparison) visit(path string, in parent) {
	i := &item{layer: c, path: path, problem: in.problem}
	var realNode inode
	if in.inUpper {
		c.readDraft(i)
	}
	if !i.inUpper && !in.hides && i.problem == in.problem {
		return
	}
	if in.inReal {
		var err error
		i.real, realNode, err = look(c.real, path)
		i.noteError(err)
	}
	if !i.real.Exists && isLeftOver(filepath.Base(path), i.draft) {
		i.draft = entry{}
	}
	c.findBase(i, realNode, in)
	if c.isDeletedOnBothSides(i, realNode) {
		c.deletedOnBothSides = append(c.deletedOnBothSides, i.fullPath())
	}
	c.weigh(i)
	c.items = append(c.items, i)
	if !i.real.isDir() && !i.draft.isDir() {
		return
	}
	i.opaque = i.draft.isDir() && isOpaque(c.upper, path)
	touched := c.isRecent(realNode)
	i.noteError(c.visitContent(path, parent{
		inUpper: i.draft.isDir(), inReal: i.real.isDir(), hides: in.hides || i.opaque || !i.draft.isDir(), problem: i.problem,
		// Work in a folder moves both of its times, and a move of the folder only its ctime.
		touched: touched, moved: in.moved || touched && realNode.changed != realNode.modified,
	}))
}

func (c *comparison) readDraft(i *item) {
	found, node, err := look(c.upper, i.path)
	i.noteError(err)
	i.inUpper, i.whiteout = found.Exists, node.whiteout
	if node.whiteout {
		return
	}
	i.draft = found.anywhere()
	if mode, opened := c.state.Modes[i.fullPath()]; opened && found.Exists {
		i.draft.Mode = mode
	}
	if found.Size > c.options.MaxWaiting && node.allocated < found.Size/2 {
		i.problem = "it is a sparse file, and longer than the size limit"
	}
}

// isLeftOver knows what only a running program has a use for, and a program that was ended leaves behind.
// A lock file that was kept would make the person's own copy of the program call the document locked.
func isLeftOver(name string, draft entry) bool {
	return draft.Mode&fs.ModeSocket != 0 ||
		draft.isFile() && strings.HasPrefix(name, ".~lock.") && strings.HasSuffix(name, "#") ||
		draft.isLink() && strings.HasPrefix(name, ".#")
}

// weigh settles whether keeping an item would change anything.
func (c *comparison) weigh(i *item) {
	if i.draft.isDir() && i.real.isDir() && !i.base.Disturbed && i.draft.Mode == i.base.Entry.Mode {
		i.draft.Mode = i.real.Mode // the task left the mode alone, so the person's stands
	}
	sameContent := i.hasSameContent()
	// A program that a task wrote must not run with the person's rights for whoever starts it.
	if granted := i.draft.Mode & setID; i.draft.isFile() && granted != 0 && (!sameContent || granted&^i.real.Mode != 0) {
		i.draft.Mode &^= setID
		i.lostSetID = true
	}
	i.differs = !sameContent || i.real.Mode != i.draft.Mode || i.problem != "" && !i.draft.Exists
	switch {
	case !i.differs:
		i.base = base{Entry: i.real}
	case i.problem != "":
	case i.draft.isSpecial():
		i.problem = "a pipe, a socket or a device is not kept"
	case c.options.Forbids != nil:
		i.problem = c.options.Forbids(c.state.Granted, i.fullPath())
	}
}
