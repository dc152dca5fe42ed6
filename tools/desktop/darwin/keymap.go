//go:build darwin

package darwin

import (
	"errors"
	"iter"

	"reins/tools/desktop"
)

// A key's code is a virtual key, marked as 0 is one of them, or else a character.
const (
	virtual   = 1 << 16
	character = 1 << 24
)

var modifierFlags = map[desktop.Key]uint64{desktop.Shift: 1 << 17, desktop.Ctrl: 1 << 18, desktop.Alt: 1 << 19, desktop.Super: 1 << 20}

// keysByCode are the keys that are the same on every layout.
var keysByCode = func() map[uint16]desktop.Key {
	keys := map[uint16]desktop.Key{
		0x24: desktop.Return, 0x30: desktop.Tab, 0x33: desktop.Backspace, 0x35: desktop.Escape, 0x36: desktop.SuperRight, 0x37: desktop.Super,
		0x38: desktop.Shift, 0x39: desktop.CapsLock, 0x3a: desktop.Alt, 0x3b: desktop.Ctrl, 0x3c: desktop.ShiftRight, 0x3d: desktop.AltRight,
		0x3e: desktop.CtrlRight, 0x4c: desktop.KeypadEnter, 0x73: desktop.Home, 0x74: desktop.PageUp, 0x75: desktop.Delete, 0x77: desktop.End,
		0x79: desktop.PageDown, 0x7b: desktop.ArrowLeft, 0x7c: desktop.ArrowRight, 0x7d: desktop.ArrowDown, 0x7e: desktop.ArrowUp,
	}
	for i, code := range []uint16{0x7a, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6d, 0x67, 0x6f} {
		keys[code] = desktop.F1 + desktop.Key(i)
	}
	return keys
}()

// keymap sends text as characters, which no layout can change. So there is nothing to put back.
type keymap struct {
	strokes map[desktop.Key]desktop.Stroke
	forText bool
}

// Keymap reads where the layout has its letters: on a French one, the US place of Cmd+A is Cmd+Q.
func (*Display) Keymap() (desktop.Keymap, error) {
	const mainBlock, shifted, shiftKey = 0x33, 2, virtual | 0x38
	k := &keymap{strokes: map[desktop.Key]desktop.Stroke{}}
	OnMain(func() {
		source := copyLayout()
		defer release(source)
		layout := uintptr(send(layoutProperty(source, constant("kTISPropertyUnicodeKeyLayoutData")), "bytes"))
		for code := uint16(0); code < mainBlock && layout != 0; code++ {
			for modifiers, shift := range map[uint32]uint32{0: 0, shifted: shiftKey} {
				var length int
				var typed [4]uint16
				if translateKey(layout, code, 0, modifiers, 0, 1, new(uint32), len(typed), &length, &typed[0]) == 0 && length == 1 {
					if key := desktop.KeyFor(rune(typed[0])); shift == 0 || k.strokes[key].Code == 0 {
						k.strokes[key] = desktop.Stroke{Code: virtual | uint32(code), Shift: shift}
					}
				}
			}
		}
	})
	for code, key := range keysByCode {
		k.strokes[key] = desktop.Stroke{Code: virtual | uint32(code)}
	}
	return k, nil
}

// RestoreKeyboard has nothing to undo.
func (*Display) RestoreKeyboard([]byte) error { return nil }

func (k *keymap) Stroke(key desktop.Key) (desktop.Stroke, bool) {
	if k.forText && key.IsCharacter() {
		return desktop.Stroke{Code: character | uint32(key.Rune())}, true
	}
	stroke, has := k.strokes[key]
	return stroke, has
}

func (*keymap) Bind(iter.Seq[desktop.Key]) error {
	return errors.New("the keyboard layout has no such key")
}

// Shield only switches to sending characters. Each event has its own modifiers, so those that the person holds do no harm.
func (k *keymap) Shield(desktop.WindowID) error {
	k.forText = true
	return nil
}

func (*keymap) Saved() []byte { return []byte("{}") }

func (*keymap) Neutralize() error { return nil }

func (*keymap) ForShortcut(desktop.Key) {}

func (*keymap) Shielded(uint32) (bool, error) { return false, nil }
