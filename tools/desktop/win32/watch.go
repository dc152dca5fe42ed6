//go:build windows

package win32

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"structs"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

// watcher belongs to the hooks' thread. Windows silently drops a hook that is
// slow, so all that may wait is left to another goroutine.
type watcher struct {
	display *Display
	reports chan desktop.Activity
	// down are the modifiers that are, each with whether it was the person's.
	down map[heldKey]bool
}

type heldKey struct {
	key desktop.Key
	own bool
}

type keyEvent struct {
	_                      structs.HostLayout
	key, scan, flags, time uint32
	extra                  uintptr
}

type mouseEvent struct {
	_                 structs.HostLayout
	x, y              int32
	data, flags, time uint32
	extra             uintptr
}

// Watch reports all activity, by low-level hooks.
func (d *Display) Watch(seen func(desktop.Activity)) error {
	w := &watcher{display: d, reports: make(chan desktop.Activity, 4096), down: map[heldKey]bool{}}
	d.watcher = w
	go func() {
		for {
			select {
			case activity := <-w.reports:
				seen(activity)
			case <-d.gone:
				return
			}
		}
	}()
	const onKeyboard, onMouse = 13, 14
	keyboard, mouse := newHook(onKeyboard, w.key), newHook(onMouse, w.mouse)
	install := func() error { return errors.Join(keyboard.install(), mouse.install()) }
	err := d.runOnMessageThread(func() error {
		user("SetTimer", 0, 0, renewHooksMS, 0)
		return install()
	}, func(m *message) {
		const timer = 0x113
		if m.kind == timer {
			_ = install() // the hooks from before then stay
		}
	})
	if err != nil {
		return err
	}
	return d.openRing(w.report)
}

// renewHooksMS is how often the hooks are installed afresh, as nothing tells that Windows has dropped one.
const renewHooksMS = 3000

type hook struct{ kind, callback, handle uintptr }

func newHook(kind uintptr, handle func(message, event uintptr) (swallow bool)) *hook {
	return &hook{kind: kind, callback: windows.NewCallback(func(code, message, event uintptr) uintptr {
		if int32(code) >= 0 && handle(message, event) {
			return 1
		}
		return user("CallNextHookEx", 0, code, message, event)
	})}
}

// install sets the new hook before it removes the old, so that no event passes unseen.
func (h *hook) install() error {
	var module windows.Handle
	_ = windows.GetModuleHandleEx(0, nil, &module) // the program's own is always there
	set, _, err := proc(user32, "SetWindowsHookExW").Call(h.kind, h.callback, uintptr(module), 0)
	if set == 0 {
		return fmt.Errorf("the keyboard and the mouse cannot be watched: %w", err)
	}
	user("UnhookWindowsHookEx", h.handle) // it fails if there was none, or it had been dropped
	h.handle = set
	return nil
}

func (w *watcher) report(activity desktop.Activity) {
	// Motion comes in floods, and must leave room for a chord.
	if activity.Kind != desktop.Motion || len(w.reports) < cap(w.reports)/2 {
		select {
		case w.reports <- activity:
		case <-w.display.gone:
		}
	}
}

// ownRelease marks the release of a key of reins's. Under Wine, the flags of a character's release are those of its press.
const ownRelease = ownMark + 1

func (w *watcher) key(_, address uintptr) (swallow bool) {
	const released = 0x80
	event := at[keyEvent](address)
	own := event.extra == ownMark || event.extra == ownRelease
	a := desktop.Activity{Code: event.key, Key: keysByCode[byte(event.key)], Time: event.time, Own: own, Focus: desktop.WindowID(windows.GetForegroundWindow())}
	if event.extra == ownRelease || !own && event.flags&released != 0 {
		a.Kind = desktop.KeyUp
	}
	w.forgetReleased(event.time)
	switch held := (heldKey{a.Key, a.Own}); {
	case a.Key.Modifier() != 0 && a.Kind == desktop.KeyDown:
		w.down[held] = true
	case a.Key.Modifier() != 0:
		delete(w.down, held)
	case a.Kind == desktop.KeyUp:
	case a.Own && w.display.shield.up.Load() && w.personHoldsShortcut():
		w.display.shield.caught.Store(true)
		return true
	case w.isChord(a.Key):
		if w.display.presses.isNew(byHook, a.Time) {
			w.report(a)
		}
		return true
	}
	w.report(a)
	return false
}

// forgetReleased makes up for releases that no hook sees, as after Ctrl+Alt+Del or over an administrator's window.
func (w *watcher) forgetReleased(now uint32) {
	for held := range w.down {
		if code := uint16(virtualKeys[held.key]); !held.own && int16(user("GetAsyncKeyState", uintptr(code))) >= 0 {
			delete(w.down, held)
			w.report(desktop.Activity{Kind: desktop.KeyUp, Code: uint32(code), Key: held.key, Time: now})
		}
	}
}

func (w *watcher) personHoldsShortcut() bool {
	for held := range w.down {
		if !held.own && held.key.Modifier() != desktop.Shift {
			return true
		}
	}
	return false
}

func (w *watcher) isChord(last desktop.Key) bool {
	down := map[desktop.Key]bool{}
	for held := range w.down {
		down[held.key.Modifier()] = true
	}
	w.display.mu.Lock()
	defer w.display.mu.Unlock()
	return slices.ContainsFunc(w.display.chords, func(chord []desktop.Key) bool {
		return chord[len(chord)-1] == last && !slices.ContainsFunc(chord[:len(chord)-1], func(key desktop.Key) bool { return !down[key.Modifier()] })
	})
}

var mouseMessages = map[uintptr]desktop.Activity{
	0x201: {Kind: desktop.ButtonDown, Code: uint32(desktop.Left)}, 0x202: {Kind: desktop.ButtonUp, Code: uint32(desktop.Left)},
	0x204: {Kind: desktop.ButtonDown, Code: uint32(desktop.Right)}, 0x205: {Kind: desktop.ButtonUp, Code: uint32(desktop.Right)},
	0x207: {Kind: desktop.ButtonDown, Code: uint32(desktop.Middle)}, 0x208: {Kind: desktop.ButtonUp, Code: uint32(desktop.Middle)},
}

func (w *watcher) mouse(message, address uintptr) bool {
	event := at[mouseEvent](address)
	a, isButton := mouseMessages[message]
	a.Time, a.Own, a.Focus = event.time, event.extra == ownMark, desktop.WindowID(windows.GetForegroundWindow())
	if !isButton {
		// SetCursorPos carries no mark.
		const injected, moved = 1, 0x200
		put := w.display.pointer.Load()
		a.Kind, a.Own = desktop.Motion, a.Own || message == moved && put != nil && (event.flags&injected != 0 || *put == image.Pt(int(event.x), int(event.y)))
	}
	w.report(a)
	return false
}
