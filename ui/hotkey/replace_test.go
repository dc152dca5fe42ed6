package hotkey

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"reins/tools/desktop"
)

// lacksF9 is a keyboard with every other key.
type lacksF9 struct{ desktop.Watcher }

func (lacksF9) Reserve(chord []desktop.Key) (bool, error) {
	if chord[len(chord)-1] == desktop.F1+8 {
		return false, errors.New("no such key")
	}
	return false, nil
}

func TestReplacingChordsNeverLeavesNoneThatWorks(t *testing.T) {
	const before = "Ctrl+Alt+Esc:true F9:false "
	for _, c := range []struct{ wanted, refusal, after string }{
		{"ctrl+alt+q", "", "Ctrl+Alt+Q:true Ctrl+Alt+Esc:true "},
		{"f9 pause", "", "F9:false Pause:true Ctrl+Alt+Esc:true "},
		{"f9", "no stop chord that works", before},
		{"ctrl+alt+esc ctrl+f9", "Ctrl+F9 cannot be armed: no such key", before},
		{"ctrl+c", "add a modifier", before},
		{"ctrl+alt+esc Ctrl+Alt+Escape", "a stop chord already", before},
		{"ctrl+alt", "one other key", before},
	} {
		h, err := New([]string{"ctrl+alt+esc", "f9"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		h.Arm(lacksF9{})
		saved := false
		err = h.Replace(strings.Fields(c.wanted), lacksF9{}, func() error { saved = true; return nil })
		after := ""
		for _, chord := range h.Chords() {
			after += fmt.Sprintf("%s:%t ", chord.Name, chord.Armed)
		}
		if saved != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) || after != c.after {
			t.Errorf("%s: saved is %t, the error %v, and the chords %s", c.wanted, saved, err, after)
		}
	}
}
