//go:build windows

package win32

import (
	"errors"
	"iter"
	"sync/atomic"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

// A key's code is a virtual key, perhaps an extended one, or else a character.
const (
	extendedKey = 1 << 16
	character   = 1 << 24
)

var virtualKeys = func() map[desktop.Key]uint32 {
	const e = extendedKey
	keys := map[desktop.Key]uint32{
		desktop.Shift: 0xa0, desktop.ShiftRight: 0xa1, desktop.Ctrl: 0xa2, desktop.CtrlRight: e | 0xa3, desktop.Alt: 0xa4, desktop.AltRight: e | 0xa5,
		desktop.Super: e | 0x5b, desktop.SuperRight: e | 0x5c, desktop.CapsLock: 0x14, desktop.NumLock: e | 0x90, desktop.ScrollLock: 0x91,
		desktop.Return: 0x0d, desktop.Tab: 0x09, desktop.Backspace: 0x08, desktop.Escape: 0x1b, desktop.Delete: e | 0x2e, desktop.Insert: e | 0x2d,
		desktop.Home: e | 0x24, desktop.End: e | 0x23, desktop.PageUp: e | 0x21, desktop.PageDown: e | 0x22,
		desktop.ArrowLeft: e | 0x25, desktop.ArrowUp: e | 0x26, desktop.ArrowRight: e | 0x27, desktop.ArrowDown: e | 0x28,
		desktop.Print: e | 0x2c, desktop.Pause: 0x13, desktop.Menu: e | 0x5d,
		desktop.KeypadMultiply: 0x6a, desktop.KeypadAdd: 0x6b, desktop.KeypadSubtract: 0x6d, desktop.KeypadDecimal: 0x6e, desktop.KeypadDivide: e | 0x6f,
		desktop.Mute: e | 0xad, desktop.VolumeDown: e | 0xae, desktop.VolumeUp: e | 0xaf, desktop.PlayPause: e | 0xb3, desktop.Back: e | 0xa6, desktop.Forward: e | 0xa7,
	}
	for i := range uint32(26) {
		keys['a'+desktop.Key(i)] = 'A' + i // on every layout, Cyrillic too
		if i < 24 {
			keys[desktop.F1+desktop.Key(i)] = 0x70 + i
		}
		if i < 10 {
			keys['0'+desktop.Key(i)], keys[desktop.Keypad0+desktop.Key(i)] = '0'+i, 0x60+i
		}
	}
	return keys
}()

// keysByCode is the reverse, for the hook.
var keysByCode = func() (keysByCode [256]desktop.Key) {
	for key, code := range virtualKeys {
		keysByCode[byte(code)] = key
	}
	return keysByCode
}()

var keyAliases = map[desktop.Key]uint32{desktop.AltGr: virtualKeys[desktop.AltRight], desktop.KeypadEnter: extendedKey | virtualKeys[desktop.Return]}

// keymap sends text as characters, which no layout and no lock can change. So there is nothing to put back.
type keymap struct {
	display *Display
	forText bool
}

// shield is the state by which the keyboard hook drops reins's text while the person holds a shortcut's modifier.
type shield struct{ up, caught atomic.Bool }

// Keymap returns a keymap for one action.
func (d *Display) Keymap() (desktop.Keymap, error) { return &keymap{display: d}, nil }

// RestoreKeyboard lowers the shield.
func (d *Display) RestoreKeyboard([]byte) error {
	d.shield.up.Store(false)
	return nil
}

func (*keymap) Saved() []byte { return []byte("{}") }

func (*keymap) Neutralize() error { return nil }

func (*keymap) ForShortcut(desktop.Key) {}

func (k *keymap) Stroke(key desktop.Key) (desktop.Stroke, bool) {
	if !key.IsCharacter() || !k.forText && virtualKeys[key] != 0 {
		code := virtualKeys[key] | keyAliases[key]
		return desktop.Stroke{Code: code}, code != 0
	}
	if !k.forText && key.Rune() <= 0xffff {
		thread, _ := windows.GetWindowThreadProcessId(windows.GetForegroundWindow(), nil) // 0 is reins's own
		const shifted = 0x100
		switch scanned := uint16(user("VkKeyScanExW", uintptr(key.Rune()), uintptr(windows.GetKeyboardLayout(thread)))); scanned &^ 0xff {
		case 0:
			return desktop.Stroke{Code: uint32(scanned)}, true
		case shifted:
			return desktop.Stroke{Code: uint32(scanned &^ shifted), Shift: virtualKeys[desktop.Shift]}, true
		}
	}
	return desktop.Stroke{Code: character | uint32(key.Rune())}, true
}

func (*keymap) Bind(iter.Seq[desktop.Key]) error { return errors.New("this system has no such key") }

func (k *keymap) Shield(desktop.WindowID) error {
	k.forText = true
	k.display.shield.caught.Store(false)
	k.display.shield.up.Store(true)
	return nil
}

func (k *keymap) Shielded(uint32) (bool, error) { return k.display.shield.caught.Swap(false), nil }
