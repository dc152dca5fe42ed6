//go:build darwin

package darwin

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
)

// ref is any Core Foundation object, each of which is an Objective-C one too.
type ref = objc.ID

type point struct{ X, Y float64 }

// The system's functions.
var (
	release             func(ref)
	newRunLoopSource    func(allocator, port ref, order int) ref
	addRunLoopSource    func(loop, source, mode ref)
	currentRunLoop      func() ref
	runLoop             func()
	newEvent            func(source ref) ref
	newMouseEvent       func(source ref, kind uint32, at point, button uint32) ref
	newKeyEvent         func(source ref, code uint16, down bool) ref
	newScrollEvent      func(source ref, unit, wheels uint32, vertical, sideways, unused int32) ref
	setEventText        func(event ref, length int, text *uint16)
	setEventFlags       func(event ref, flags uint64)
	eventFlags          func(event ref) uint64
	setEventField       func(event ref, field uint32, value int64)
	eventField          func(event ref, field uint32) int64
	eventPlace          func(event ref) point
	postEvent           func(tap uint32, event ref)
	newTap              func(tap, pointerPosition, options uint32, mask uint64, callback, data uintptr) ref
	enableTap           func(tap ref, on bool)
	listDisplays        func(most uint32, into, count *uint32) int32
	displayBounds       func(display uint32) rect
	copyWindows         func(options, relativeTo uint32) ref
	readRect            func(dictionary ref, into *rect) bool
	newScreenImage      func(area rect, options, window, quality uint32) ref // nil on a macOS that no longer has it
	newColourSpace      func() ref
	newBitmap           func(pixels *byte, width, height, bits, stride int, space ref, layout uint32) ref
	drawImage           func(bitmap ref, area rect, picture ref)
	mayCapture          func() bool
	askToCapture        func() bool
	isTrusted           func(options ref) bool
	secureInput         func() bool
	newApplication      func(pid int32) ref
	copyAttribute       func(element, name ref, into *ref) int32
	setAttribute        func(element, name, value ref) int32
	dispatcherTarget    func() uintptr
	installHandler      func(target, handler uintptr, count int, kinds *[2]uint32, data, installed uintptr) int32
	registerHotKey      func(code, modifiers uint32, id hotKeyID, target uintptr, options uint32, registered *uintptr) int32
	eventParameter      func(event uintptr, name, kind uint32, actualKind, size, actualSize uintptr, into *hotKeyID) int32
	setElementTimeout   func(element ref, seconds float32) int32
	performAction       func(element, name ref) int32
	readValue           func(value ref, kind uint32, into *point) bool
	copyLayout          func() ref
	layoutProperty      func(layout, name ref) ref
	translateKey        func(layout uintptr, code, action uint16, modifiers, keyboard, options uint32, dead *uint32, most int, length *int, text *uint16) int32
	declareUserActive   func(name ref, kind uint32, id *uint32) int32
	dispatchSynchronous func(queue, context, work uintptr)
	mainQueue           uintptr
)

var load = sync.OnceValue(func() (err error) {
	for _, name := range []string{"AppKit", "ApplicationServices", "Carbon", "IOKit"} {
		if err := loadFramework(name); err != nil {
			return err
		}
	}
	for name, function := range map[string]any{
		"CFRelease": &release, "CFMachPortCreateRunLoopSource": &newRunLoopSource, "CFRunLoopAddSource": &addRunLoopSource,
		"CFRunLoopGetCurrent": &currentRunLoop, "CFRunLoopRun": &runLoop,
		"CGEventCreate": &newEvent, "CGEventCreateMouseEvent": &newMouseEvent, "CGEventCreateKeyboardEvent": &newKeyEvent,
		"CGEventCreateScrollWheelEvent2": &newScrollEvent, "CGEventKeyboardSetUnicodeString": &setEventText, "CGEventSetFlags": &setEventFlags,
		"CGEventGetFlags": &eventFlags, "CGEventSetIntegerValueField": &setEventField, "CGEventGetIntegerValueField": &eventField,
		"CGEventGetLocation": &eventPlace, "CGEventPost": &postEvent, "CGEventTapCreate": &newTap, "CGEventTapEnable": &enableTap,
		"CGGetActiveDisplayList": &listDisplays, "CGDisplayBounds": &displayBounds, "CGWindowListCopyWindowInfo": &copyWindows,
		"CGRectMakeWithDictionaryRepresentation": &readRect, "CGColorSpaceCreateDeviceRGB": &newColourSpace,
		"CGBitmapContextCreate": &newBitmap, "CGContextDrawImage": &drawImage, "CGPreflightScreenCaptureAccess": &mayCapture,
		"CGRequestScreenCaptureAccess": &askToCapture, "AXIsProcessTrustedWithOptions": &isTrusted, "IsSecureEventInputEnabled": &secureInput,
		"AXUIElementCreateApplication": &newApplication, "AXUIElementCopyAttributeValue": &copyAttribute, "AXUIElementSetMessagingTimeout": &setElementTimeout,
		"AXUIElementPerformAction": &performAction, "AXValueGetValue": &readValue, "TISCopyCurrentASCIICapableKeyboardLayoutInputSource": &copyLayout,
		"TISGetInputSourceProperty": &layoutProperty, "UCKeyTranslate": &translateKey, "IOPMAssertionDeclareUserActivity": &declareUserActive,
		"dispatch_sync_f": &dispatchSynchronous, "AXUIElementSetAttributeValue": &setAttribute, "GetEventDispatcherTarget": &dispatcherTarget,
		"InstallEventHandler": &installHandler, "RegisterEventHotKey": &registerHotKey, "GetEventParameter": &eventParameter,
	} {
		address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
		if err != nil {
			return fmt.Errorf("this macOS lacks %s: %w", name, err)
		}
		purego.RegisterFunc(function, address)
	}
	mainQueue, err = purego.Dlsym(purego.RTLD_DEFAULT, "_dispatch_main_q")
	return errors.Join(err, loadCapture())
})

func loadFramework(name string) error {
	_, err := purego.Dlopen(fmt.Sprintf("/System/Library/Frameworks/%s.framework/%[1]s", name), purego.RTLD_GLOBAL|purego.RTLD_LAZY)
	return err
}

// loadCapture takes CGWindowListCreateImage, obsolete since macOS 15, for as long as it is there: its successor needs macOS 14.
func loadCapture() error {
	if address, err := purego.Dlsym(purego.RTLD_DEFAULT, "CGWindowListCreateImage"); err == nil {
		purego.RegisterFunc(&newScreenImage, address)
		return nil
	}
	if err := loadFramework("ScreenCaptureKit"); err != nil || class("SCScreenshotManager") == 0 {
		return errors.Join(errors.New("this macOS has neither CGWindowListCreateImage nor SCScreenshotManager"), err)
	}
	return nil
}

// constant returns one of the system's named strings.
func constant(name string) ref {
	address, _ := purego.Dlsym(purego.RTLD_DEFAULT, name) // each that is used has been there since 10.5
	return **(**ref)(unsafe.Pointer(&address))
}

func send(to ref, selector string, args ...any) ref {
	return to.Send(objc.RegisterName(selector), args...)
}

func class(name string) ref { return ref(objc.GetClass(name)) }

// text returns a string that lasts until the end of pooled.
func text(s string) ref { return send(class("NSString"), "stringWithUTF8String:", s) }

func isA(object ref, name string) bool {
	return objc.Send[bool](object, objc.RegisterName("isKindOfClass:"), class(name))
}

func textOf(object ref) string {
	if !isA(object, "NSString") {
		return ""
	}
	return objc.Send[string](object, objc.RegisterName("UTF8String"))
}

func numberOf(object ref) int {
	if !isA(object, "NSNumber") {
		return 0
	}
	return int(send(object, "integerValue"))
}

func itemsOf(array ref) (items []ref) {
	for i := range int(send(array, "count")) {
		items = append(items, send(array, "objectAtIndex:", i))
	}
	return items
}

// autoreleasePool frees what is autoreleased until done is called.
func autoreleasePool() (done func()) {
	runtime.LockOSThread()
	pool := send(class("NSAutoreleasePool"), "new")
	return func() {
		send(pool, "drain")
		runtime.UnlockOSThread()
	}
}
