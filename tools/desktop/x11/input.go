//go:build linux

package x11

import (
	"image"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"reins/tools/desktop"
)

func (d *Display) sendInput(kind desktop.ActivityKind, eventType, detail byte, at image.Point) error {
	d.sent.add(kind, uint32(detail))
	xtest.FakeInput(d.conn.Conn, eventType, detail, 0, d.root, int16(at.X), int16(at.Y), 0)
	return d.conn.alive()
}

// Move puts the pointer at a point.
func (d *Display) Move(to image.Point) error {
	return d.sendInput(desktop.Motion, xproto.MotionNotify, 0, to)
}

// Button presses or releases a button.
func (d *Display) Button(button desktop.Button, down bool) error {
	if down {
		return d.sendInput(desktop.ButtonDown, xproto.ButtonPress, button, image.Point{})
	}
	return d.sendInput(desktop.ButtonUp, xproto.ButtonRelease, button, image.Point{})
}

// Key presses or releases a key.
func (d *Display) Key(code uint32, down bool) error {
	if down {
		return d.sendInput(desktop.KeyDown, xproto.KeyPress, byte(code), image.Point{})
	}
	// While a grab of ours is active, the application would never see the release.
	if d.grabbed.Swap(false) || d.reserved.Load() {
		xproto.UngrabKeyboard(d.conn.Conn, xproto.TimeCurrentTime)
	}
	return d.sendInput(desktop.KeyUp, xproto.KeyRelease, byte(code), image.Point{})
}

// Pointer returns where the pointer is.
func (d *Display) Pointer() (image.Point, error) {
	reply, err := xproto.QueryPointer(d.conn.Conn, d.root).Reply()
	if err != nil {
		return image.Point{}, d.conn.explain(err)
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), nil
}

// Released reads the button's state. While a window manager's grab freezes the
// pointer, its events wait in a queue and take the place of the latest motion.
func (d *Display) Released(button desktop.Button) (bool, error) {
	reply, err := xproto.QueryPointer(d.conn.Conn, d.root).Reply()
	if err != nil {
		return false, d.conn.explain(err)
	}
	return button > desktop.WheelDown || reply.Mask&(xproto.KeyButMaskButton1<<(button-1)) == 0, nil
}

// Sync returns once the server has handled all that was sent.
func (d *Display) Sync() error {
	_, err := xproto.GetInputFocus(d.conn.Conn).Reply()
	return d.conn.explain(err)
}
