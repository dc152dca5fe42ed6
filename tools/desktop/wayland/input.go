//go:build linux

package wayland

import (
	"image"
	"sync"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland/xkb"
)

// Devices are a pointer and a keyboard of reins's own, by wlroots's protocols.
// The keyboard has its own layout and locks, so the person's are never touched.
type Devices struct {
	conn              *Conn
	pointer, keyboard object
	began             time.Time

	mu        sync.Mutex
	at        *image.Point // nil until the first move: no protocol tells where the pointer is
	modifiers uint32
}

// NewDevices fails on a compositor that has no virtual input.
func (c *Conn) NewDevices() (*Devices, error) {
	ids, err := c.bind("zwlr_virtual_pointer_manager_v1", "zwp_virtual_keyboard_manager_v1", "wl_seat")
	if err != nil {
		return nil, err
	}
	d := &Devices{conn: c, began: time.Now(), pointer: c.create(ids[0], 0, nil, number(ids[2]), newID), keyboard: c.create(ids[1], 0, nil, number(ids[2]), newID)}
	return d, d.setKeymap(new(xkb.Layout))
}

func (d *Devices) now() argument { return number(int(time.Since(d.began).Milliseconds())) }

const pointerFrame = 4

// Move puts the pointer in the middle of a pixel.
func (d *Devices) Move(to image.Point) error {
	const moveTo = 1
	d.mu.Lock()
	d.at = &to
	d.mu.Unlock()
	size := d.conn.Bounds().Size().Mul(2)
	d.conn.send(d.pointer, moveTo, d.now(), number(2*to.X+1), number(2*to.Y+1), number(size.X), number(size.Y))
	d.conn.send(d.pointer, pointerFrame)
	return d.conn.alive()
}

// Pointer returns where reins last put the pointer, and before that the middle of the screen.
func (d *Devices) Pointer() (image.Point, error) {
	err := d.conn.Sync()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.at == nil {
		return d.conn.Bounds().Size().Div(2), err
	}
	return *d.at, err
}

// Button presses or releases a button. A notch of the wheel has no release.
func (d *Devices) Button(button desktop.Button, down bool) error {
	const press, turn, perNotch = 2, 7, 15 << 8
	d.mu.Lock()
	at := d.at
	d.mu.Unlock()
	if down && at != nil {
		_ = d.Move(*at) // the person may have moved it, unseen; a fault shows below
	}
	if code, axis, notches := xkb.Button(button); code != 0 {
		d.conn.send(d.pointer, press, d.now(), number(code), boolean(down))
	} else if down {
		d.conn.send(d.pointer, turn, d.now(), number(axis), number(notches*perNotch), number(notches))
	}
	d.conn.send(d.pointer, pointerFrame)
	return d.conn.alive()
}

func boolean(is bool) argument {
	if is {
		return number(1)
	}
	return number(0)
}

// Released is true at once: a compositor keeps the events' order.
func (d *Devices) Released(desktop.Button) (bool, error) { return true, d.conn.alive() }

// Key presses or releases a key. The compositor does not work the modifiers out for a virtual keyboard.
func (d *Devices) Key(code uint32, down bool) error {
	const press, setModifiers = 1, 2
	d.conn.send(d.keyboard, press, d.now(), number(code), boolean(down))
	if mask := xkb.Mask(code); mask != 0 {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.modifiers &^= mask
		if down {
			d.modifiers |= mask
		}
		d.conn.send(d.keyboard, setModifiers, number(d.modifiers), number(0), number(0), number(0))
	}
	return d.conn.alive()
}

func (d *Devices) setKeymap(layout *xkb.Layout) error {
	const textFormat = 1
	source := layout.Keymap() + "\x00"
	file, err := memoryFile([]byte(source))
	if err != nil {
		return err
	}
	defer file.Close()
	d.conn.send(d.keyboard, 0, number(textFormat), argument{file: file}, number(len(source)))
	return d.conn.Sync()
}

// Keymap returns the virtual keyboard's layout.
func (d *Devices) Keymap() (desktop.Keymap, error) { return &xkb.Layout{Apply: d.setKeymap}, nil }

// RestoreKeyboard has nothing to undo: only reins types on this keyboard.
func (*Devices) RestoreKeyboard([]byte) error { return nil }
