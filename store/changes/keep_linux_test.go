package changes

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheListHasDeletionsFirstAndOnlyRealChanges(t *testing.T) {
	b := newBench(t, "mkdir -p old/deep empty; for f in edit same move mode swap old/x old/deep/y; do echo $f > $f; done")
	original := treeOf(t, b.folder)
	b.run(`echo more >> edit; echo same > same; mv move moved; chmod +x mode; rm -r old swap; rmdir empty; mkdir swap new blank
		echo n > new/file; ln -s /etc link; echo gone > passing; rm passing; echo me > '.~lock.edit#'`)
	b.restart(Options{})
	b.expectWaiting("deleted empty", "deleted old/deep/y", "deleted old/x", "deleted swap", "renamed move moved",
		"changed edit", "changed mode", "added blank", "added link", "added new/file")
	b.expectTree("before the keep", original)
	if report := b.keep(); report.Done != 10 || report.Waiting != 0 {
		t.Errorf("%+v", report)
	}
	b.expectOutput("ls -A", "blank edit link mode moved new same swap")
}

func TestKeepingLeavesAloneWhatThePersonChanged(t *testing.T) {
	for name, c := range map[string]struct{ task, person, conflicts, check, want string }{
		"both edit":               {"echo task > a", "echo mine > a", "a", "cat a", "mine"},
		"same size and time":      {"echo task > a", "touch -r a .t; echo A > a; touch -r .t a", "a", "cat a", "A"},
		"edited, and deleted":     {"rm a", "echo mine > a", "a", "cat a", "mine"},
		"deleted, and edited":     {"echo task >> a", "rm a", "a", "ls", "b d other"},
		"moved, and edited":       {"echo task >> a", "mv a z", "a", "ls; cat z", "b d other z a"},
		"both create":             {"echo task > n", "echo mine > n", "n", "cat n", "mine"},
		"a rename's source":       {"mv a n", "touch a", "a", "ls", "a b d other"},
		"a rename's target":       {"mv a n", "echo mine > n", "n", "cat a n", "a mine"},
		"new in a deleted folder": {"rm -r d", "echo mine > d/n", "d d/n", "ls d", "n"},
		"a folder swapped":        {"rm d/x", "mv d e; mv b d", "d/x", "cat d/x e/x", "b x"},
		"a folder deleted":        {"echo task > d/n", "rm -r d", "d d/n", "ls", "a b other"},
		"a link for a folder":     {"echo task > d/n", "rm -r d; ln -s b d", "d d/n", "ls b", "x"},
		"a file's mode":           {"echo task > a", "chmod 600 a", "a", "stat -c %a a", "600"},
		"another file":            {"echo task > d/x", "echo mine > d/n; echo mine > a", "", "cat d/x d/n a", "task mine mine"},
	} {
		for _, when := range []string{"during", "after"} {
			t.Run(name+"/"+when, func(t *testing.T) {
				b := newBench(t, "mkdir b d; echo a > a; echo b > b/x; echo x > d/x")
				draft := b.begin()
				b.inside(draft, shell(c.task+"; echo kept > other"))
				if when == "after" {
					must(t, draft.End())
				}
				b.person(c.person)
				must(t, draft.End())
				b.keep(strings.Fields(c.conflicts)...)
				b.expectOutput(c.check+"; cat other", c.want+" kept")
				if waits := b.Waiting(taskID) > 0; waits != (c.conflicts != "") {
					t.Errorf("%d changes wait", b.Waiting(taskID))
				}
			})
		}
	}
}

func TestWhatTheTaskOnlyTouchedIsThePersonsToChange(t *testing.T) {
	b := newBench(t, "mkdir d; echo a > a; echo x > d/x")
	b.run("touch a; echo task > d/n")
	b.person("echo mine > a; chmod 700 d")
	b.expectWaiting("added d/n")
	if got := b.run("cat a; stat -c %a d"); got != "mine\n700\n" {
		t.Errorf("a follow-up sees %q", got)
	}
	b.keep()
	b.expectOutput("cat a d/n; stat -c %a d", "mine task 700")
}

func TestAConflictNamesTheTasksVersionAndOutlivesAFollowUp(t *testing.T) {
	b := newBench(t, "echo a > a; mkdir d; echo x > d/x")
	b.run("echo task > a; rm -r d")
	b.person("echo mine > a; echo mine > d/n")
	b.run("true")
	for _, conflict := range b.keep("a", "d", "d/n").Conflicts {
		if data, _ := os.ReadFile(conflict.Copy); b.short(conflict.Path) == "a" && string(data) != "task\n" {
			t.Errorf("%q holds %q", conflict.Copy, data)
		}
	}
	b.expectOutput("cat a d/*", "mine mine")
}

func TestNoLinkIsFollowedOutOfTheFolder(t *testing.T) {
	outside := newBench(t, "echo secret > x")
	untouched := treeOf(t, outside.folder)
	b := newBench(t, "mkdir d e; echo x > d/x; ln -s "+outside.folder+" out; ln -s "+outside.folder+"/x file")
	b.run("rm -r d out file; ln -s " + outside.folder + " d; mkdir out; echo task > out/x; echo task > file; echo task > e/x")
	b.person("rmdir e; ln -s " + outside.folder + " e")
	for _, path := range []string{"d/x", "out/x", "file", "e/x"} {
		if diff, err := b.Diff(taskID, filepath.Join(b.folder, path)); err != nil || strings.Contains(diff.Text, "secret") {
			t.Errorf("the diff of %s: %+v, %v", path, diff, err)
		}
	}
	b.keepOnly("out/x", "d")
	b.keep("e", "e/x")
	b.expectOutput("cat out/x file; readlink d", "task task "+outside.folder)
	outside.expectTree("after the keep", untouched)
	b.undo()
	outside.expectTree("after the undo", untouched)

	b.person("rm e; mkdir e; mv " + b.folder + " " + b.folder + ".moved; ln -s " + outside.folder + " " + b.folder)
	b.keep("e", "e/x")
	outside.expectTree("with a link for the whole folder", untouched)
	must(t, errors.Join(os.Remove(b.folder), os.Rename(b.folder+".moved", b.folder)))
	b.keep()
	b.expectOutput("cat e/x", "task")
}

func TestSetIDBitsAndSpecialFilesAreNotKept(t *testing.T) {
	b := newBench(t, "echo own > own; chmod 4755 own; mkfifo old")
	draft := b.begin()
	b.inside(draft, shell("echo x > new; chmod 6755 new; touch own; mkfifo pipe; rm old; mkdir shared; chmod 3775 shared"))
	socket, err := net.Listen("unix", filepath.Join(draft.Layers[0].Upper, "socket"))
	must(t, err)
	defer socket.Close()
	must(t, draft.End())
	b.expectWaiting("deleted old", "added new", "added pipe!", "added shared")
	b.keep("pipe")
	b.expectOutput("stat -c '%n %a' *", "new 755 own 4755 shared 3775")
	b.undo()
	b.expectOutput("stat -c '%n %F' *", "old fifo own regular file")
}

func TestAPartIsKeptWithWhatItNeeds(t *testing.T) {
	b := newBench(t, "echo a > a; mkdir d; echo x > d/x; echo y > d/y")
	b.run("mkdir -p new/deep; mv a new/deep/b; echo c > new/c; rm -r d; mkdir d; echo z > d/z")
	if _, err := b.Keep(taskID, []string{b.folder + "/a", b.folder + "/typo"}); !errors.Is(err, ErrNoChange) {
		t.Fatalf("with a path that has no change: %v", err)
	}
	b.person("ln -s d alias")
	b.keepOnly("a", "alias/z", "d/x")
	b.person("rm alias")
	b.expectOutput("find . -type f | sort", "./d/y ./d/z ./new/deep/b")
	b.expectWaiting("deleted d/y", "added new/c")
	b.run("echo again >> d/z")
	b.expectWaiting("deleted d/y", "changed d/z", "added new/c")
	b.keep()
	b.undo()
	b.expectOutput("find . | sort", ". ./a ./d ./d/x ./d/y")
}

func TestHardLinksAreNoConflict(t *testing.T) {
	b := newBench(t, "echo a > a; ln a b; ln a c")
	b.run("rm a b; echo task >> c")
	b.keepOnly("a")
	b.keep()
	b.undo()
	b.expectOutput("stat -c %h a b c; cat c", "3 3 3 a")
}

func TestAnUndoLeavesLaterChangesAloneAndCanBeTriedAgain(t *testing.T) {
	b := newBench(t, "echo a > a; echo b > b; echo c > c")
	b.run("echo task > a; rm b c; mkdir d; echo task > d/n")
	b.keep()
	b.person("echo mine > a; echo mine > b; echo mine > d/m")
	b.undo("a", "b", "d")
	b.expectOutput("cat a b c d/*", "mine mine c mine")
	b.person("echo task > a; rm b d/m")
	b.undo()
	b.expectOutput("ls; cat a b c", "a b c a b c")
}

func TestNothingIsDeletedWhenAFileCannotBeWritten(t *testing.T) {
	b := newBench(t, "echo a > a")
	b.run("mv a b; echo edited >> b")
	// The file becomes unreadable once the plan is on the disk.
	defer func(usual func()) { afterEffect = usual }(afterEffect)
	afterEffect = func() {
		if exists(filepath.Join(b.home, "drafts", taskID, keepingFile+".new")) {
			must(t, os.Chmod(filepath.Join(b.home, "drafts", taskID, "layers/0/upper/b"), 0o200))
		}
	}
	b.keep("a", "b")
	b.expectOutput("ls -A", "a")
}

func TestADiffShowsOnlyTextThatHasChanged(t *testing.T) {
	b := newBench(t, "printf 'one\\ntwo\\n' > a; echo private > untouched; mkdir d; echo x > d/x")
	b.run("printf 'one\\n2\\n' > a; printf 'a\\0' > binary; yes | head -c 2000000 > long; rm -r d")
	for path, want := range map[string]string{"a": " one\n-two\n+2\n", "d/x": "-x\n", "binary": "it is not text", "long": "it is larger than 1 MiB"} {
		if diff, err := b.Diff(taskID, filepath.Join(b.folder, path)); err != nil || !strings.HasSuffix(diff.Text+diff.Omitted, want) {
			t.Errorf("%s: %+v, %v", path, diff, err)
		}
	}
	for _, path := range []string{b.folder + "/untouched", b.folder + "/d/none", b.folder, b.home} {
		if diff, err := b.Diff(taskID, path); !errors.Is(err, ErrNoChange) {
			t.Errorf("%s: %+v, %v", path, diff, err)
		}
	}
}

func TestMoreFilesThanAGroupAreKeptAndUndoneOnAnyFileSystem(t *testing.T) {
	const files = 2*maxGroupMoves + 3
	for _, parent := range []string{"", "/dev/shm"} {
		b := newBench(t, "")
		b.folder = tempDir(t, parent)
		b.person(fmt.Sprintf("for n in $(seq %d); do echo $n > $n; echo old $n > old$n; done", files))
		original := treeOf(t, b.folder)
		// Each file takes the next one's name, so the chain crosses every group.
		b.run(fmt.Sprintf(`rm old*; perl -e 'rename $_, $_ + 1 for reverse 1..%d'`, files))
		b.keep()
		b.expectOutput(fmt.Sprintf("ls -A | wc -l; cat 2 %d", files+1), fmt.Sprint(files, 1, files))
		b.undo()
		b.expectTree("after the undo", original)
	}
}

func TestADraftInUseCanOnlyBeListed(t *testing.T) {
	b := newBench(t, "mkdir d; echo x > d/x")
	draft := b.begin()
	b.inside(draft, shell("rm -r d; mkdir d; echo n > d/n"))
	b.expectWaiting("deleted d/x", "added d/n")
	_, keep := b.Keep(taskID, nil)
	_, discard := b.Discard(taskID)
	_, begin := b.Begin(taskID, nil)
	for _, err := range []error{keep, discard, begin, b.Remove(taskID)} {
		if !errors.Is(err, ErrInUse) {
			t.Errorf("got %v", err)
		}
	}
	must(t, draft.End())
	if err := b.Remove(taskID); !errors.Is(err, ErrWaiting) {
		t.Fatalf("removing it: %v", err)
	}
	b.keep()
	must(t, b.Remove(taskID))
	if left, _ := filepath.Glob(b.home + "/*/*"); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func TestADraftPastTheLimitEndsItsTaskAndLosesNothing(t *testing.T) {
	b := newBench(t, "")
	b.restart(Options{MaxWaiting: 1 << 20})
	draft := b.begin()
	b.inside(draft, shell("head -c 2000000 /dev/zero > big; truncate -s 1T sparse"))
	if err := draft.Watch(context.Background()); !errors.Is(err, ErrFull) {
		t.Fatalf("the watch: %v", err)
	}
	must(t, draft.End())
	b.restart(Options{MaxWaiting: 1 << 20})
	if _, err := b.Begin("t2", []string{b.folder}); !errors.Is(err, ErrFull) || !strings.Contains(err.Error(), taskID) {
		t.Fatalf("another task: %v", err)
	}
	b.keep("sparse")
	b.expectOutput("wc -c < big", "2000000")
	_, err := b.Discard(taskID)
	must(t, errors.Join(err, b.CheckRoom()))
}

func TestWhatTheGrantsForbidIsNotKept(t *testing.T) {
	b := newBench(t, "")
	b.restart(Options{Forbids: func(granted []string, path string) string {
		if path == granted[0]+"/.profile" {
			return "it is hidden"
		}
		return ""
	}})
	b.run("touch .profile note")
	b.keep(".profile")
	b.expectOutput("ls -A", "note")
}

func TestAFileThatThePersonDeletesUnderARunningTaskStaysDeleted(t *testing.T) {
	b := newBench(t, "echo a > a; echo b > b")
	b.restart(Options{MaxWaiting: 1})
	draft := b.begin()
	b.inside(draft, shell("sed -i s/a/task/ a; rm b"))
	// With so low a limit, the watch returns after its first look.
	if err := draft.Watch(context.Background()); !errors.Is(err, ErrFull) {
		t.Fatal(err)
	}
	b.person("rm a")
	must(t, draft.End())
	b.keep("a")
	b.expectOutput("ls", "")
}

func TestTheRestCanBeKeptAfterAPartWasUndone(t *testing.T) {
	b := newBench(t, "")
	b.run("mkdir new; echo a > new/a; echo b > new/b")
	b.keepOnly("new/a")
	b.undo()
	b.expectWaiting("added new/b")
	b.keep()
	b.expectOutput("cat new/*", "b")
}

func TestEndlessNestingIsNamedAndCanBeDiscarded(t *testing.T) {
	b := newBench(t, "")
	b.run("echo a > a; mkdir -p " + strings.Repeat("d/", 1000))
	b.expectWaiting("added a", "added "+strings.Repeat("d/", maxDepth)+"d!")
	b.keepOnly("a")
	_, err := b.Discard(taskID)
	must(t, err)
	b.expectWaiting()
}

func TestADraftThatCannotBeReadCanStillBeDiscarded(t *testing.T) {
	b := newBench(t, "")
	draft := b.begin()
	b.inside(draft, shell("echo a > a"))
	// The state cannot be written, as on a full disk.
	obstacle := filepath.Join(b.home, "drafts", taskID, stateFile+".new")
	must(t, os.Symlink(filepath.Join(draft.Layers[0].Upper, "a", "impossible"), obstacle))
	if draft.End() == nil || b.Remove(taskID) == nil {
		t.Fatal("the draft was settled or removed")
	}
	_, _ = b.Discard(taskID) // the obstacle outlasts the layers here, unlike a full disk
	if exists(draft.Layers[0].Upper) {
		t.Fatal("the layer is still there")
	}
	must(t, os.Remove(obstacle))
	b.expectWaiting()
}
