package keys

import (
	"slices"

	"reins/tools/desktop"
)

// IsEnter reports whether a key is either of the two Enter keys.
func IsEnter(key desktop.Key) bool { return key == desktop.Return || key == desktop.KeypadEnter }

// EditsField reports whether a chord works on the field that has the keyboard, and not on the whole window.
func EditsField(chord []desktop.Key) bool {
	last := chord[len(chord)-1]
	if len(chord) == 2 && chord[0].Modifier() == desktop.Ctrl {
		return slices.Contains([]desktop.Key{'a', 'c', 'v', 'x'}, last)
	}
	return len(chord) == 1 && (last.IsCharacter() || IsEnter(last) || last == desktop.Backspace || last == desktop.Delete)
}
