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

		desktop.Backspace: {"backspace"}, desktop.Escape: {"esc", "escape"}, desktop.Delete: {"delete", "del"}, desktop.Insert: {"insert", "ins"},
		desktop.Home: {"home"}, desktop.End: {"end"}, desktop.PageUp: {"pageup", "pgup", "prior"}, desktop.PageDown: {"pagedown", "pgdn", "pgdown", "next"},
		desktop.ArrowLeft: {"left", "arrowleft", "leftarrow"}, desktop.ArrowUp: {"up", "arrowup", "uparrow"},
		desktop.ArrowRight: {"right", "arrowright", "rightarrow"}, desktop.ArrowDown: {"down", "arrowdown", "downarrow"},
		desktop.Print: {"print", "printscreen", "prtsc"}, desktop.ScrollLock: {"scrolllock"}, desktop.Pause: {"pause", "break"}, desktop.Menu: {"menu", "contextmenu", "apps"},

		desktop.KeypadEnter: {"kpenter", "numpadenter"}, desktop.KeypadAdd: {"kpadd", "numpadadd"}, desktop.KeypadSubtract: {"kpsubtract", "numpadsubtract"},
		desktop.KeypadMultiply: {"kpmultiply", "numpadmultiply"}, desktop.KeypadDivide: {"kpdivide", "numpaddivide"}, desktop.KeypadDecimal: {"kpdecimal", "numpaddecimal"},

		desktop.VolumeDown: {"volumedown", "xf86audiolowervolume"}, desktop.Mute: {"mute", "volumemute", "xf86audiomute"},
		desktop.VolumeUp: {"volumeup", "xf86audioraisevolume"}, desktop.PlayPause: {"playpause", "xf86audioplay"},
		desktop.Back: {"back", "browserback", "xf86back"}, desktop.Forward: {"forward", "browserforward", "xf86forward"},

		' ': {"space", "spacebar"}, '+': {"plus"}, '-': {"minus", "hyphen", "dash"}, '=': {"equal", "equals"},
		',': {"comma"}, '.': {"period", "dot"}, '/': {"slash"}, '\\': {"backslash"}, ';': {"semicolon"}, ':': {"colon"},
		'\'': {"apostrophe", "quote"}, '"': {"quotedbl"}, '`': {"grave", "backquote", "backtick"}, '~': {"asciitilde", "tilde"},
		'[': {"bracketleft"}, ']': {"bracketright"}, '{': {"braceleft"}, '}': {"braceright"}, '(': {"parenleft"}, ')': {"parenright"},
		'<': {"less"}, '>': {"greater"}, '?': {"question"}, '!': {"exclam"}, '@': {"at"}, '#': {"numbersign", "hash"},
		'$': {"dollar"}, '%': {"percent"}, '^': {"asciicircum", "caret"}, '&': {"ampersand"}, '*': {"asterisk"},
		'_': {"underscore"}, '|': {"bar", "pipe"},
	}
	for i := range 24 {
		names[desktop.F1+desktop.Key(i)] = []string{"f" + strconv.Itoa(i+1)}
	}
	for i := range 10 {
		names[desktop.Keypad0+desktop.Key(i)] = []string{"kp" + strconv.Itoa(i), "numpad" + strconv.Itoa(i)}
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
