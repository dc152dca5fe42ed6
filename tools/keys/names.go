package keys

import (
	"maps"
	"slices"
	"strconv"

	"reins/tools/desktop"
)

// named lists each key's spellings, in lower case and without separators. The
// first is the one shown.
var named = func() map[desktop.Key][]string {
	names := map[desktop.Key][]string{
		desktop.Ctrl:       {"ctrl", "control", "ctl", "strg", "control" + "l", "ctrll", "ctrlleft", "controlleft", "leftctrl", "lctrl"},
		desktop.CtrlRight:  {"rightctrl", "controlr", "ctrlr", "ctrlright", "controlright", "rctrl"},
		desktop.Shift:      {"shift", "shiftl", "shiftleft", "leftshift", "lshift"},
		desktop.ShiftRight: {"rightshift", "shiftr", "shiftright", "rshift"},
		desktop.Alt:        {"alt", "option", "opt", "altl", "altleft", "leftalt", "lalt"},
		desktop.AltRight:   {"rightalt", "altr", "altright", "ralt"},
		desktop.AltGr:      {"altgr", "altgraph", "isolevel3shift"},
		desktop.Super:      {"super", "cmd", "command", "win", "windows", "meta", "superl", "metal", "metaleft", "winleft"},
		desktop.SuperRight: {"rightsuper", "superr", "metar", "metaright", "winright"},
		desktop.Return:     {"enter", "return"},
		desktop.Tab:        {"tab"},
		desktop.CapsLock:   {"capslock"},
		desktop.NumLock:    {"numlock"},

		0xff08: {"backspace"}, 0xff1b: {"esc", "escape"}, 0xffff: {"delete", "del"}, 0xff63: {"insert", "ins"},
		0xff50: {"home"}, 0xff57: {"end"}, 0xff55: {"pageup", "pgup", "prior"}, 0xff56: {"pagedown", "pgdn", "pgdown", "next"},
		0xff51: {"left", "arrowleft", "leftarrow"}, 0xff52: {"up", "arrowup", "uparrow"},
		0xff53: {"right", "arrowright", "rightarrow"}, 0xff54: {"down", "arrowdown", "downarrow"},
		0xff61: {"print", "printscreen", "prtsc"}, 0xff14: {"scrolllock"}, 0xff13: {"pause", "break"}, 0xff67: {"menu", "contextmenu", "apps"},

		0xff8d: {"kpenter", "numpadenter"}, 0xffab: {"kpadd", "numpadadd"}, 0xffad: {"kpsubtract", "numpadsubtract"},
		0xffaa: {"kpmultiply", "numpadmultiply"}, 0xffaf: {"kpdivide", "numpaddivide"}, 0xffae: {"kpdecimal", "numpaddecimal"},

		0x1008ff11: {"volumedown", "xf86audiolowervolume"}, 0x1008ff12: {"mute", "volumemute", "xf86audiomute"},
		0x1008ff13: {"volumeup", "xf86audioraisevolume"}, 0x1008ff14: {"playpause", "xf86audioplay"},
		0x1008ff26: {"back", "browserback", "xf86back"}, 0x1008ff27: {"forward", "browserforward", "xf86forward"},

		' ': {"space", "spacebar"}, '+': {"plus"}, '-': {"minus", "hyphen", "dash"}, '=': {"equal", "equals"},
		',': {"comma"}, '.': {"period", "dot"}, '/': {"slash"}, '\\': {"backslash"}, ';': {"semicolon"}, ':': {"colon"},
		'\'': {"apostrophe", "quote"}, '"': {"quotedbl"}, '`': {"grave", "backquote", "backtick"}, '~': {"asciitilde", "tilde"},
		'[': {"bracketleft"}, ']': {"bracketright"}, '{': {"braceleft"}, '}': {"braceright"}, '(': {"parenleft"}, ')': {"parenright"},
		'<': {"less"}, '>': {"greater"}, '?': {"question"}, '!': {"exclam"}, '@': {"at"}, '#': {"numbersign", "hash"},
		'$': {"dollar"}, '%': {"percent"}, '^': {"asciicircum", "caret"}, '&': {"ampersand"}, '*': {"asterisk"},
		'_': {"underscore"}, '|': {"bar", "pipe"},
	}
	const f1, keypad0 = 0xffbe, 0xffb0
	for i := range 24 {
		names[desktop.Key(f1+i)] = []string{"f" + strconv.Itoa(i+1)}
	}
	for i := range 10 {
		names[desktop.Key(keypad0+i)] = []string{"kp" + strconv.Itoa(i), "numpad" + strconv.Itoa(i)}
	}
	return names
}()

var byName = func() map[string]desktop.Key {
	keys := map[string]desktop.Key{}
	for key, names := range named {
		for _, name := range names {
			keys[name] = key
		}
	}
	return keys
}()

var allNames = slices.Sorted(maps.Keys(byName))
