package store

import (
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// formatOne returns a log that the first release wrote, from its dump.
func formatOne(t *testing.T) string {
	file, err := os.Open("testdata/format1.sql.gz")
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	dump, err := io.ReadAll(unzipped)
	must(t, err)
	path := filepath.Join(t.TempDir(), "reins.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), string(dump))
	must(t, err)
	must(t, db.Close())
	return path
}

func TestALogOfFormatOneOpensWholeWithItsScriptsCursors(t *testing.T) {
	s, err := Open(t.Context(), formatOne(t), Options{ScreenshotBytes: 1 << 20})
	must(t, err)
	defer s.Close()
	want := map[string]struct {
		cursor Cursor
		steps  string // each one's effect, and what was sent of it
	}{
		"half-done row":   {Cursor{Row: 2, Step: 2, Tried: true, HalfDone: true}, "true0 false0 true0 true0 false0 "},
		"untouched row":   {Cursor{Row: 2, Step: 1, Tried: true}, "false0 true0 false0 "},
		"stopped typing":  {Cursor{Step: 2, Tried: true, Sent: 6}, "true0 true6 "},
		"failed takeover": {Cursor{Step: 2, Tried: true}, "true0 false0 false0 false0 "},
		"completed":       {Cursor{Step: 2}, "true0 "},
	}
	tasks, err := s.Tasks(t.Context(), Page{Limit: 99})
	must(t, err)
	if len(tasks) != len(want) {
		t.Fatalf("it has %d tasks", len(tasks))
	}
	for _, task := range tasks {
		detail, err := s.TaskDetail(t.Context(), task.ID)
		must(t, err)
		steps := ""
		for _, step := range detail.Steps {
			steps += fmt.Sprint(step.Effect, "", step.Sent, " ")
			if step.Screenshot != nil {
				_, err := s.Screenshot(t.Context(), step.Screenshot.ID)
				must(t, err)
			}
		}
		if !reflect.DeepEqual(*detail.Cursor, want[task.Title].cursor) || steps != want[task.Title].steps {
			t.Errorf("%s: the cursor is %+v, and the steps are %q", task.Title, *detail.Cursor, steps)
		}
	}
}

func TestADamagedLogIsNotCalledAFullDisk(t *testing.T) {
	path := formatOne(t)
	must(t, open(t, path).Close())
	data, err := os.ReadFile(path)
	must(t, err)
	db, err := sql.Open("sqlite", path)
	must(t, err)
	var page, size int
	must(t, db.QueryRowContext(t.Context(), `SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'tasks'`).Scan(&page, &size))
	must(t, db.Close())
	copy(data[(page-1)*size:], strings.Repeat("x", size))
	must(t, os.WriteFile(path, data, 0o600))

	s := open(t, path)
	_, reading := s.Tasks(t.Context(), Page{Limit: 9})
	for _, err := range []error{reading, s.CreateTask(Task{ID: "new", CreatedAt: time.Now()}, []byte("{}"), "")} {
		if text := fmt.Sprint(err); !strings.Contains(text, "is damaged") || strings.Contains(text, "space") {
			t.Errorf("the advice is: %s", text)
		}
	}
}
