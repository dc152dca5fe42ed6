package xkb

import (
	"slices"
	"testing"

	"reins/tools/desktop"
)

func TestCapsLockInvertsShiftForCharactersOnly(t *testing.T) {
	for _, c := range []struct {
		key      desktop.Key
		capsLock bool
		want     desktop.Stroke
	}{
		{'a', false, desktop.Stroke{Code: 30}},
		{'A', false, desktop.Stroke{Code: 30, Shift: ShiftCode}},
		{'a', true, desktop.Stroke{Code: 30, Shift: ShiftCode}},
		{'!', true, desktop.Stroke{Code: 2}},
		{' ', true, desktop.Stroke{Code: 57}},
		{desktop.Return, true, desktop.Stroke{Code: 28}},
	} {
		if got, _ := (&Layout{CapsLock: c.capsLock}).Stroke(c.key); got != c.want {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestBindFillsBothLevelsOfTheSpareKeys(t *testing.T) {
	var keys []desktop.Key
	for i := range 2*len(spare) + 1 {
		keys = append(keys, desktop.KeyFor('一'+rune(i)))
	}
	layout := &Layout{Apply: func(*Layout) error { return nil }}
	// Neither a key that the layout has nor a repeated one may use up a place.
	if err := layout.Bind(slices.Values(append([]desktop.Key{'a', keys[0]}, keys...))); err != nil {
		t.Fatal(err)
	}
	strokes := map[desktop.Stroke]bool{}
	for _, key := range keys {
		if stroke, bound := layout.Stroke(key); bound {
			strokes[stroke] = true
		}
	}
	if _, lastIsBound := layout.Stroke(keys[len(keys)-1]); len(strokes) != 2*len(spare) || lastIsBound {
		t.Errorf("the keys have the strokes %v", strokes)
	}
}

func TestAChordIsBoundWithEveryFurtherModifier(t *testing.T) {
	ctrl, alt, shift, super := desktop.Ctrl, desktop.Alt, desktop.Shift, desktop.Super
	got := Supersets([]desktop.Key{ctrl, alt, desktop.Escape})
	want := [][]desktop.Key{{ctrl, alt}, {ctrl, alt, shift}, {ctrl, alt, super}, {ctrl, alt, shift, super}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the sets are %v, want %v", got, want)
	}
}
