//go:build windows

// Command sink is a window that prints each event that it gets as a line of JSON, as sink.py does.
package main

import (
	"encoding/json"
	"os"
	"runtime"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

type event struct {
	Kind, Text string
	MS         int64
	Code, X, Y int
	Ctrl       bool
}

var (
	user32 = windows.NewLazySystemDLL("user32.dll")
	high   rune // the first half of a character
)

//go:uintptrescapes
func call(name string, args ...uintptr) uintptr {
	result, _, _ := user32.NewProc(name).Call(args...)
	return result
}

func handle(window, message, word, long uintptr) uintptr {
	e := event{MS: time.Now().UnixMilli(), X: int(int16(long)), Y: int(int16(long >> 16)), Ctrl: int16(call("GetKeyState", windows.VK_CONTROL)) < 0}
	switch message {
	case 0x201, 0x202, 0x204, 0x205:
		e.Kind, e.Code = []string{"press", "release"}[(message-0x201)%3], 1+2*int((message-0x201)/3)
	case 0x100, 0x104:
		e.Kind, e.Code = "down", int(word)
	case 0x101, 0x105:
		e.Kind, e.Code = "up", int(word)
	case 0x20a:
		e.Kind, e.Y = "scroll", int(word>>31&1)
	case 0x102:
		switch unit := rune(word); {
		case unit >= 0xd800 && unit < 0xdc00:
			high = unit
		case utf16.IsSurrogate(unit):
			e.Kind, e.Text = "text", string(utf16.DecodeRune(high, unit))
		case unit == '\r':
			e.Kind, e.Text = "text", "\n"
		case unit >= ' ' || unit == '\t':
			e.Kind, e.Text = "text", string(unit)
		}
	default:
		return call("DefWindowProcW", window, message, word, long)
	}
	_ = json.NewEncoder(os.Stdout).Encode(e)
	return 0
}

func main() {
	runtime.LockOSThread()
	name := windows.StringToUTF16Ptr("Sink")
	paper, _, _ := windows.NewLazySystemDLL("gdi32.dll").NewProc("CreateSolidBrush").Call(0xe0f0e8)
	class := [9]uintptr{1: windows.NewCallback(handle), 6: paper, 8: uintptr(unsafe.Pointer(name))}
	call("RegisterClassW", uintptr(unsafe.Pointer(&class)))
	const inTaskbar, visiblePopup = 0x40000, 0x90000000
	call("SetForegroundWindow", call("CreateWindowExW", inTaskbar, class[8], uintptr(unsafe.Pointer(name)), visiblePopup, 100, 120, 600, 400, 0, 0, 0, 0))
	var message [8]uint64
	for int32(call("GetMessageW", uintptr(unsafe.Pointer(&message)), 0, 0, 0)) > 0 {
		call("TranslateMessage", uintptr(unsafe.Pointer(&message)))
		call("DispatchMessageW", uintptr(unsafe.Pointer(&message)))
	}
}
