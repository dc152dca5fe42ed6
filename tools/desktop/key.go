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
