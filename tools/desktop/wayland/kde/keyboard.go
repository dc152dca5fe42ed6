//go:build linux

package kde

import (
	"errors"
	"sync"
	"sync/atomic"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
	"reins/tools/desktop/wayland/xkb"
)

type keyboard struct {
	*wayland.Keyboard
	typing atomic.Bool

	mu             sync.Mutex
	source         string // of compiled
	compiled       *xkb.Compiled
	modifierByCode map[uint32]modifiers // of the codes that have been given out for modifiers
	held           map[uint32]modifiers
}

// read parses the keymap only if it has changed.
func (k *keyboard) read() (compiled *xkb.Compiled, capsLock bool, err error) {
	source, capsLock, err := k.Now()
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil && (source != k.source || k.compiled == nil) {
		k.source = source
		k.compiled, err = xkb.Read(source)
	}
	return k.compiled, capsLock, err
}

func (k *keyboard) setModifier(code uint32, key desktop.Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.modifierByCode == nil {
		k.modifierByCode, k.held = map[uint32]modifiers{}, map[uint32]modifiers{}
	}
	k.modifierByCode[code] = modifierOf[key.Modifier()]
}

func (k *keyboard) trackKey(code uint32, down bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.held, code)
	if down && k.modifierByCode[code] != 0 {
		k.held[code] = k.modifierByCode[code]
	}
}

// modifiers are those that reins holds.
func (k *keyboard) modifiers() (all modifiers) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, one := range k.held {
		all |= one
	}
	return all
}

// keymap types with the person's layout for as long as that has the characters, and then with reins's own.
type keymap struct {
	xkb.Layout
	display      *Display
	group        uint32 // the layout that the person has switched to
	personLayout *xkb.Compiled
	ownLayout    *xkb.Compiled // nil until it is in place
}

// Keymap checks that the stop chord would be heard, and reads the person's layout.
func (d *Display) Keymap() (_ desktop.Keymap, err error) {
	if err := d.probe(); err != nil {
		return nil, err
	}
	k := &keymap{display: d, group: d.group()}
	k.personLayout, k.CapsLock, err = d.keyboard.read()
	k.Apply = func(layout *xkb.Layout) (err error) {
		k.ownLayout, err = d.putLayout(layout, k.personLayout, k.group)
		return err
	}
	return k, err
}

// Stroke finds a key that types no character, such as Enter or Ctrl, where the person's layout has it.
func (k *keymap) Stroke(key desktop.Key) (stroke desktop.Stroke, has bool) {
	_, named := xkb.Named[key]
	switch {
	case k.ownLayout == nil:
		stroke, has = k.personLayout.Stroke(k.group, key)
		has = has && (!k.CapsLock || !key.IsCharacter())
	case named || key.Modifier() != 0:
		stroke, has = k.ownLayout.Stroke(0, key)
	default:
		stroke, has = k.Layout.Stroke(key)
	}
	k.display.tightenBefore(key)
	k.display.keyboard.setModifier(stroke.Code, key)
	k.display.keyboard.setModifier(stroke.Shift, desktop.Shift)
	return stroke, has
}

// Shield has Focused look for the person's modifiers.
func (k *keymap) Shield(desktop.WindowID) error {
	k.display.keyboard.typing.Store(true)
	return nil
}

// RestoreKeyboard gives the person their layout back.
func (d *Display) RestoreKeyboard([]byte) error {
	d.keyboard.typing.Store(false)
	if !d.layoutIsOurs() {
		return nil
	}
	// The probe is a modifier until the layout goes, so the window is then told of the locks.
	return errors.Join(d.loosen(), d.remote.Key(probeCode, true), d.Sync(), d.dropLayout(d.bus), d.ping(), d.remote.Key(probeCode, false))
}
