//go:build windows

package win32

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

const unicodeText = 13

// withClipboard waits a moment for whichever program has the clipboard open.
func (d *Display) withClipboard(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for deadline := time.Now().Add(time.Second); user("OpenClipboard", d.ring.window) == 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("another application keeps the clipboard open")
		}
	}
	defer user("CloseClipboard")
	return work()
}

// withMemory lends a block of global memory as UTF-16.
func withMemory(block uintptr, use func([]uint16)) {
	size, _, _ := proc(kernel32, "GlobalSize").Call(block)
	if address, _, _ := proc(kernel32, "GlobalLock").Call(block); address != 0 {
		use(unsafe.Slice(at[uint16](address), size/2))
		_, _, _ = proc(kernel32, "GlobalUnlock").Call(block)
	}
}

// ReadClipboard returns the clipboard's text.
func (d *Display) ReadClipboard(context.Context) (text string, err error) {
	err = d.withClipboard(func() error {
		withMemory(user("GetClipboardData", unicodeText), func(units []uint16) {
			text = windows.UTF16ToString(units[:min(len(units), desktop.LongestClipboard+1)])
		})
		if len(text) > desktop.LongestClipboard {
			return desktop.ErrClipboardTooLong
		}
		return nil
	})
	return text, err
}

// WriteClipboard replaces it.
func (d *Display) WriteClipboard(text string) error {
	const movable = 0x2
	units := append(utf16.Encode([]rune(text)), 0)
	return d.withClipboard(func() error {
		block, _, _ := proc(kernel32, "GlobalAlloc").Call(movable, uintptr(2*len(units)))
		withMemory(block, func(into []uint16) { copy(into, units) })
		user("EmptyClipboard")
		if set, _, err := proc(user32, "SetClipboardData").Call(unicodeText, block); set == 0 {
			_, _, _ = proc(kernel32, "GlobalFree").Call(block)
			return fmt.Errorf("the clipboard did not take the text: %w", err)
		}
		return nil
	})
}
