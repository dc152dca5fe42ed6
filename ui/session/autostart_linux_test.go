package session

import (
	"os"
	"strings"
	"testing"
)

func TestAutostartIsSwitchedOnAndOff(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if err := SetAutostart("/my home", true); err != nil {
		t.Fatal(err)
	}
	entry, err := os.ReadFile(Autostart())
	if err != nil || !strings.Contains(string(entry), "\nExec=env \"REINS_HOME=/my home\" ") {
		t.Errorf("the entry is %q: %v", entry, err)
	}
	for range 2 { // switching it off twice is no error
		if err := SetAutostart("/my home", false); err != nil || Autostart() != "" {
			t.Errorf("the entry is at %q: %v", Autostart(), err)
		}
	}
}

func TestAnArgumentStaysTextInADesktopEntry(t *testing.T) {
	for word, want := range map[string]string{
		"two words":  `"two words"`,
		`a"b`:        `"a\\"b"`,
		`a\b`:        `"a\\\\b"`,
		"$HOME":      `"\\$HOME"`,
		"100%":       `"100%%"`,
		"two\nlines": `"two\nlines"`,
	} {
		if got := execWord(word); got != want {
			t.Errorf("%q is written as %s, want %s", word, got, want)
		}
	}
}
