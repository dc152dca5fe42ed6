package latch

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestALatchOutlivesARestartUntilItIsLifted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stopped")
	l := Open(path)
	if l.IsSet() {
		t.Fatal("a new latch is set")
	}
	l.Set()
	l.Flush()
	l = Open(path)
	if !l.IsSet() {
		t.Fatal("the restart lifted it")
	}
	l.Lift()
	l.Flush()
	if l.IsSet() || Open(path).IsSet() {
		t.Error("it is still set")
	}
}

func TestAChangeReachesTheFileWithoutAFlush(t *testing.T) {
	l := Open(filepath.Join(t.TempDir(), "stopped"))
	written := make(chan struct{})
	l.OnChange = func() { close(written) }
	l.Set()
	<-written
	if !Open(l.path).IsSet() {
		t.Error("there is no file")
	}
}

func TestSetDoesNotWaitForTheDisk(t *testing.T) {
	l := Open(filepath.Join(t.TempDir(), "stopped"))
	defer l.Flush()
	l.saving.Lock() // as a write that hangs would
	defer l.saving.Unlock()
	l.Set()
	if !l.IsSet() {
		t.Error("it is not set")
	}
}

func TestTheFileAgreesWithTheLastOfRacingChanges(t *testing.T) {
	l := Open(filepath.Join(t.TempDir(), "stopped"))
	for range 50 {
		var changes sync.WaitGroup
		changes.Go(l.Set)
		changes.Go(l.Lift)
		changes.Wait()
		l.Flush()
		if Open(l.path).IsSet() != l.IsSet() {
			t.Fatalf("memory says %t, and the file does not", l.IsSet())
		}
	}
}

func TestANoteFromAnotherProcessCountsUntilThisOneSetsItsOwn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stopped")
	l, other := Open(path), Open(path)
	defer l.Flush()
	expect := func(want string) {
		t.Helper()
		if note, err := l.Note(); string(note) != want || err != nil {
			t.Errorf("the note is %q, want %q: %v", note, want, err)
		}
	}
	expect("")
	other.SetWithNote([]byte("theirs"))
	other.Flush()
	expect("theirs")
	l.SetWithNote([]byte("ours"))
	expect("ours")
}

func TestALatchHoldsInMemoryIfItCannotBeSaved(t *testing.T) {
	l := Open(filepath.Join(t.TempDir(), "stopped"))
	if err := os.Mkdir(l.path, 0o700); err != nil {
		t.Fatal(err)
	}
	l.Set()
	if err := l.Save(); err == nil || !l.IsSet() {
		t.Errorf("set is %t, and the error %v", l.IsSet(), err)
	}
}
