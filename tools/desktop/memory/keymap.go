package memory

import (
	"iter"
	"slices"
	"unicode"

	"reins/tools/desktop"
)

// The layout has a key for each ASCII character and function key, whose code is the key's own
// value; capitals need Shift. Any other character must be bound to a spare code, as on X11.
const (
	firstSpareCode = 0x100
	spareCodes     = 16
)

// keyboardState is what a borrowed keymap has changed.
type keyboardState struct {
	bound    []desktop.Key    // the keys on the spare codes
	shielded desktop.WindowID // NoWindow if there is no shield
	keptBack uint32           // the code of the last press, if the shield kept it back
}

func (k *keyboardState) keyOf(code uint32) desktop.Key {
	if i := int(code) - firstSpareCode; i >= 0 && i < len(k.bound) {
		return k.bound[i]
	}
	return desktop.Key(code)
}

// keepsBack reports whether the shield stops a press, and remembers the answer for Shielded.
func (k *keyboardState) keepsBack(code uint32, focus desktop.WindowID, modifiers []desktop.Key) bool {
	k.keptBack = 0
	if focus != desktop.NoWindow && focus == k.shielded && makeShortcut(modifiers) && desktop.Key(code).Modifier() == 0 {
		k.keptBack = code
	}
	return k.keptBack != 0
}

func makeShortcut(modifiers []desktop.Key) bool {
	return slices.ContainsFunc(modifiers, func(key desktop.Key) bool { return key != desktop.Shift })
}

// typed returns the text that a press gives.
func typed(key desktop.Key, modifiers []desktop.Key) string {
	switch {
	case makeShortcut(modifiers):
		return ""
	case key == desktop.Return:
		return "\n"
	case key == desktop.Tab:
		return "\t"
	case !key.IsCharacter():
		return ""
	case len(modifiers) > 0:
		return string(unicode.ToUpper(key.Rune()))
	}
	return string(key.Rune())
}

// layoutStroke says how to press a key without spare codes.
func layoutStroke(key desktop.Key) (stroke desktop.Stroke, ok bool) {
	if key >= 'A' && key <= 'Z' {
		return desktop.Stroke{Code: uint32(unicode.ToLower(key.Rune())), Shift: uint32(desktop.Shift)}, true
	}
	return desktop.Stroke{Code: uint32(key)}, key <= unicode.MaxASCII || !key.IsCharacter()
}

// KeyboardChanged reports whether spare codes are bound or a window is shielded.
func (d *Desktop) KeyboardChanged() (changed bool) {
	d.locked(func() { changed = len(d.keyboard.bound) > 0 || d.keyboard.shielded != desktop.NoWindow })
	return changed
}

// Keymap lends out the keymap.
func (d *Desktop) Keymap() (desktop.Keymap, error) { return keymap{desk: d}, d.Sync() }

// RestoreKeyboard frees the spare codes and removes the shield.
func (d *Desktop) RestoreKeyboard([]byte) error {
	return d.request(func() { d.keyboard.bound, d.keyboard.shielded = nil, desktop.NoWindow })
}

type keymap struct{ desk *Desktop }

// Saved is not nil, as a ledger takes nil to mean that there is nothing to restore.
func (keymap) Saved() []byte { return []byte("memory") }

func (k keymap) Neutralize() error { return k.desk.Sync() }

func (keymap) ForShortcut(desktop.Key) {}

func (k keymap) Stroke(key desktop.Key) (desktop.Stroke, bool) {
	if stroke, ok := layoutStroke(key); ok {
		return stroke, true
	}
	var spare int
	k.desk.locked(func() { spare = slices.Index(k.desk.keyboard.bound, key) })
	return desktop.Stroke{Code: uint32(firstSpareCode + spare)}, spare >= 0
}

func (k keymap) Bind(coming iter.Seq[desktop.Key]) error {
	var bound []desktop.Key
	for key := range coming {
		if _, ok := layoutStroke(key); !ok && !slices.Contains(bound, key) {
			bound = append(bound, key)
		}
		if len(bound) == spareCodes {
			break
		}
	}
	return k.desk.request(func() { k.desk.keyboard.bound = bound })
}

func (k keymap) Shield(window desktop.WindowID) error {
	return k.desk.request(func() { k.desk.keyboard.shielded = window })
}

func (k keymap) Shielded(code uint32) (shielded bool, err error) {
	err = k.desk.request(func() { shielded = k.desk.keyboard.keptBack == code })
	return shielded, err
}
