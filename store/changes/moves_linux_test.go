package changes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	numberedFiles = "mkdir d old; echo 1 > a; echo 2 > b; echo 3 > e; echo 4 > old/x; echo 5 > old/y"
	showFiles     = "grep -r . | LC_ALL=C sort"
)

func TestChainsAndSwapsAreListedAsRenames(t *testing.T) {
	for task, want := range map[string][]string{
		"mv b c; mv a b":           {"renamed a b", "renamed b c"},
		"mv a t; mv b a; mv t b":   {"renamed b a", "renamed a b"},
		"mv e f; mv b e; mv a b":   {"renamed a b", "renamed b e", "renamed e f"},
		"mv a b":                   {"deleted a", "changed b"},
		"cp a c; echo edited >> a": {"changed a", "added c"},
	} {
		t.Run(task, func(t *testing.T) {
			b := newBench(t, numberedFiles)
			b.run(task)
			b.expectWaiting(want...)
			if report := b.keep(); report.Done != len(want) {
				t.Errorf("%+v", report)
			}
		})
	}
}

func TestAPartIsKeptWithTheFilesThatItWouldLose(t *testing.T) {
	for _, c := range []struct{ task, path, want string }{
		{"mv b c; mv a b", "b", "b:1 c:2"},
		{"mv b c; mv a b", "a", "b:1 c:2"},
		{"mv a t; mv b a; mv t b", "a", "a:2 b:1"},
		{"mv b c; echo new > b", "b", "a:1 b:new c:2"},
		{"cp b c; echo new > b", "c", "a:1 b:2 c:2"},
		{"mv a c; chmod +x c", "a", "b:2 c:1"},
		{"mv b c; echo t >> c; mv a b", "a", "a:1 b:2"},
	} {
		t.Run(c.task+"/"+c.path, func(t *testing.T) {
			b := newBench(t, "echo 1 > a; echo 2 > b")
			b.run(c.task + "; echo other > other")
			_, err := b.Keep(taskID, []string{filepath.Join(b.folder, c.path)})
			must(t, err)
			b.expectOutput(showFiles, c.want)
		})
	}
}

func TestChangesThatDependOnAConflictWaitWithIt(t *testing.T) {
	for name, c := range map[string]struct{ task, person string }{
		"a chain's end is taken":            {"mv b c; mv a b", "echo mine > c"},
		"a chain's start is edited":         {"mv b c; mv a b", "echo mine >> a"},
		"a chain's start is deleted":        {"mv b c; mv a b", "rm a"},
		"half of a swap is edited":          {"mv a t; mv b a; mv t b", "echo mine >> a"},
		"an edited rename's end is taken":   {"mv a c; echo t >> c", "echo mine > c"},
		"an edited rename's start, edited":  {"mv a c; echo t >> c", "echo mine >> a"},
		"an edited rename's start, deleted": {"mv a c; echo t >> c", "rm a"},
		"an edited rename in a chain":       {"mv b c; echo t >> c; mv a b", "echo mine > c"},
		"a rename's start is deleted":       {"mv a c", "rm a"},
		"a rename's start is edited":        {"mv a c", "echo mine >> a"},
		"a rename's new folder is deleted":  {"mv a d/a", "rmdir d"},
		"a moved folder is deleted":         {"mv old new", "rm -r old"},
		"a folder in the way has grown":     {"rmdir d; mv a d", "echo mine > d/n"},
		"a merged file is edited":           {"cat a >> b; rm a", "echo mine >> b"},
		"a packed file is taken":            {"gzip a", "echo mine > a.gz"},
	} {
		for _, when := range []string{"during", "after"} {
			t.Run(name+"/"+when, func(t *testing.T) {
				b := newBench(t, numberedFiles)
				draft := b.begin()
				b.inside(draft, shell(c.task+"; sed -i s/3/edited/ e; echo new > n"))
				if when == "after" {
					must(t, draft.End())
				}
				b.person(c.person)
				must(t, draft.End())
				want := treeOf(t, b.folder)
				want["e"], want["n"] = "-rw-r--r-- edited\n", "-rw-r--r-- new\n"
				// The second keep has only what the first one has left on the disk to go by.
				for _, done := range []int{2, 0} {
					report, err := b.Keep(taskID, nil)
					must(t, err)
					b.expectTree("after the keep", want)
					if report.Done != done || len(report.Conflicts) == 0 || report.Waiting == 0 {
						t.Fatalf("%+v", report)
					}
					b.restart(Options{})
				}
			})
		}
	}
}

func TestARenameStaysOneWhateverBecomesOfItsOldPath(t *testing.T) {
	b := newBench(t, numberedFiles)
	b.run("mv a c; mv b f; mv old new; rm e")
	b.person("rm a old/x e; echo mine >> b")
	b.keep("a", "b", "old/x")
	b.run("true")
	b.expectWaiting("renamed a c!", "renamed b f!", "renamed old/x new/x!")
	b.person("echo again > a")
	b.keep("a", "b", "old/x")
	b.expectOutput(showFiles, "a:again b:2 b:mine new/y:5")
}

func (b *bench) mustKeep(paths ...string) Report {
	b.t.Helper()
	report, err := b.Keep(taskID, paths)
	must(b.t, err)
	return report
}

func TestADeletionThatWaitsWithAConflictIsKeptByName(t *testing.T) {
	b := newBench(t, "echo 1 > a")
	b.run("rm a; echo task > n")
	b.person("echo mine > n")
	b.expectWaiting("deleted a!", "changed n!")
	b.keep("a", "n")
	b.keepOnly("a")
	b.expectOutput(showFiles, "n:mine")
}

func TestAFileIsNotOverwrittenUntilItsContentHasArrived(t *testing.T) {
	b := newBench(t, "echo 1 > a; echo 2 > b; echo 3 > c")
	b.run("mv c d; mv b c; mv a b")
	defer func(usual func()) { afterEffect = usual }(afterEffect)
	afterEffect = func() {
		if exists(filepath.Join(b.home, "drafts", taskID, keepingFile+".new")) {
			must(t, os.Chmod(filepath.Join(b.home, "drafts", taskID, "layers/0/upper/c"), 0o200))
		}
	}
	b.mustKeep()
	b.expectOutput(showFiles, "a:1 b:2 c:3 d:3")
}

func TestAPartThatWasUndoneDoesNotWaitAgain(t *testing.T) {
	for _, c := range []struct {
		task, part string
		waiting    []string
		want       string
	}{
		{"mv old new", "new/x", []string{"renamed old/sub/y new/sub/y"}, "new/sub/y:5 old/x:4"},
		{"mv old new", "new/sub/y", []string{"renamed old/x new/x"}, "new/x:4 old/sub/y:5"},
		{"rm -r old; mkdir old", "old/sub/y", []string{"deleted old/x"}, "old/sub/y:5"},
		// What still waits cannot be kept without the part.
		{"rm -r old; echo 6 > old", "old/x", []string{"deleted old/sub/y", "deleted old/x", "added old"}, "old:6"},
	} {
		t.Run(c.task+"/"+c.part, func(t *testing.T) {
			b := newBench(t, "mkdir -p old/sub; echo 4 > old/x; echo 5 > old/sub/y")
			original := treeOf(t, b.folder)
			b.run(c.task)
			b.keepOnly(c.part)
			b.undo()
			b.expectTree("after the undo", original)
			b.expectWaiting(c.waiting...)
			if seen := strings.Join(strings.Fields(b.run(showFiles)), " "); seen != c.want {
				t.Errorf("a follow-up sees %q", seen)
			}
			b.keep()
			b.expectOutput(showFiles, c.want)
		})
	}
}

// randomScript moves, edits and deletes files. Each line that it writes is unique, and begins with the author.
func randomScript(random *rand.Rand, author string, length int) string {
	names := []string{"a", "b", "c", "e", "f", "d/a", "d/b", "old/x", "old/y", "new/x", "d", "old", "new"}
	commands := []string{"mv -T $p $q", "mv -T $p $q", "mv -T $p $q", "mv -T $p t; mv -T $q $p; mv -T t $q", "echo $n >> $p", "echo $n > $p", "rm -r $p", "cat $p >> $q && rm $p"}
	script := "set +e; exec 2> /dev/null"
	for n := range length {
		picks := random.Perm(len(names))
		script += fmt.Sprintf("; p=%s q=%s n=%s%d; %s", names[picks[0]], names[picks[1]], author, n, commands[random.IntN(len(commands))])
	}
	return script + "; true"
}

func TestRandomWorkOnBothSidesLosesNoContent(t *testing.T) {
	const showLines = "grep -rh . || true"
	for seed := range timesToRun("REINS_SEEDS", 40) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			b := newBench(t, numberedFiles)
			task, person := randomScript(random, "task", 8), randomScript(random, "person", random.IntN(4))
			t.Log(task, "\n", person)
			draft := b.begin()
			view := strings.Fields(b.inside(draft, shell(task+"; "+showLines)))
			if random.IntN(2) == 0 {
				must(t, draft.End())
			}
			before := strings.Fields(b.person(person + "; " + showLines))
			must(t, draft.End())
			original := treeOf(t, b.folder)
			// A line must stay in the real folder if the person wrote it, or if the task has it too.
			expectLines := func(when string) {
				t.Helper()
				now := strings.Fields(b.person(showLines))
				for _, line := range before {
					if (strings.HasPrefix(line, "person") || slices.Contains(view, line)) && !slices.Contains(now, line) {
						t.Fatalf("%s, the line %q is lost", when, line)
					}
				}
			}
			review, err := b.Review(taskID)
			must(t, err)
			for _, change := range review.Changes {
				if (change.Kind == Renamed || change.Kind == Added && change.Note == "") && random.IntN(2) == 0 {
					b.mustKeep(change.Path)
					expectLines("after keeping " + change.Path)
					break
				}
			}
			report := b.mustKeep()
			expectLines("after the keep")
			if (report.Waiting > 0) != (len(report.Conflicts) > 0) {
				t.Errorf("%+v", report)
			}
			reachable := strings.Fields(b.person(showLines + "; grep -rhs . " + draft.Layers[0].Upper + " || true"))
			for _, line := range view {
				if strings.HasPrefix(line, "task") && !slices.Contains(reachable, line) {
					t.Errorf("the line %q was not kept, and does not wait", line)
				}
			}
			b.undo()
			b.expectTree("after the undo", original)
		})
	}
}
