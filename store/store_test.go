package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path, Options{ScreenshotBytes: 250})
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func create(t testing.TB, s *Store, id, title string) Source {
	t.Helper()
	must(t, s.CreateTask(Task{ID: id, Title: title, Outcome: Outcome{Status: Running}, CreatedAt: time.Now()}, []byte("{}"), title))
	return Source{TaskID: id, Run: 1, Status: Running}
}

func TestOldScreenshotsArePrunedAndTheirStepsSaySo(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "odd ?#% name.db"))
	src := create(t, s, "a", "Pictures")
	var picture *Picture
	for n := 1; n <= 4; n++ {
		if n < 4 { // the last step finds the screen unchanged
			picture = &Picture{MIME: "image/png", Data: bytes.Repeat([]byte{byte(n)}, 100)}
		}
		must(t, s.StartStep(src, &Step{N: n, Run: 1, Args: []byte("{}")}, picture))
	}
	detail, err := s.TaskDetail(t.Context(), "a")
	must(t, err)
	var got []string
	for _, step := range detail.Steps {
		_, err := s.Screenshot(t.Context(), step.Screenshot.ID)
		got = append(got, fmt.Sprint(step.Screenshot.ID, step.Screenshot.Pruned, errors.Is(err, ErrPruned)))
	}
	if want := "1 true true|2 false false|3 false false|3 false false"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestPagingSearchAndDeletion(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "log.db"))
	for i, title := range []string{"Größe", "100% done", "GRÖSSER", "世界", "größer"} {
		create(t, s, fmt.Sprint(i), title)
	}
	last, err := s.LastEventID(t.Context())
	must(t, err)
	must(t, s.DeleteTask("4"))
	for page, want := range map[Page]string{
		{Limit: 2}: "32", {Limit: 2, Before: "2"}: "10", {Limit: 9, Search: "grö"}: "20", {Limit: 9, Search: "%"}: "1", {Limit: 9, Search: "界"}: "3",
	} {
		tasks, err := s.Tasks(t.Context(), page)
		got := ""
		for _, task := range tasks {
			got += task.ID
		}
		if err != nil || got != want {
			t.Errorf("%+v gave %q, %v", page, got, err)
		}
	}
	events, err := s.Events(t.Context(), "4", 0, 9)
	if err != nil || len(events) != 1 || events[0].ID <= last {
		t.Errorf("after its deletion the task has the events %v: %v", events, err)
	}
}

func TestAChangeThatFailsLeavesNoEvent(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "log.db"))
	change := s.NextChange()
	err := s.StartStep(Source{TaskID: "unknown"}, &Step{N: 1}, nil)
	last, _ := s.LastEventID(t.Context())
	if _, failure := change.Latest(); err == nil || failure == nil || last != 0 {
		t.Errorf("the write gave %v, readers heard %v, and the last event is %d", err, failure, last)
	}
}

func TestALogThatCannotBeReadIsRefusedAndLeftAlone(t *testing.T) {
	newer, damaged := filepath.Join(t.TempDir(), "log.db"), filepath.Join(t.TempDir(), "log.db")
	s := open(t, newer)
	must(t, s.write(func(b *batch) { b.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`) }))
	must(t, s.Close())
	must(t, os.WriteFile(damaged, bytes.Repeat([]byte("not a database "), 500), 0o600))
	for path, cure := range map[string]string{newer: "upgrade reins", damaged: "move it aside"} {
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), path, Options{})
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), cure) || !bytes.Equal(before, after) {
			t.Errorf("want %q and the file unchanged, got %v", cure, err)
		}
	}
}
