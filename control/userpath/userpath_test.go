//go:build unix

package userpath

import (
	"os"
	"slices"
	"testing"
)

func TestReal(t *testing.T) {
	home := Real("", t.TempDir())
	t.Setenv("HOME", home)
	for name, target := range map[string]string{"here": ".", "dangling": "here/new/file", "circle": "circle"} {
		if err := os.Symlink(target, home+"/"+name); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		"~": home, "~/here/a": home + "/a", "~/dangling": home + "/new/file", "~/circle/a": home + "/circle/a", "~other": "/from/~other", "a/~/b": "/from/a/~/b",
	} {
		if got := Real("/from", path); got != want {
			t.Errorf("%s leads to %s, want %s", path, got, want)
		}
	}
	if got := ExpandArgs([]string{"~/a", "~", "b~/"}); !slices.Equal(got, []string{home + "/a", "~", "b~/"}) {
		t.Errorf("the arguments are %q", got)
	}
}
