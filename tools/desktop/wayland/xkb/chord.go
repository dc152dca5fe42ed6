package xkb

import (
	"errors"
	"fmt"
	"slices"

	"reins/tools/desktop"
)

// Modifiers are the four that a chord may have.
var Modifiers = []desktop.Key{desktop.Ctrl, desktop.Alt, desktop.Shift, desktop.Super}

// Name returns XKB's name for a chord's last key.
func Name(key desktop.Key) (string, error) {
	switch {
	case chordNames[key] != "":
		return chordNames[key], nil
	case key >= 'a' && key <= 'z' || key >= '0' && key <= '9':
		return string(key.Rune()), nil
	case key >= desktop.F1 && key < desktop.F1+24:
		return fmt.Sprint("F", key-desktop.F1+1), nil
	}
	return "", errors.New("on Wayland its last key must be a letter, a digit, a function key or one such as Esc")
}

// ChordIndex returns a chord's place in a list, to which it adds a new one.
func ChordIndex(chords *[][]desktop.Key, chord []desktop.Key) int {
	if at := slices.IndexFunc(*chords, func(known []desktop.Key) bool { return slices.Equal(known, chord) }); at >= 0 {
		return at
	}
	*chords = append(*chords, chord)
	return len(*chords) - 1
}

// Supersets returns a chord's modifiers, and then each set that has more: reins may be holding one as the person presses it.
func Supersets(chord []desktop.Key) (sets [][]desktop.Key) {
	var own int
	for _, key := range chord[:len(chord)-1] {
		own |= 1 << slices.Index(Modifiers, key.Modifier())
	}
	for bits := own; bits < 1<<len(Modifiers); bits++ {
		if bits&own != own {
			continue
		}
		var set []desktop.Key
		for i, modifier := range Modifiers {
			if bits&(1<<i) != 0 {
				set = append(set, modifier)
			}
		}
		sets = append(sets, set)
	}
	return sets
}
