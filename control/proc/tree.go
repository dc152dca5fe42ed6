package proc

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"time"
)

// treeVariable marks a tree's processes. Unlike a process group it is known
// before the first one starts, and follows a child that calls setsid.
const treeVariable = "REINS_TREE"

const (
	// termGrace lets an X server remove its socket before it is killed.
	termGrace = 500 * time.Millisecond
	// stopGrace is enough to remove a lock file, and keeps a stop within 100 ms.
	stopGrace = 25 * time.Millisecond
)

// Tree is a family of processes that end together, also after a crash.
type Tree struct {
	tag      string
	world    World
	scratch  []string
	watchdog *Watchdog
	held     []held // in the order in which they were suspended
}

// NewTree is NewTreeIn for this machine.
func (w *Watchdog) NewTree(scratch ...string) (*Tree, error) { return w.NewTreeIn(Host, scratch...) }

// NewTreeIn announces a tree to the watchdog. The caller must call Kill. The
// scratch paths are removed once the tree has ended, also after a crash.
func (w *Watchdog) NewTreeIn(world World, scratch ...string) (*Tree, error) {
	t := &Tree{tag: rand.Text(), world: world, scratch: scratch, watchdog: w}
	if world != Host {
		scratch = nil // the watchdog would take them for this machine's, and a crash ends a sandbox with its files
	}
	note, err := json.Marshal(scratch)
	if err != nil {
		return nil, err
	}
	if err := openTree(t.tag); err != nil {
		return nil, err
	}
	return t, w.Tell(treePrefix+t.tag, note)
}

// Mark is the environment entry that makes a process a member.
func (t *Tree) Mark() string { return treeVariable + "=" + t.tag }

// Kill ends every member and waits until they are gone.
func (t *Tree) Kill() error {
	return t.kill(termGrace)
}

// End is Kill for a stop, which has no time to spare.
func (t *Tree) End() {
	if err := t.kill(stopGrace); err != nil {
		slog.Warn("a process tree did not end cleanly", "error", err)
	}
}

func (t *Tree) kill(grace time.Duration) error {
	return errors.Join(endTree(t.world, t.tag, grace, t.scratch), t.watchdog.Tell(treePrefix+t.tag, nil))
}

// endTree removes the scratch paths last, as a program may write there while it ends.
func endTree(files Files, tag string, grace time.Duration, scratch []string) error {
	err := killTree(tag, grace)
	for _, path := range scratch {
		err = errors.Join(err, files.RemoveAll(path))
	}
	return err
}
