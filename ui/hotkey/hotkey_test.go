package hotkey

import (
	"errors"
	"math"
	"strings"
	"testing"

	"reins/tools/desktop"
	"reins/tools/keys"
)

func TestWhichKeysStop(t *testing.T) {
	chord, err := keys.Parse("ctrl+alt+esc")
	if err != nil {
		t.Fatal(err)
	}
	const ctrl, alt, esc = 0, 1, 2
	down := func(key, ms uint32) desktop.Activity {
		return desktop.Activity{Kind: desktop.KeyDown, Key: chord[key], Code: key, Time: ms}
	}
	up := func(key, ms uint32) desktop.Activity {
		return desktop.Activity{Kind: desktop.KeyUp, Key: chord[key], Code: key, Time: ms}
	}
	own := func(a desktop.Activity) desktop.Activity {
		a.Own = true
		return a
	}
	for name, c := range map[string]struct {
		events []desktop.Activity
		stops  int
	}{
		"the chord":                         {[]desktop.Activity{down(ctrl, 1), down(alt, 2), down(esc, 3)}, 1},
		"a modifier is missing":             {[]desktop.Activity{down(ctrl, 1), down(esc, 3)}, 0},
		"a modifier was released":           {[]desktop.Activity{down(ctrl, 1), down(alt, 2), up(alt, 3), down(esc, 4)}, 0},
		"reins releases its own ctrl":       {[]desktop.Activity{down(ctrl, 1), own(down(ctrl, 2)), own(up(ctrl, 3)), down(alt, 900), down(esc, 901)}, 1},
		"reins has just released ctrl":      {[]desktop.Activity{own(up(ctrl, 1)), down(alt, 2), down(esc, 200)}, 1},
		"reins released ctrl a while ago":   {[]desktop.Activity{own(up(ctrl, 1)), down(alt, 2), down(esc, 300)}, 0},
		"one press is reported twice":       {[]desktop.Activity{down(ctrl, 1), down(alt, 2), down(esc, 3), down(esc, 3)}, 1},
		"two presses across a clock wrap":   {[]desktop.Activity{down(ctrl, 1), down(alt, 2), down(esc, math.MaxUint32), down(esc, 5)}, 2},
		"the desktop reports it as a whole": {[]desktop.Activity{{Kind: desktop.ChordPressed, Chord: chord}}, 1},
	} {
		stops := 0
		h, err := New([]string{"ctrl+alt+esc"}, func(string) { stops++ })
		if err != nil {
			t.Fatal(err)
		}
		for _, event := range c.events {
			h.Saw(event)
		}
		if stops != c.stops {
			t.Errorf("%s: %d stops, want %d", name, stops, c.stops)
		}
	}
}

func TestAChordIsModifiersAndOneOtherKey(t *testing.T) {
	for _, text := range []string{"ctrl+alt", "a+b", "ctrl+nokey"} {
		if _, err := New([]string{text}, nil); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

type refusingWatcher struct{ desktop.Watcher }

func (refusingWatcher) Reserve([]desktop.Key) (bool, error) { return false, errors.New("no such key") }

func TestWithNoChordArmedTheReasonIsGiven(t *testing.T) {
	h, err := New([]string{"ctrl+alt+esc"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	h.Arm(refusingWatcher{})
	if err := h.Armed(); err == nil || !strings.Contains(err.Error(), "no such key") || Best(h.Chords()) != "" {
		t.Errorf("got %v, and %q as the best", err, Best(h.Chords()))
	}
}

func TestTheBestChordIsOneThatNoOtherProgramActsOn(t *testing.T) {
	chords := []Chord{{Name: "unarmed"}, {Name: "shared", Armed: true, Owned: true}, {Name: "free", Armed: true}}
	if Best(chords) != "free" || Best(chords[:2]) != "shared" {
		t.Errorf("got %q and %q", Best(chords), Best(chords[:2]))
	}
}
