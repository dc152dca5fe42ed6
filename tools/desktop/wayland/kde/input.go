//go:build linux

package kde

import (
	"context"
	"fmt"
	"image"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/portal"
	"reins/tools/desktop/wayland/xkb"
)

// portalName is KDE's part of the portal, which hands the input to KWin.
const portalName = "org.freedesktop.impl.portal.desktop.kde"

// Admit starts the portal's session.
func (d *Display) Admit(ctx context.Context) error {
	if d.remote.Admitted() {
		return nil
	}
	if err := d.remote.Admit(ctx); err != nil {
		return err
	}
	return d.remote.Key(probeCode, false) // a crash may have left it down
}

// Sync follows the input along its way, as the portal confirms nothing. KDE's part
// writes to KWin between two turns of its event loop, so it is asked twice.
func (d *Display) Sync() error {
	for i := 0; i < 2 && d.remote.Admitted(); i++ {
		err := d.bus.Object(portalName, portal.Path).Call("org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, "org.freedesktop.impl.portal.RemoteDesktop", "AvailableDeviceTypes").Err
		if err != nil {
			return fmt.Errorf("KDE's portal: %w", err)
		}
	}
	return d.Conn.Sync()
}

// Key notes the modifiers that are reins's own.
func (d *Display) Key(code uint32, down bool) error {
	d.keyboard.trackKey(code, down)
	return d.remote.Key(code, down)
}

// Button turns the wheel by a distance, as KDE's portal takes a notch for a tenth of one. It also turns that distance round.
func (d *Display) Button(button desktop.Button, down bool) error {
	const perNotch = 10.0
	code, axis, notches := xkb.Button(button)
	switch {
	case code != 0 || !down:
		return d.remote.Button(button, down)
	case axis == 0:
		return d.remote.Notify("PointerAxis", 0.0, -perNotch*float64(notches))
	}
	return d.remote.Notify("PointerAxis", perNotch*float64(notches), 0.0)
}

// Released is the portal's.
func (d *Display) Released(button desktop.Button) (bool, error) { return d.remote.Released(button) }

// Move is the portal's.
func (d *Display) Move(to image.Point) error { return d.remote.Move(to) }

// Pointer returns where the pointer is.
func (d *Display) Pointer() (image.Point, error) { return d.remote.Pointer() }

// ShowRing first makes sure that the chord could stop the click.
func (d *Display) ShowRing(center image.Point) error {
	if err := d.probe(); err != nil {
		return err
	}
	return d.Ring.ShowRing(center)
}
