package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reins/store/config"
)

func newLibrary(t *testing.T) Library { return Open(config.Home(t.TempDir())) }

func mustCreate(t *testing.T, l Library, name, text string) Script {
	t.Helper()
	script, err := l.Create(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func wantText(t *testing.T, l Library, name, want string) {
	t.Helper()
	if script, err := l.Read(name); err != nil || string(script.Text) != want {
		t.Errorf("%q holds %q (%v), want %q", name, script.Text, err, want)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestAnOddNameStaysAName(t *testing.T) {
	l := newLibrary(t)
	names := []string{"..", ".", "../config", "/etc/passwd", `a\b`, "a/b", "a%2Fb", "a%252Fb", "100%", "%/0", ".lock", "CON", "nul.txt", "x.yaml", `<b>"?*:|`, "Grüße 世界 🎉", "-rf"}
	for _, name := range names {
		mustCreate(t, l, name, name)
	}
	for _, name := range names {
		wantText(t, l, name, name)
	}
	if entries, _ := l.List(); len(entries) != len(names) {
		t.Errorf("%d scripts are listed, want %d", len(entries), len(names))
	}
	if inHome, _ := os.ReadDir(filepath.Dir(l.Dir())); len(inHome) != 1 {
		t.Errorf("the home holds %v", inHome)
	}
	for _, name := range []string{"", "  ", "a\nb", "a\x00", "\xff", strings.Repeat("/", 100)} {
		_, err := l.Create(name, nil)
		wantError(t, err, ErrBadName)
	}
}

func TestNothingIsReplacedUnseen(t *testing.T) {
	l := newLibrary(t)
	first := mustCreate(t, l, "Note", "one")
	mustCreate(t, l, "Other", "other")
	_, err := l.Create(" note ", []byte("two"))
	wantError(t, err, ErrExists)
	_, err = l.Rename("Other", "NOTE")
	wantError(t, err, ErrExists)
	if added, err := l.Add("Note", []byte("two")); added.Name != "Note (2)" {
		t.Errorf("added as %q (%v)", added.Name, err)
	}
	wantText(t, l, "Note", "one")

	if err := os.WriteFile(filepath.Join(l.Dir(), "Note.yaml"), []byte("by hand"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = l.Save("Note", first.Version, []byte("stale"))
	wantError(t, err, ErrChanged)
	wantError(t, l.Delete("Note", first.Version), ErrChanged)

	renamed, err := l.Rename("Note", "note")
	wantError(t, err, nil)
	wantText(t, l, "note", "by hand")
	wantError(t, l.Delete("note", renamed.Version), nil)
	_, err = l.Save("note", renamed.Version, nil)
	wantError(t, err, ErrNotFound)
}

func TestOnlyOneOfManySavesOfAVersionWins(t *testing.T) {
	l := newLibrary(t)
	first := mustCreate(t, l, "Note", "one")
	var saves sync.WaitGroup
	var won atomic.Int32
	for i := range 20 {
		saves.Go(func() {
			if _, err := l.Save("Note", first.Version, fmt.Append(nil, i)); err == nil {
				won.Add(1)
			}
		})
	}
	saves.Wait()
	if won.Load() != 1 {
		t.Errorf("%d saves won", won.Load())
	}
}

func TestALinkedScriptIsSavedWhereItLies(t *testing.T) {
	l := newLibrary(t)
	mustCreate(t, l, "First", "")
	own := filepath.Join(t.TempDir(), "own.yaml")
	if err := errors.Join(os.WriteFile(own, []byte("one"), 0o600), os.Symlink(own, filepath.Join(l.Dir(), "50% linked.yaml"))); err != nil {
		t.Fatal(err)
	}
	script, _ := l.Read("50% linked")
	_, err := l.Save("50% linked", script.Version, []byte("two"))
	if text, _ := os.ReadFile(own); string(text) != "two" {
		t.Errorf("the file holds %q (%v)", text, err)
	}
}
