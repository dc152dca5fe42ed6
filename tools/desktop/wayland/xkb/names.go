package xkb

import (
	"fmt"
	"strings"

	"reins/tools/desktop"
)

// chordNames are the keys, beside letters, digits and function keys, that a chord may end in.
var chordNames = map[desktop.Key]string{
	desktop.Escape: "Escape", desktop.Backspace: "BackSpace", desktop.Tab: "Tab", desktop.Return: "Return", desktop.Delete: "Delete", desktop.Insert: "Insert",
	desktop.Home: "Home", desktop.End: "End", desktop.Pause: "Pause", desktop.ScrollLock: "Scroll_Lock", desktop.Print: "Print", ' ': "space",
}

// byName has XKB's names for ASCII and for the Named keys.
var byName = func() map[string]desktop.Key {
	keys := map[string]desktop.Key{
		"Control_L": desktop.Ctrl, "Control_R": desktop.CtrlRight, "Shift_L": desktop.Shift, "Shift_R": desktop.ShiftRight, "Alt_L": desktop.Alt, "Alt_R": desktop.AltRight,
		"Super_L": desktop.Super, "Super_R": desktop.SuperRight, "ISO_Level3_Shift": desktop.AltGr, "Caps_Lock": desktop.CapsLock, "Num_Lock": desktop.NumLock,
		"Left": desktop.ArrowLeft, "Right": desktop.ArrowRight, "Up": desktop.ArrowUp, "Down": desktop.ArrowDown, "Prior": desktop.PageUp, "Next": desktop.PageDown,
		"KP_Enter": desktop.KeypadEnter, "Menu": desktop.Menu,
	}
	for key, name := range chordNames {
		keys[name] = key
	}
	for i := range desktop.Key(24) {
		keys[fmt.Sprint("F", i+1)] = desktop.F1 + i
	}
	// In the order of ASCII.
	punctuation := strings.Fields(`exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma minus period slash
		colon semicolon less equal greater question at bracketleft backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde`)
	for key := desktop.Key('!'); key <= '~'; key++ {
		if lower := key | 0x20; lower >= 'a' && lower <= 'z' || key >= '0' && key <= '9' {
			keys[string(key.Rune())] = key
		} else {
			keys[punctuation[0]], punctuation = key, punctuation[1:]
		}
	}
	return keys
}()
