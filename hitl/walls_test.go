package hitl

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatWallsBarAndWhatTheyFree(t *testing.T) {
	top := t.TempDir()
	in := func(name string) string { return filepath.Join(top, name) }
	walls := &Walls{Folders: []Scope{Files.Narrowed(in("work")), Read.Narrowed(in("shelf"))}, APIPort: 7000}
	for scope, want := range map[Scope]string{
		Files.Narrowed(in("work/a")):   "",
		Read.Narrowed(in("shelf/a")):   "",
		Files.Narrowed(in("shelf/a")):  "read-only in this sandbox",
		Files.Narrowed(in("workshop")): "outside this sandbox",
		"net:localhost:7000":           "reins's own API",
		"net:localhost:07000":          "reins's own API",
		"net:localhost:7001":           "",
		Net:                            "",
	} {
		if err := walls.Bars(scope); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", scope, err, want)
		}
	}
	// Reading a granted folder still takes its grant, which can be revoked.
	if !walls.frees(Read.Narrowed(in("elsewhere"))) || walls.frees(Read.Narrowed(in("shelf/a"))) || walls.frees(Files.Narrowed(in("elsewhere"))) {
		t.Error("only reading outside the folders should need no grant")
	}
}

func TestWallsFoldFoldersThatOthersCover(t *testing.T) {
	top := t.TempDir()
	inner := filepath.Join(top, "inner")
	walls := &Walls{Folders: []Scope{Read.Narrowed(top), Files.Narrowed(inner), Files.Narrowed(inner), Read.Narrowed(inner), Files.Narrowed(filepath.Join(inner, "deep"))}}
	if files, read := walls.Paths(Files), walls.Paths(Read); !slices.Equal(files, []string{inner}) || !slices.Equal(read, []string{top}) {
		t.Errorf("got %q and %q", files, read)
	}
}
