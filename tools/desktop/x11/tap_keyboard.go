//go:build linux

package x11

import (
	"slices"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// tapKeyboard works out what each key meant at the moment when it was pressed.
type tapKeyboard struct {
	// layout is read afresh for each batch of events, as it changes with the keyboard that was last used.
	layout *xkbMap
	// remapped has the plain and the shifted symbol of codes that a program has set. xdotool and VNC servers
	// set a spare code for a single press, so the layout has lost that symbol by the time that it is read.
	remapped map[byte][2]desktop.Key
	// lent is the same for reins's own keyboard, whose layout may not be the person's.
	lent      map[byte][2]desktop.Key
	modifiers map[byte]desktop.Key // those that are down
	// alone is the code of a modifier since whose press nothing else was pressed, or 0.
	alone byte
}

func newTapKeyboard() tapKeyboard {
	return tapKeyboard{remapped: map[byte][2]desktop.Key{}, lent: map[byte][2]desktop.Key{}, modifiers: map[byte]desktop.Key{}}
}

func (k *tapKeyboard) changedByCore(request []byte) {
	count, first, width := int(request[1]), request[4], int(request[5])
	if width == 0 || len(request) < 8+4*count*width {
		return
	}
	for i := range count {
		symbols := make([]desktop.Key, width)
		for level := range symbols {
			symbols[level] = desktop.Key(le.Uint32(request[8+4*(i*width+level):]))
		}
		// The core protocol takes a letter that stands alone for both of its cases.
		if key := usualKey(symbols[0]); key.IsCharacter() && (width == 1 || symbols[1] == 0) {
			symbols = append([]desktop.Key{desktop.KeyFor(unicode.ToLower(key.Rune())), desktop.KeyFor(unicode.ToUpper(key.Rune()))}, symbols[min(2, width):]...)
		}
		remap(k.remapped, first+byte(i), symbols)
	}
}

func (k *tapKeyboard) changedByXKB(request []byte) {
	const headSize = 36
	if len(request) < headSize || le.Uint16(request[6:]) != xkbKeySyms {
		return
	}
	for i, key := range parseKeys(request[headSize:], int(request[15])) {
		remap(k.lent, request[14]+byte(i), key.symbols)
	}
}

// remap notes a code that has at most two symbols, both characters. For any other the layout is right.
func remap(codes map[byte][2]desktop.Key, code byte, symbols []desktop.Key) {
	symbols = slices.DeleteFunc(symbols, func(key desktop.Key) bool { return key == 0 })
	if len(symbols) == 0 || len(symbols) > 2 || !symbols[0].IsCharacter() {
		delete(codes, code)
		return
	}
	codes[code] = [2]desktop.Key{symbols[0], symbols[len(symbols)-1]}
}

// held also counts the keys that it has seen go down, as an event that came during a grab has no state.
func (k *tapKeyboard) held(state uint16) desktop.Held {
	for _, modifier := range k.modifiers {
		state |= modifierMasks[modifier]
	}
	has := func(modifier desktop.Key) bool { return state&modifierMasks[modifier] != 0 }
	return desktop.Held{Ctrl: has(desktop.Ctrl), Alt: has(desktop.Alt), Shift: has(desktop.Shift), Super: has(desktop.Super)}
}

// press returns 0 for a key that only changes what others mean.
func (k *tapKeyboard) press(code byte, state uint16, own bool) (key, base desktop.Key) {
	k.alone = 0
	if k.layout == nil {
		return 0, 0
	}
	if k.held(state).Shift {
		state |= xproto.ModMaskShift
	}
	key, base = k.symbols(code, state, own)
	if key != desktop.AltGr && key.Modifier() != 0 {
		if len(k.modifiers) == 0 {
			k.alone = code
		}
		k.modifiers[code] = key.Modifier()
		return 0, 0
	}
	const firstShift, lastShift, modeSwitch, shiftLock = 0xfe01, 0xfe13, 0xff7e, 0xffe6
	if key >= firstShift && key <= lastShift || slices.Contains([]desktop.Key{modeSwitch, shiftLock, desktop.CapsLock, desktop.NumLock}, key) {
		return 0, 0
	}
	return key, base
}

// release returns Alt or Super if that was pressed alone, which opens a menu.
func (k *tapKeyboard) release(code byte) desktop.Key {
	modifier := k.modifiers[code]
	delete(k.modifiers, code)
	if code == k.alone && (modifier == desktop.Alt || modifier == desktop.Super) {
		k.alone = 0
		return modifier
	}
	return 0
}

func (k *tapKeyboard) symbols(code byte, state uint16, own bool) (key, base desktop.Key) {
	const groupShift = 13
	group, capsLock := int(state>>groupShift&3), state&xproto.ModMaskLock != 0
	remapped := k.remapped
	if own {
		remapped = k.lent
	}
	if symbols, found := remapped[code]; found {
		key, base = usualKey(symbols[state&xproto.ModMaskShift]), usualKey(symbols[0])
	} else {
		// With Ctrl and Alt, a function key would give the symbol that switches consoles.
		key = usualKey(k.layout.symbolIn(group, int(code), byte(state)&^(xproto.ModMaskControl|xproto.ModMask1)))
		base = k.latinSymbol(group, code)
		if known := k.layout.keys[code]; len(known.symbols) > 0 && k.layout.types[known.types[group%known.groups()]].mask&xproto.ModMaskLock != 0 {
			capsLock = false // the key's type has seen to it
		}
	}
	if capsLock && key.IsCharacter() {
		key = desktop.KeyFor(unicode.ToUpper(key.Rune()))
	}
	return key, base
}

// latinSymbol follows the toolkits, for which Ctrl with the key of S is Ctrl+S under a Russian layout too.
func (k *tapKeyboard) latinSymbol(group int, code byte) desktop.Key {
	own := usualKey(k.layout.symbolIn(group, int(code), 0))
	if own <= 0xff || !own.IsCharacter() {
		return own
	}
	for other := range k.layout.keys[code].groups() {
		if symbol := k.layout.symbolIn(other, int(code), 0); symbol > ' ' && symbol <= '~' {
			return symbol
		}
	}
	return own
}
