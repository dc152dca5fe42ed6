package changes

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// desk is a store, and a folder in which tasks' file tools write.
type desk struct {
	*Store
	t      *testing.T
	folder string
	writes map[string]*Writes
}

func newDesk(t *testing.T, maxBackups int64) *desk {
	save := func(path string, data []byte) error { return os.WriteFile(path, data, 0o666) }
	d := &desk{Store: Open(t.TempDir(), Options{MaxBackups: maxBackups, Save: save}), t: t, writes: map[string]*Writes{}}
	var err error
	d.folder, err = filepath.EvalSymlinks(t.TempDir())
	d.must(err)
	return d
}

func (d *desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// announce is a task's write that then fails.
func (d *desk) announce(id, name, text string) {
	if d.writes[id] == nil {
		d.writes[id] = d.Writes(id)
	}
	d.must(d.writes[id].Before(filepath.Join(d.folder, name), []byte(text)))
}

// write is a task's, or with no ID the person's.
func (d *desk) write(id, name, text string) {
	if id != "" {
		d.announce(id, name, text)
	}
	path := filepath.Join(d.folder, name)
	d.must(os.MkdirAll(filepath.Dir(path), 0o777))
	d.must(os.WriteFile(path, []byte(text), 0o666))
}

func (d *desk) undo(id string, conflicts ...string) Report {
	d.t.Helper()
	report, err := d.Undo(id)
	d.must(err)
	var got []string
	for _, conflict := range report.Conflicts {
		got = append(got, filepath.Base(conflict.Path))
	}
	if !slices.Equal(got, conflicts) {
		d.t.Fatalf("conflicts: %+v, want %q", report.Conflicts, conflicts)
	}
	return report
}

func (d *desk) expect(name, want string) {
	d.t.Helper()
	if data, err := os.ReadFile(filepath.Join(d.folder, name)); string(data) != want {
		d.t.Fatalf("%s holds %.20q (%v), want %.20q", name, data, err, want)
	}
}

func TestWritesAreUndoneWithTheFoldersThatTheyMade(t *testing.T) {
	d := newDesk(t, 0)
	d.write("", "old", "original")
	for _, text := range []string{"one", "original", "three"} {
		d.write("t1", "old", text)
		d.write("t1", "new/deep/"+text, text)
	}
	d.announce("t1", "old", "never written")
	if report := d.undo("t1"); report.Done != 6 || d.Undoable("t1") {
		t.Errorf("%+v", report)
	}
	d.expect("old", "original")
	if left, _ := os.ReadDir(d.folder); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAnUndoOfWritesStopsAtThePersonsChange(t *testing.T) {
	d := newDesk(t, 0)
	d.write("", "between", "original")
	d.write("t1", "between", "first")
	d.write("", "between", "mine")
	d.write("t1", "between", "second")
	d.write("t1", "after", "task")
	d.write("", "after", "mine")
	report := d.undo("t1", "after", "between")
	d.expect("between", "mine")
	d.expect("after", "mine")
	if data, _ := os.ReadFile(report.Conflicts[1].Copy); string(data) != "original" {
		t.Errorf("the backup that is named holds %q", data)
	}
}

func TestTasksAreUndoneInTurn(t *testing.T) {
	d := newDesk(t, 0)
	d.write("", "file", "original")
	d.write("t1", "file", "first")
	d.write("t2", "file", "second")
	d.undo("t1", "file")
	d.undo("t2")
	d.undo("t1")
	d.expect("file", "original")
}

func TestBackupsStayWithinTheirLimit(t *testing.T) {
	d := newDesk(t, 1<<20)
	large := strings.Repeat("x", 600<<10)
	for _, name := range []string{"a", "b", "c"} {
		d.write("", name, large)
	}
	for range 20 {
		d.write("t1", "a", large+"x")
	}
	if d.Expired("t1") {
		t.Fatal("one file needed more than one backup")
	}
	d.write("t2", "b", "short")
	d.write("t2", "c", "short")
	if !d.Expired("t1") || d.Undoable("t1") {
		t.Error("the older task's backups are still there")
	}
	if report := d.undo("t2", "c"); report.Conflicts[0].Reason != errNoBackup.Error() {
		t.Errorf("%+v", report)
	}
	d.expect("b", large)
}

func TestAJournalThatWasCutShortStillServes(t *testing.T) {
	d := newDesk(t, 0)
	d.write("", "a", "original")
	d.write("t1", "a", "task")
	path := d.task("t1").undoPath(journalFile)
	text, err := os.ReadFile(path)
	d.must(err)
	d.must(os.WriteFile(path, bytes.Repeat(text, 2)[:len(text)*3/2], 0o600))
	d.write("t1", "b", "task")
	if report := d.undo("t1"); report.Done != 2 {
		t.Errorf("%+v", report)
	}
	d.expect("a", "original")
}
