package demo

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestTheDemoNeedsItsEditorAndMayReadOnlyItsOwnNote(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems come with their editor")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("TMPDIR", dir)
	if _, err := New("private"); err == nil || !strings.Contains(err.Error(), "apt install mousepad") {
		t.Fatalf("with no editor: %v", err)
	}
	// It is only looked for, and never run.
	if err := os.Symlink("/bin/sh", filepath.Join(dir, "mousepad")); err != nil {
		t.Fatal(err)
	}
	note, err := New("private")
	if err != nil {
		t.Fatal(err)
	}
	if content, err := os.ReadFile(note.Path); err != nil || len(content) > 0 {
		t.Errorf("the new note holds %q (%v)", content, err)
	}
	if !slices.Equal(note.Request.Allow, []string{"input", "launch", "read:" + note.Path}) {
		t.Errorf("it is allowed %q", note.Request.Allow)
	}
	steps, err := json.Marshal(note.Request.Steps)
	if err != nil || !bytes.Contains(steps, []byte(filepath.Base(note.Path))) || regexp.MustCompile("NOTE|EDITOR|SAVE|TEXT").Match(steps) {
		t.Errorf("its steps are %s (%v)", steps, err)
	}
}
