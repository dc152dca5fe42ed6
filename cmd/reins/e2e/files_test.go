package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestFilesKeepToTheirFolder(t *testing.T) {
	t.Parallel()
	d, dir, outside := newDesk(t), t.TempDir(), t.TempDir()
	put(t, dir+"/dos.txt", "\uFEFFone\r\ntwo\r\n")
	rig.Must(t, os.Chmod(dir+"/dos.txt", 0o750))
	put(t, outside+"/secret", "mine")
	rig.Must(t, os.Symlink(outside, dir+"/link"))
	task := d.Ended(d.task(t, allowed(dir, "files:."), `write_file: {path: a/b.txt, content: "é 日本\n"}`, "read_file: {path: a/b.txt}", "read_file: {path: a}",
		`edit_file: {path: dos.txt, old: "one\ntwo", new: "1\n2"}`, "edit_file: {path: dos.txt, old: absent, new: x}"), "failed/error")
	rig.Equal(t, "read", task.Steps[1].Output, "é 日本\n")
	rig.Contains(t, task.Steps[2].Output, "b.txt")
	rig.Equal(t, "steps", len(task.Steps), 5)
	rig.Equal(t, "edited", rig.ReadFile(dir+"/dos.txt"), "\uFEFF1\r\n2\r\n")
	info, err := os.Stat(dir + "/dos.txt")
	rig.Must(t, err)
	rig.Equal(t, "mode", info.Mode().Perm(), 0o750)

	for _, path := range []string{"link/secret", "../" + filepath.Base(outside) + "/secret"} {
		id := d.task(t, allowed(dir, "files:."), "write_file: {path: "+path+", content: theirs}")
		asked := d.Asked(id)
		rig.Equal(t, "asked for", asked.Scope, hitl.Files.Narrowed(outside+"/secret"))
		d.Answer(asked, hitl.Deny)
		d.Ended(id, "stopped/denied")
	}
	rig.Equal(t, "the file outside", rig.ReadFile(outside+"/secret"), "mine")
	own := d.Ended(d.task(t, allowed(dir, "files:/"), fmt.Sprintf("read_file: {path: %q}", d.Home.Path("daemon.json"))), "failed/error")
	rig.Contains(t, own.Detail, "reins's own folder")
}

func TestAWriteIsNeverSeenHalfDone(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	first, second := strings.Repeat("a", 200_000), strings.Repeat("b", 200_000)
	put(t, dir+"/file", first)
	id := d.task(t, allowed(dir, "files:."), slices.Repeat([]string{"write_file: {path: file, content: " + second + "}", "write_file: {path: file, content: " + first + "}"}, 10)...)
	for len(d.Events(id, store.RunFinished)) == 0 {
		if now := rig.ReadFile(dir + "/file"); now != first && now != second {
			t.Fatalf("the file had %d bytes", len(now))
		}
	}
	d.Ended(id, "completed")
}
