//go:build windows

// Chords prints each stop that the Windows back end hears, and each press of the A key.
// With an argument it is a rival instead, whose keyboard hook lets every key through to the hot keys.
// "hide" keeps the keys from the earlier hooks, and "overrule" shows them the keys and ignores their answer.
package main

import (
	"fmt"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
	"reins/tools/desktop/win32"
	"reins/ui/hotkey"
)

func main() {
	if len(os.Args) > 1 {
		rival(os.Args[1] == "overrule")
	}
	display, err := win32.Open()
	must(err)
	var route string
	chords, err := hotkey.New([]string{"ctrl+alt+esc"}, func(string) { fmt.Println("stop by", route) })
	must(err)
	must(display.Watch(func(a desktop.Activity) {
		route = "hook"
		if a.Kind == desktop.ChordPressed {
			route = "hot key"
		}
		if a.Kind == desktop.KeyDown && a.Code == 'A' {
			fmt.Println("a")
		}
		chords.Saw(a)
	}))
	chords.Arm(display)
	fmt.Println("ready, shared:", chords.Chords()[0].Owned)
	time.Sleep(time.Hour)
}

func rival(overrule bool) {
	const keyboard, escape = 13, 0x1b
	runtime.LockOSThread()
	user32 := windows.NewLazySystemDLL("user32.dll")
	var module windows.Handle
	must(windows.GetModuleHandleEx(0, nil, &module))
	hook := windows.NewCallback(func(code, message uintptr, key *uint32) uintptr {
		const keyDown = 0x100
		if *key == escape && message == keyDown {
			fmt.Println("saw the chord")
		}
		if overrule {
			user32.NewProc("CallNextHookEx").Call(0, code, message, uintptr(unsafe.Pointer(key)))
		}
		return 0
	})
	user32.NewProc("SetWindowsHookExW").Call(keyboard, hook, uintptr(module), 0)
	fmt.Println("ready")
	for {
		user32.NewProc("GetMessageW").Call(uintptr(unsafe.Pointer(new([8]uint64))), 0, 0, 0)
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
