package changes

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// mutation is a seeded series of file operations. It does the same in any two equal trees.
type mutation struct {
	seed uint64
	// shuts lets it take away the owner's right to read.
	shuts bool
}

func mutateAsTold(text string) error {
	var m mutation
	if _, err := fmt.Sscan(text, &m.seed, &m.shuts); err != nil {
		return err
	}
	return m.apply(".")
}

func (m mutation) apply(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	random := rand.New(rand.NewPCG(m.seed, 1))
	// There are few names, so that operations often meet.
	names := []string{"a", "b", "c", "d \n\xff"}
	somewhere := func() string {
		path := names[random.IntN(len(names))]
		for random.IntN(2) == 0 {
			path = filepath.Join(path, names[random.IntN(len(names))])
		}
		return path
	}
	modes := []fs.FileMode{0o755, 0o700, 0o555, 0o775}
	if m.shuts {
		modes = append(modes, 0, 0o300)
	}
	for range 60 {
		path, other, text, mode := somewhere(), somewhere(), strconv.Itoa(random.IntN(30)), modes[random.IntN(len(modes))]
		// Many of these fail, and must fail alike in both trees.
		switch random.IntN(14) {
		case 0, 1, 2:
			_ = root.MkdirAll(filepath.Dir(path), 0o755)
			_ = root.WriteFile(path, []byte(text), 0o644)
		case 3:
			if file, err := root.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
				_, _ = file.WriteString(text[1:])
				_ = file.Close()
			}
		case 4, 5:
			_ = root.MkdirAll(path, 0o755)
		case 6:
			_ = root.Remove(path)
		case 7:
			removeAll(root, path)
		case 8:
			removeAll(root, path)
			_ = root.Mkdir(path, 0o750)
		case 9, 10:
			moveAll(root, path, other)
		case 11:
			_ = root.Chmod(path, mode)
		case 12:
			_ = root.Symlink([]string{"a", "../b", "/nowhere"}[random.IntN(3)], path)
		case 13:
			removeAll(root, path)
			_ = root.WriteFile(path, nil, 0o600)
		}
	}
	return nil
}

// removeAll goes in the order of the names, so that it fails at the same place in both trees.
func removeAll(root *os.Root, path string) {
	if info, err := root.Lstat(path); err == nil && info.IsDir() {
		names, _ := namesIn(root, path)
		for _, name := range names {
			removeAll(root, filepath.Join(path, name))
		}
	}
	_ = root.Remove(path)
}

// moveAll moves a folder entry by entry, as an overlay cannot rename a real one.
func moveAll(root *os.Root, from, to string) {
	info, err := root.Lstat(from)
	if err != nil || !info.IsDir() {
		_ = root.Rename(from, to)
		return
	}
	names, err := namesIn(root, from)
	if err != nil || strings.Count(to, "/") > 6 || root.Mkdir(to, 0o755) != nil {
		return
	}
	for _, name := range names {
		moveAll(root, filepath.Join(from, name), filepath.Join(to, name))
	}
	_ = root.Remove(from)
}

// twins is a bench, and a plain copy of its folder in which all that the task does is done too.
type twins struct {
	*bench
	plain    string
	original tree
	random   *rand.Rand
}

// newTwins puts the folder of every fourth seed on another file system, to which there is no hard link.
func newTwins(t *testing.T, seed int) *twins {
	w := &twins{bench: newBench(t, ""), plain: tempDir(t, ""), random: rand.New(rand.NewPCG(uint64(seed), 2))}
	if seed%4 == 3 {
		w.folder = tempDir(t, "/dev/shm")
	}
	first := mutation{seed: w.random.Uint64()}
	must(t, errors.Join(first.apply(w.folder), first.apply(w.plain)))
	w.original = treeOf(t, w.folder)
	return w
}

func (w *twins) mutate(shuts bool) *Draft {
	m, draft := mutation{seed: w.random.Uint64(), shuts: shuts}, w.begin()
	w.inside(draft, []string{os.Args[0]}, fmt.Sprintf("%s=%d %t", mutateVariable, m.seed, m.shuts))
	must(w.t, m.apply(w.plain))
	return draft
}

// keepSome keeps a third of the changes, by name.
func (w *twins) keepSome() {
	review, err := w.Review(taskID)
	must(w.t, err)
	var paths []string
	for _, change := range review.Changes {
		if w.random.IntN(3) == 0 {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) == 0 {
		return
	}
	report := w.mustKeep(paths...)
	if len(report.Conflicts) > 0 && !slices.ContainsFunc(report.Conflicts, func(c Conflict) bool { return c.Reason == notNamed }) {
		w.t.Fatalf("conflicts: %+v", report.Conflicts)
	}
}

func TestRandomWorkIsKeptDiscardedAndUndoneExactly(t *testing.T) {
	for seed := range timesToRun("REINS_SEEDS", 20) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			w := newTwins(t, seed)
			for range w.random.IntN(3) {
				must(t, w.mutate(false).End())
				if w.random.IntN(2) == 0 {
					w.keepSome()
				}
			}
			if draft := w.mutate(true); w.random.IntN(3) > 0 {
				must(t, draft.End())
			} else {
				w.restart(Options{}) // the daemon was killed
			}
			if seed%5 == 4 {
				_, err := w.Discard(taskID)
				must(t, err)
			} else {
				w.keep()
				w.expectTree("after the keep", treeOf(t, w.plain))
			}
			w.expectWaiting()
			w.undo()
			w.expectTree("after the undo", w.original)
			if files, _ := os.ReadDir(filepath.Join(w.home, "undo", taskID)); len(files) > 0 || w.Undoable(taskID) {
				t.Errorf("the undo has left %v", files)
			}
		})
	}
}

// workUntilKilled prints how many effects there were, if it lives to the end.
func workUntilKilled(at, home, work string) (err error) {
	effects := 0
	afterEffect = func() {
		effects++
		if strconv.Itoa(effects) == at {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	if work == "keep" {
		_, err = Open(home, Options{}).Keep(taskID, nil)
	} else {
		_, err = Open(home, Options{}).Undo(taskID)
	}
	fmt.Print(effects)
	return err
}

func (w *twins) command(work string, killAt int) *exec.Cmd {
	cmd := exec.Command(os.Args[0], w.home, work)
	cmd.Env = append(os.Environ(), killVariable+"="+strconv.Itoa(killAt))
	return cmd
}

// killDuring kills the work at one of its effects, which it counts in a rehearsal.
func (w *twins) killDuring(work string, rehearsal *twins, before, after tree) {
	effects, err := strconv.Atoi(rehearsal.output(rehearsal.command(work, -1)))
	must(w.t, err)
	out, err := w.command(work, 1+w.random.IntN(max(effects, 1))).CombinedOutput()
	if effects > 0 && (err == nil || err.Error() != "signal: killed") {
		w.t.Fatalf("the %s was not killed: %v %s", work, err, out)
	}
	found := treeOf(w.t, w.folder)
	for _, path := range slices.Sorted(maps.Keys(found)) {
		whole := found[path] == before[path] || found[path] == after[path]
		if !whole && found[path][0] != 'd' && !strings.HasPrefix(filepath.Base(path), ".reins-") {
			w.t.Errorf("after the kill, %q is %q: neither %q nor %q", path, found[path], before[path], after[path])
		}
	}
	w.restart(Options{})
	must(w.t, w.Recover())
}

func TestAKillInAKeepOrAnUndoLosesNothing(t *testing.T) {
	for seed := range timesToRun("REINS_KILLS", 8) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			w, rehearsal := newTwins(t, seed), newTwins(t, seed)
			must(t, errors.Join(w.mutate(true).End(), rehearsal.mutate(true).End()))
			result := treeOf(t, w.plain)

			w.killDuring("keep", rehearsal, w.original, result)
			w.keep() // for a kill that came before the plan was on the disk
			w.expectTree("after the keep", result)
			w.expectWaiting()

			w.killDuring("undo", rehearsal, result, w.original)
			w.undo()
			w.expectTree("after the undo", w.original)
		})
	}
}
