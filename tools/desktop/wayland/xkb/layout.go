// Package xkb is the keyboard layout that reins types with on Wayland: US
// letters in their places, and all else on spare keys as it is needed.
package xkb

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"reins/tools/desktop"
)

// lookAhead bounds how far Bind reads on for keys that fill its spare codes.
const lookAhead = 4096

// ShiftCode is the left Shift key's. All codes are the kernel's.
const ShiftCode = 42

// Named are the keys that every layout has.
var Named = func() map[desktop.Key]uint32 {
	keys := map[desktop.Key]uint32{
		desktop.Escape: 1, desktop.Backspace: 14, desktop.Tab: 15, desktop.Return: 28, desktop.Ctrl: 29, desktop.Shift: ShiftCode, desktop.ShiftRight: 54,
		desktop.Alt: 56, desktop.CapsLock: 58, desktop.NumLock: 69, desktop.ScrollLock: 70, desktop.F1 + 10: 87, desktop.F1 + 11: 88, desktop.KeypadEnter: 96,
		desktop.CtrlRight: 97, desktop.Print: 99, desktop.AltRight: 100, desktop.Home: 102, desktop.ArrowUp: 103, desktop.PageUp: 104, desktop.ArrowLeft: 105,
		desktop.ArrowRight: 106, desktop.End: 107, desktop.ArrowDown: 108, desktop.PageDown: 109, desktop.Insert: 110, desktop.Delete: 111, desktop.Pause: 119,
		desktop.Super: 125, desktop.SuperRight: 126, desktop.Menu: 127,
	}
	for i := range uint32(10) {
		keys[desktop.F1+desktop.Key(i)] = 59 + i
	}
	return keys
}()

// rows are a US keyboard's characters, without and with Shift, by the code at which each row begins.
var rows = map[uint32][2]string{
	2: {"1234567890-=", "!@#$%^&*()_+"}, 16: {"qwertyuiop[]", "QWERTYUIOP{}"}, 30: {"asdfghjkl;'`", `ASDFGHJKL:"~`}, 43: {`\zxcvbnm,./`, "|ZXCVBNM<>?"}, 57: {" ", " "},
}

// spare are the keypad and the international keys. Chromium drops a key whose code it does not
// know, and GNOME lays the media keys, F13 to F24 among them, over every layout.
var spare = []uint32{55, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 86, 89, 98, 117, 124}

// Mask returns the modifier that a key sets, or 0.
func Mask(code uint32) uint32 {
	const shift, ctrl, alt, super = 1, 4, 8, 64
	switch code {
	case 42, 54:
		return shift
	case 29, 97:
		return ctrl
	case 56, 100:
		return alt
	case 125, 126:
		return super
	}
	return 0
}

// Button returns a button's code; or for a notch of the wheel 0, its axis and its direction.
func Button(button desktop.Button) (code, axis uint32, notches int) {
	if button >= desktop.WheelUp {
		way := button - desktop.WheelUp
		return 0, uint32(way / 2), 2*int(way%2) - 1
	}
	return [...]uint32{desktop.Left: 0x110, desktop.Right: 0x111, desktop.Middle: 0x112}[button], 0, 0
}

// Layout is a desktop.Keymap.
type Layout struct {
	// Apply has the compositor use the layout as it now is.
	Apply func(*Layout) error
	// CapsLock says that it is on, and turns the meaning of Shift round for every character.
	CapsLock bool
	// Base is XKB statements for the keys that reins does not define; a US keyboard's if empty.
	Base  string
	bound []desktop.Key // on the spare keys' first levels, and then on their second
}

// Stroke says how to press a key.
func (l *Layout) Stroke(key desktop.Key) (desktop.Stroke, bool) {
	if code, named := Named[key]; named {
		return desktop.Stroke{Code: code}, true
	}
	stroke := func(code uint32, shifted bool) (desktop.Stroke, bool) {
		if shifted != l.CapsLock && key != ' ' {
			return desktop.Stroke{Code: code, Shift: ShiftCode}, true
		}
		return desktop.Stroke{Code: code}, true
	}
	for first, row := range rows {
		for level, characters := range row {
			if at := strings.IndexRune(characters, rune(key)); at >= 0 {
				return stroke(first+uint32(at), level == 1)
			}
		}
	}
	for at, bound := range l.bound {
		if bound == key {
			return stroke(spare[at%len(spare)], at >= len(spare))
		}
	}
	return desktop.Stroke{}, false
}

// Bind puts as many of the coming keys as fit on the spare ones.
func (l *Layout) Bind(coming iter.Seq[desktop.Key]) error {
	l.bound = nil
	read := 0
	for key := range coming {
		read++
		if read > lookAhead || len(l.bound) == 2*len(spare) {
			break
		}
		if _, has := l.Stroke(key); !has {
			l.bound = append(l.bound, key)
		}
	}
	return l.Apply(l)
}

// Symbols is the layout as an xkb_symbols section.
func (l *Layout) Symbols() string {
	var out strings.Builder
	fmt.Fprintf(&out, "xkb_symbols \"reins\" {\n%s\n", cmp.Or(l.Base, `include "pc+us"`))
	// This type takes CapsLock as it takes Shift, so that nothing is capitalised behind reins's back.
	define := func(code uint32, plain, shifted desktop.Key) {
		fmt.Fprintf(&out, "replace key <%s> { type=\"ALPHABETIC\", [ %#04x, %#04x ] };\n", keyNames[code], plain, shifted)
	}
	for first, row := range rows {
		for i := range len(row[0]) {
			define(first+uint32(i), desktop.Key(row[0][i]), desktop.Key(row[1][i]))
		}
	}
	for at, key := range l.bound[:min(len(l.bound), len(spare))] {
		shifted := key
		if at+len(spare) < len(l.bound) {
			shifted = l.bound[at+len(spare)]
		}
		define(spare[at], key, shifted)
	}
	return out.String() + "};\n"
}

// Keymap is the layout with all that it needs to stand alone.
func (l *Layout) Keymap() string {
	return `xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" }; xkb_compat { include "complete" };` + "\n" + l.Symbols() + "};\n"
}

var keyNames = func() map[uint32]string {
	names := map[uint32]string{
		41: "TLDE", 43: "BKSL", 57: "SPCE", 55: "KPMU", 86: "LSGT", 89: "AB11", 98: "KPDV", 117: "KPEQ", 124: "AE13",
	}
	for i, name := range strings.Fields("KP7 KP8 KP9 KPSU KP4 KP5 KP6 KPAD KP1 KP2 KP3 KP0 KPDL") {
		names[71+uint32(i)] = name
	}
	for _, row := range []struct {
		prefix             string
		code, first, count uint32
	}{{"AE", 2, 1, 12}, {"AD", 16, 1, 12}, {"AC", 30, 1, 11}, {"AB", 44, 1, 10}} {
		for i := range row.count {
			names[row.code+i] = fmt.Sprintf("%s%02d", row.prefix, row.first+i)
		}
	}
	return names
}()

// Saved is empty, as the compositor keeps the person's layout.
func (*Layout) Saved() []byte { return []byte("{}") }

// Neutralize has nothing to turn off.
func (*Layout) Neutralize() error { return nil }

// ForShortcut has nothing to do: every letter is in its place.
func (*Layout) ForShortcut(desktop.Key) {}

// Shield does nothing: Wayland lets no client grab keys.
func (*Layout) Shield(desktop.WindowID) error { return nil }

// Shielded is always false.
func (*Layout) Shielded(uint32) (bool, error) { return false, nil }
