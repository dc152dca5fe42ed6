package keys

import (
	"slices"
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"Enter": {"Return", "ENTER"}, "Left": {"ArrowLeft", "left"}, "Pagedown": {"Page_Down", "page down", "PgDn"}, "Space": {" ", "space"},
		"Super+L": {"cmd+l", "Win + L", "l+super"}, "Ctrl++": {"ctrl++", "Control_L+plus"}, "+": {"+"}, "Ctrl+-": {"ctrl+-", "ctrl+minus"},
		"Ctrl+Shift+F12": {"ctrl+shift+f12"}, "Ж": {"ж", "Ж"}, "Alt+É": {"option+É"},
	} {
		for _, spelling := range spellings {
			if chord, err := Parse(spelling); err != nil || Format(chord) != want {
				t.Errorf("%q gave %q, %v", spelling, Format(chord), err)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"": "no key", "ctrl+": "ends in +", "ctrl-s": "join keys with +", "ctrl s": "join keys with +", "a+A": "twice",
		"escpae": `"escape"`, "hello world": "`type` for text", "\x00": "unknown key", "a+b+c+d+e+f+g+h+i+j+k": "at most",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func FuzzAChordReadsBackAsItIsShown(f *testing.F) {
	for _, name := range allNames {
		f.Add("ctrl+" + name)
	}
	f.Fuzz(func(t *testing.T, text string) {
		chord, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(Format(chord)); err != nil || !slices.Equal(again, chord) {
			t.Errorf("%q is shown as %q, which reads as %v, %v", text, Format(chord), again, err)
		}
	})
}
