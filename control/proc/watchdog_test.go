//go:build unix

package proc

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestWatchActsOnTheLatestWholeNotesOnly(t *testing.T) {
	var undone []string
	err := Watch(strings.NewReader("a old\nb gone\na new note\nb \na half wri"), func(note []byte) error {
		undone = append(undone, string(note))
		return nil
	})
	if err != nil || len(undone) != 1 || undone[0] != "new note" {
		t.Errorf("undid %q: %v", undone, err)
	}
}

func TestATreeEndsWithChildrenThatIgnoreSigtermOrLeaveTheGroup(t *testing.T) {
	tree := newTree(t)
	cmd := exec.Command("sh", "-c", `trap "" TERM; setsid sleep 60 & sleep 60; :`)
	cmd.Env = append(cmd.Environ(), tree.Mark())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); count(tree.tag) < 3; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the tree did not grow")
		}
	}
	if err := tree.Kill(); err != nil || cmd.Wait() == nil || count(tree.tag) > 0 {
		t.Errorf("%d are left: %v", count(tree.tag), err)
	}
}

func count(tag string) int {
	pids, roots := members(tag)
	return len(pids) + len(roots)
}
