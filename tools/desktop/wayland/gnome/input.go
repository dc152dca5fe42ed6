//go:build linux

package gnome

import (
	"reins/tools/desktop"
	"reins/tools/desktop/wayland/portal"
	"reins/tools/desktop/wayland/xkb"
)

// Key notes the modifiers that are reins's own.
func (d *Display) Key(code uint32, down bool) error {
	mask := xkb.Mask(xkb.Named[desktop.Key(code&^portal.BySymbol)])
	d.person.update(func() {
		d.person.held &^= mask
		if down {
			d.person.held, d.person.own = d.person.held|mask, d.person.own|mask
		}
	})
	return d.Remote.Key(code, down)
}

// Sync also settles which modifiers are reins's own.
func (d *Display) Sync() error {
	err := d.Remote.Sync()
	d.person.update(func() { d.person.own = d.person.held })
	return err
}
