//go:build linux

package gnome

import (
	"context"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/portal"
	"reins/tools/desktop/wayland/xkb"
)

// keymap types with reins's own layout in the place of the person's, as GNOME
// drops a keysym that the layout lacks and says nothing.
type keymap struct {
	*xkb.Layout
	display *Display
	applied bool
}

// Keymap returns reins's own layout, which is applied when the first character needs it.
func (d *Display) Keymap() (desktop.Keymap, error) {
	const capsLock = 2
	now, err := d.state()
	k := &keymap{display: d, Layout: &xkb.Layout{CapsLock: now.Modifiers&capsLock != 0}}
	k.Apply = func(layout *xkb.Layout) error {
		k.applied = true
		return d.switchLayout("setLayout", layout.Symbols())
	}
	return k, err
}

// Stroke gives named keys by their symbols, wherever the person has put them.
func (k *keymap) Stroke(key desktop.Key) (desktop.Stroke, bool) {
	if _, named := xkb.Named[key]; named {
		return desktop.Stroke{Code: portal.BySymbol | uint32(key)}, true
	}
	stroke, has := k.Layout.Stroke(key)
	return stroke, has && k.applied
}

// Neutralize has keys go past the input method, which would delay or change them.
func (k *keymap) Neutralize() error { return k.display.call("sendKeysStraight") }

// RestoreKeyboard gives the person their layout and their input method back.
func (d *Display) RestoreKeyboard([]byte) error { return d.switchLayout("restoreKeyboard") }

// switchLayout calls a function of the extension that changes the layout. Any input of the person's meanwhile
// is reported as a key press. That pauses the run, as the shell may then miss their stop chord.
func (d *Display) switchLayout(function string, args ...any) error {
	if err := d.Sync(); err != nil {
		return err
	}
	touched, err := ask[bool](context.Background(), d, function, args...)
	d.person.update(func() {
		if touched && d.person.seen != nil {
			d.person.seen(desktop.Activity{Kind: desktop.KeyDown, Code: 1})
			d.person.seen(desktop.Activity{Kind: desktop.KeyUp, Code: 1})
		}
	})
	return err
}
