//go:build linux

package x11

import (
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// lookAhead bounds how far Bind reads on for keys that fill its spare codes.
const lookAhead = 4096

// keymap is a desktop.Keymap. It types with the layout's own first two levels,
// and puts all else on key codes that the layout leaves empty.
type keymap struct {
	display *Display
	xkb     *xkbMap
	saved   savedKeyboard
	shift   uint32
	layout  map[desktop.Key]desktop.Stroke
	bound   map[desktop.Key]desktop.Stroke
}

type savedKeyboard struct {
	Spare []byte `json:"spare"`
	Locks Locks  `json:"locks"` // those that Neutralize turns off
	// Lent is a key of the layout that is remapped to a shortcut's letter for the moment, or nil.
	Lent *borrowedKey `json:"lent,omitempty"`
}

type borrowedKey struct {
	Code byte           `json:"code"`
	Is   [2]desktop.Key `json:"is"`
	Was  [2]desktop.Key `json:"was"`
}

// usRows are the letters of a US keyboard, by the code at which each row begins.
var usRows = map[int]string{24: "qwertyuiop", 38: "asdfghjkl", 52: "zxcvbnm"}

// Keymap reads the layout.
func (d *Display) Keymap() (desktop.Keymap, error) {
	xkb, err := d.readMap()
	if err != nil {
		return nil, err
	}
	locks, err := d.Locks()
	if err != nil {
		return nil, err
	}
	numLock := locks.Modifiers & xproto.ModMask2
	k := &keymap{display: d, xkb: xkb, layout: map[desktop.Key]desktop.Stroke{}}
	k.saved.Locks = Locks{Modifiers: locks.Modifiers &^ numLock, Group: locks.Group}
	// Code 8 is left out, as toolkits take it for "no key".
	for code := max(int(xkb.first), 9); code <= int(xkb.last); code++ {
		if len(xkb.keys[code].symbols) == 0 {
			k.saved.Spare = append(k.saved.Spare, byte(code))
		} else if k.shift == 0 && xkb.symbol(code, numLock).Modifier() == desktop.Shift {
			k.shift = uint32(code)
		}
	}
	if k.shift == 0 {
		return nil, errors.New("the keyboard layout has no Shift key")
	}
	// From the top down, so that the main block wins over the keypad and media keys.
	for code := int(xkb.last); code >= int(xkb.first); code-- {
		if shifted := xkb.symbol(code, numLock|xproto.ModMaskShift); shifted.Modifier() == 0 {
			k.layout[shifted] = desktop.Stroke{Code: uint32(code), Shift: k.shift}
		}
		k.layout[xkb.symbol(code, numLock)] = desktop.Stroke{Code: uint32(code)}
	}
	return k, nil
}

func (k *keymap) Saved() []byte {
	saved, _ := json.Marshal(k.saved) // plain data cannot fail
	return saved
}

func (k *keymap) Neutralize() error {
	if k.saved.Locks == (Locks{}) {
		return nil
	}
	return k.display.SetLocks(k.saved.Locks.Modifiers, Locks{})
}

func (k *keymap) Stroke(key desktop.Key) (desktop.Stroke, bool) {
	if stroke, ok := k.layout[key]; ok {
		return stroke, true
	}
	stroke, ok := k.bound[key]
	return stroke, ok
}

// ForShortcut picks the letter's place on a US keyboard: Chromium takes no shortcut from a spare code.
func (k *keymap) ForShortcut(key desktop.Key) {
	if _, has := k.Stroke(key); has {
		return
	}
	for first, letters := range usRows {
		if at := strings.IndexRune(letters, rune(key)); at >= 0 && k.xkb.keys[first+at].width >= 2 {
			k.saved.Lent = &borrowedKey{Code: byte(first + at), Is: [2]desktop.Key{key, key - 'a' + 'A'}, Was: [2]desktop.Key(k.xkb.keys[first+at].symbols)}
		}
	}
}

func (k *keymap) Bind(coming iter.Seq[desktop.Key]) error {
	if lent := k.saved.Lent; lent != nil {
		copy(k.xkb.keys[lent.Code].symbols, lent.Is[:])
		k.bound = map[desktop.Key]desktop.Stroke{lent.Is[0]: {Code: uint32(lent.Code)}}
		return k.display.writeKeys(k.xkb, int(lent.Code), int(lent.Code))
	}
	spare := k.saved.Spare
	if len(spare) == 0 {
		return errors.New("the keyboard layout lacks this character, and has no spare key code to put it on")
	}
	k.bound = map[desktop.Key]desktop.Stroke{}
	read := 0
	for key := range coming {
		read++
		if read > lookAhead || len(k.bound) == 2*len(spare) {
			break
		}
		if _, ok := k.Stroke(key); ok {
			continue
		}
		// Every spare code's first level is used before any needs Shift.
		code := spare[len(k.bound)%len(spare)]
		if len(k.bound) < len(spare) {
			k.xkb.keys[code] = xkbKey{types: [4]byte{xkbTwoLevel}, groupInfo: 1, width: 2, symbols: []desktop.Key{key, key}}
			k.bound[key] = desktop.Stroke{Code: uint32(code)}
		} else {
			k.xkb.keys[code].symbols[1] = key
			k.bound[key] = desktop.Stroke{Code: uint32(code), Shift: k.shift}
		}
	}
	if err := k.display.writeKeys(k.xkb, int(spare[0]), int(spare[min(len(k.bound), len(spare))-1])); err != nil {
		return err
	}
	// Applications get the keymap of the device that was used last. The release of a key that is up reaches
	// none of them, but makes that device ours, so that they hear of the change before the first press.
	return k.display.Key(uint32(spare[0]), false)
}

// RestoreKeyboard empties the spare key codes, and puts the locks back.
func (d *Display) RestoreKeyboard(note []byte) error {
	d.unshield()
	var saved savedKeyboard
	if err := json.Unmarshal(note, &saved); err != nil {
		return err
	}
	if saved.Locks != (Locks{}) {
		if err := d.SetLocks(saved.Locks.Modifiers, saved.Locks); err != nil {
			return err
		}
	}
	xkb, err := d.readMap()
	if err != nil {
		return err
	}
	if lent := saved.Lent; lent != nil && xkb.symbol(int(lent.Code), 0) == lent.Is[0] {
		copy(xkb.keys[lent.Code].symbols, lent.Was[:])
		return d.writeKeys(xkb, int(lent.Code), int(lent.Code))
	}
	// A key of another shape is not ours: the layout has been changed since.
	used := slices.DeleteFunc(saved.Spare, func(code byte) bool {
		return len(xkb.keys[code].symbols) != 2 || xkb.keys[code].types[0] != xkbTwoLevel
	})
	if len(used) == 0 {
		return nil
	}
	for _, code := range used {
		xkb.keys[code] = xkbKey{}
	}
	return d.writeKeys(xkb, int(used[0]), int(used[len(used)-1]))
}
