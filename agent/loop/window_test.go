package loop

import (
	"testing"

	"reins/store"
	"reins/tools/desktop"
)

func TestWhichWindowAScriptReturnsTo(t *testing.T) {
	was := store.Window{ID: 1, PID: 10, App: "editor", Title: "a.txt"}
	renamed, reopened := desktop.Window{ID: 1, PID: 10, App: "editor", Title: "*a.txt"}, desktop.Window{ID: 2, PID: 11, App: "editor", Title: "a.txt"}
	otherFile, terminal := desktop.Window{ID: 3, PID: 11, App: "editor", Title: "b.txt"}, desktop.Window{ID: 1, PID: 10, App: "terminal", Title: "a.txt"}
	for name, c := range map[string]struct {
		open   []desktop.Window
		newRow bool
		want   desktop.WindowID
	}{
		"the very window comes first":        {[]desktop.Window{reopened, renamed}, false, 1},
		"one opened again":                   {[]desktop.Window{otherFile, reopened}, false, 2},
		"not another document":               {[]desktop.Window{otherFile}, false, desktop.NoWindow},
		"for a new row, the only one":        {[]desktop.Window{terminal, otherFile}, true, 3},
		"not another program that has an ID": {[]desktop.Window{terminal}, true, desktop.NoWindow},
	} {
		if got, _ := findAgain(c.open, was, c.newRow); got.ID != c.want {
			t.Errorf("%s: window %d", name, got.ID)
		}
	}
}
