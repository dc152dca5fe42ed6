//go:build windows

package win32

import (
	"errors"
	"fmt"
	"image"
	"structs"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

// ownMark comes back to the hooks with each event that reins has sent.
const ownMark = 0x7265696e

type mouseInput struct {
	_                 structs.HostLayout
	kind, _           uint32
	dx, dy            int32
	data, flags, time uint32
	extra             uintptr
}

type keyInput struct {
	_           structs.HostLayout
	kind, _     uint32
	key, scan   uint16
	flags, time uint32
	extra       uintptr
	_           uint64 // up to the size of the union
}

func send[T mouseInput | keyInput](inputs ...T) error {
	sent, _, err := proc(user32, "SendInput").Call(uintptr(len(inputs)), uintptr(unsafe.Pointer(&inputs[0])), unsafe.Sizeof(inputs[0]))
	if int(sent) != len(inputs) {
		return fmt.Errorf("the input was refused, as when the screen is locked or asks for an administrator: %w", err)
	}
	return nil
}

// Move puts the pointer at a point. SendInput would round it to a 65,535th of the screen.
func (d *Display) Move(to image.Point) error {
	to = to.Add(origin())
	d.pointer.Store(&to)
	if user("SetCursorPos", uintptr(to.X), uintptr(to.Y)) == 0 {
		return errors.New("the pointer cannot be moved, as when the screen is locked or an administrator's window is in front")
	}
	return nil
}

// Pointer returns where the pointer is.
func (*Display) Pointer() (image.Point, error) {
	var p struct{ x, y int32 }
	if user("GetCursorPos", uintptr(unsafe.Pointer(&p))) == 0 {
		return image.Point{}, errors.New("the pointer cannot be read, as when the screen is locked")
	}
	return image.Pt(int(p.x), int(p.y)).Sub(origin()), nil
}

// Button presses or releases a button. A notch of the wheel has no release.
func (d *Display) Button(button desktop.Button, down bool) error {
	const left, right, middle, wheel, sideways, notch, swapped = 0x2, 0x8, 0x20, 0x800, 0x1000, 120, 23
	if down {
		point, err := d.Pointer()
		window, _ := d.At(point)
		err = errors.Join(err, checkIntegrity(windows.HWND(window)))
		if err != nil {
			return err
		}
	}
	input := mouseInput{extra: ownMark}
	switch turn := int32(notch); button {
	case desktop.Left, desktop.Right:
		input.flags = right
		if (button == desktop.Left) == (metric(swapped) == 0) {
			input.flags = left
		}
	case desktop.Middle:
		input.flags = middle
	default:
		if !down {
			return nil
		}
		if button == desktop.WheelDown || button == desktop.WheelLeft {
			turn = -turn
		}
		input.data, input.flags = uint32(turn), wheel
		if button >= desktop.WheelLeft {
			input.flags = sideways
		}
	}
	if !down {
		input.flags <<= 1
	}
	return send(input)
}

// Released is true at once: Windows keeps each event's own point.
func (*Display) Released(desktop.Button) (bool, error) { return true, nil }

// Sync has nothing to wait for: SendInput returns once the events are queued.
func (*Display) Sync() error { return nil }

// Key presses or releases a virtual key, or a character.
func (d *Display) Key(code uint32, down bool) error {
	const keyboard, extended, up, unicode = 1, 0x1, 0x2, 0x4
	input := keyInput{kind: keyboard, flags: up, extra: ownRelease}
	if down {
		if err := checkIntegrity(windows.GetForegroundWindow()); err != nil {
			return err
		}
		input.flags, input.extra = 0, ownMark
	}
	d.unread.Add(2)
	if code&character == 0 {
		input.key, input.scan = uint16(code), uint16(user("MapVirtualKeyW", uintptr(uint16(code)), 0))
		if code&extendedKey != 0 {
			input.flags |= extended
		}
		return send(input)
	}
	var units []keyInput
	for _, unit := range utf16.Encode([]rune{rune(code &^ character)}) {
		input.scan, input.flags = unit, input.flags|unicode
		units = append(units, input)
	}
	return send(units...)
}
