//go:build unix

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// onGNOME puts a gsettings on the PATH whose cycle-panels key starts as Ctrl+Alt+Esc, and that runs onSet for a change.
func onGNOME(t *testing.T, onSet string) {
	dir := t.TempDir()
	script := `#!/bin/sh
if [ "$1" = set ]; then ` + onSet + `
elif [ "$3" = cycle-panels ] && [ ! -e "$0.freed" ]; then echo "['<Control><Alt>Escape']"
else echo "@as []"
fi`
	if err := os.WriteFile(filepath.Join(dir, "gsettings"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("XDG_CURRENT_DESKTOP", "ubuntu:GNOME")
}

func TestTheDesktopsBindingOfTheStopChordIsFoundAndFreed(t *testing.T) {
	for _, c := range []struct{ name, onSet, wantError string }{
		{"the change works", `: > "$0.freed"`, ""},
		{"the change is ignored", ":", "changed nothing"},
		{"the change fails", "exit 3", "exit status 3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			onGNOME(t, c.onSet)
			if other := findBinding(t.Context(), "Ctrl+Alt+Q"); other != nil {
				t.Errorf("another chord is bound: %+v", other)
			}
			bound := findBinding(t.Context(), "Ctrl+Alt+Esc")
			if bound == nil || len(bound.commands) != 1 || !strings.Contains(bound.undo, `cycle-panels "['<Control><Alt>Escape']"`) {
				t.Fatalf("found %+v", bound)
			}
			if got := errorText(bound.free(t.Context())); (got == "") != (c.wantError == "") || !strings.Contains(got, c.wantError) {
				t.Errorf("the error is %q, want %q", got, c.wantError)
			}
		})
	}
}
