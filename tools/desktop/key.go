package desktop

// Key is the meaning of a key, apart from any layout. Its values are X
// keysyms, which cover all of Unicode and every function key.
type Key uint32

// The keys that code refers to by name.
const (
	Tab        Key = 0xff09
	Return     Key = 0xff0d
	NumLock    Key = 0xff7f
	AltGr      Key = 0xfe03
	Shift      Key = 0xffe1
	ShiftRight Key = 0xffe2
	Ctrl       Key = 0xffe3
	CtrlRight  Key = 0xffe4
	CapsLock   Key = 0xffe5
	Meta       Key = 0xffe7
	MetaRight  Key = 0xffe8
	Alt        Key = 0xffe9
	AltRight   Key = 0xffea
	Super      Key = 0xffeb
	SuperRight Key = 0xffec

	Backspace      Key = 0xff08
	Escape         Key = 0xff1b
	Delete         Key = 0xffff
	Insert         Key = 0xff63
	Home           Key = 0xff50
	End            Key = 0xff57
	PageUp         Key = 0xff55
	PageDown       Key = 0xff56
	ArrowLeft      Key = 0xff51
	ArrowUp        Key = 0xff52
	ArrowRight     Key = 0xff53
	ArrowDown      Key = 0xff54
	Print          Key = 0xff61
	ScrollLock     Key = 0xff14
	Pause          Key = 0xff13
	Menu           Key = 0xff67
	KeypadEnter    Key = 0xff8d
	KeypadAdd      Key = 0xffab
	KeypadSubtract Key = 0xffad
	KeypadMultiply Key = 0xffaa
	KeypadDivide   Key = 0xffaf
	KeypadDecimal  Key = 0xffae
	VolumeDown     Key = 0x1008ff11
	Mute           Key = 0x1008ff12
	VolumeUp       Key = 0x1008ff13
	PlayPause      Key = 0x1008ff14
	Back           Key = 0x1008ff26
	Forward        Key = 0x1008ff27

	// F1 and Keypad0 each begin a run of consecutive values.
	F1      Key = 0xffbe
	Keypad0 Key = 0xffb0
)

// KeyFor returns the key that types r.
func KeyFor(r rune) Key {
	const unicodeBase = 0x01000000
	switch {
	case r == '\n':
		return Return
	case r == '\t':
		return Tab
	case r <= 0xff:
		return Key(r)
	default:
		return Key(unicodeBase + r)
	}
}

// IsCharacter reports whether the key types something.
func (k Key) IsCharacter() bool { return k < 0xfd00 || k>>24 == 1 }

// Rune is the reverse of KeyFor, for a character.
func (k Key) Rune() rune { return rune(k & 0xffffff) }

// Modifier returns Shift, Ctrl, Alt or Super for a modifier on either side of
// the keyboard, and 0 for any other key.
func (k Key) Modifier() Key {
	switch k {
	case Shift, ShiftRight:
		return Shift
	case Ctrl, CtrlRight:
		return Ctrl
	case Alt, AltRight, AltGr, Meta, MetaRight:
		return Alt
	case Super, SuperRight:
		return Super
	default:
		return 0
	}
}
