//go:build windows

package win32

import (
	"errors"
	"fmt"
	"image"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

// ring is a layered window that is transparent to the mouse. As reins's only
// window, it also hears of the session's lock and of sleep.
type ring struct{ window uintptr }

const (
	topmost    = ^uintptr(0)
	keepSize   = 0x1
	keepPlace  = 0x2
	noActivate = 0x10
	show       = 0x40
)

func (d *Display) openRing(seen func(desktop.Activity)) error {
	return d.runOnMessageThread(func() error {
		name := windows.StringToUTF16Ptr("reins-ring")
		class := struct {
			style                                 uint32
			handle                                uintptr
			_, _                                  int32
			instance, icon, cursor, brush, noMenu uintptr
			name                                  *uint16
		}{handle: windows.NewCallback(sessionHandler(seen)), name: name}
		user("RegisterClassW", uintptr(unsafe.Pointer(&class))) // it fails if it has been before
		const layered, transparent, onTop, tool, neverActive, popup = 0x80000, 0x20, 0x8, 0x80, 0x08000000, 0x80000000
		window, _, err := proc(user32, "CreateWindowExW").Call(layered|transparent|onTop|tool|neverActive, uintptr(unsafe.Pointer(name)), 0, popup, 0, 0, desktop.RingSize, desktop.RingSize, 0, 0, 0, 0)
		if window == 0 {
			return fmt.Errorf("create the ring: %w", err)
		}
		d.ring.window = window
		_, _, _ = proc(windows.NewLazySystemDLL("wtsapi32.dll"), "WTSRegisterSessionNotification").Call(window, 0) // without it, a lock refuses the input
		return paintRing(window)
	}, dispatch)
}

func sessionHandler(seen func(desktop.Activity)) func(window, message, what, detail uintptr) uintptr {
	const sessionChange, locked, unlocked, power, suspend = 0x2b1, 7, 8, 0x218, 4
	kinds := map[[2]uintptr]desktop.ActivityKind{{sessionChange, locked}: desktop.Locked, {sessionChange, unlocked}: desktop.Unlocked, {power, suspend}: desktop.Blanked}
	return func(window, message, what, detail uintptr) uintptr {
		if kind, told := kinds[[2]uintptr{message, what}]; told {
			seen(desktop.Activity{Kind: kind})
		}
		return user("DefWindowProcW", window, message, what, detail)
	}
}

func paintRing(window uintptr) error {
	gdi := windows.NewLazySystemDLL("gdi32.dll")
	pixels := desktop.RingFrame().Pix
	bitmap, _, _ := proc(gdi, "CreateBitmap").Call(desktop.RingSize, desktop.RingSize, 1, 32, uintptr(unsafe.Pointer(&pixels[0])))
	canvas, _, _ := proc(gdi, "CreateCompatibleDC").Call(0)
	_, _, _ = proc(gdi, "SelectObject").Call(canvas, bitmap)
	const byAlpha = 2
	size, corner, blend := [2]int32{desktop.RingSize, desktop.RingSize}, [2]int32{}, [4]byte{2: 0xff, 3: 1}
	painted, _, err := proc(user32, "UpdateLayeredWindow").Call(window, 0, 0, uintptr(unsafe.Pointer(&size)), canvas, uintptr(unsafe.Pointer(&corner)), 0, uintptr(unsafe.Pointer(&blend)), byAlpha)
	_, _, _ = proc(gdi, "DeleteDC").Call(canvas)
	_, _, _ = proc(gdi, "DeleteObject").Call(bitmap)
	if painted == 0 {
		return fmt.Errorf("draw the ring: %w", err)
	}
	return nil
}

// awaitFrame returns once the compositor has drawn what has been changed so far.
func awaitFrame() { _, _, _ = proc(windows.NewLazySystemDLL("dwmapi.dll"), "DwmFlush").Call() }

// ShowRing puts the ring around a point.
func (d *Display) ShowRing(center image.Point) error {
	corner := center.Add(origin()).Sub(image.Pt(desktop.RingSize/2, desktop.RingSize/2))
	if user("SetWindowPos", d.ring.window, topmost, uintptr(corner.X), uintptr(corner.Y), 0, 0, keepSize|noActivate|show) == 0 {
		return errors.New("the ring cannot be shown")
	}
	awaitFrame()
	return nil
}

// RaiseRing puts the ring above a menu that has opened since.
func (d *Display) RaiseRing() error {
	user("SetWindowPos", d.ring.window, topmost, 0, 0, 0, 0, keepSize|keepPlace|noActivate)
	return nil
}

// HideRing waits for a frame only if there was a ring, so that a stop in mid-text does not.
func (d *Display) HideRing() error {
	if wasShown := user("ShowWindow", d.ring.window, windows.SW_HIDE) != 0; wasShown {
		awaitFrame()
	}
	return nil
}
