//go:build darwin

package darwin

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"

	"reins/tools/desktop"
)

const (
	keyDown, keyUp, flagsChanged = 10, 11, 12
	codeField                    = 9
	// The system switches off a tap that was slow, and says so with one of these.
	tapTimedOut, tapSwitchedOff = 0xfffffffe, 0xffffffff
)

type watcher struct {
	reports chan desktop.Activity
	// hearsHotKeys says that their handler is installed, and hasHotKey that a chord is one, and so is heard under secure input.
	hearsHotKeys bool
	hasHotKey    atomic.Bool

	mu     sync.Mutex
	chords [][]desktop.Key
}

// Watch reports all activity, by an event tap on a thread of its own.
func (w *watcher) Watch(seen func(desktop.Activity)) error {
	reports, ready := make(chan desktop.Activity, 4096), make(chan error)
	w.reports = reports
	go func() {
		for activity := range reports {
			seen(activity)
		}
	}()
	go func() {
		runtime.LockOSThread()
		const session, everything = 1, 1<<28 - 1
		var tap ref
		tap = newTap(session, 0, 0, everything, purego.NewCallback(func(_, kind, event, _ uintptr) uintptr {
			if uint32(kind) == tapTimedOut || uint32(kind) == tapSwitchedOff {
				enableTap(tap, true)
			} else if activity, known := w.read(uint32(kind), ref(event)); known {
				reports <- activity
				if activity.Kind == desktop.ChordPressed {
					return 0
				}
			}
			return event
		}), 0)
		if tap == 0 {
			ready <- errors.New("the keyboard cannot be watched: in System Settings, Privacy & Security, Input Monitoring, switch on reins")
			return
		}
		addRunLoopSource(currentRunLoop(), newRunLoopSource(0, tap, 0), constant("kCFRunLoopCommonModes"))
		ready <- nil
		runLoop()
	}()
	if err := <-ready; err != nil {
		return err
	}
	w.hearsHotKeys = w.listenForHotKeys()
	return nil
}

func (w *watcher) read(kind uint32, event ref) (a desktop.Activity, known bool) {
	const moved, scrolled = 5, 22
	a.Own, a.Kind = eventField(event, markField) == ownMark, desktop.Motion
	for button, kinds := range buttons {
		if kind == kinds.down || kind == kinds.up {
			a.Kind, a.Code = desktop.ButtonUp, uint32(button)
			if kind == kinds.down {
				a.Kind = desktop.ButtonDown
			}
			return a, true
		}
		known = known || kind == kinds.drag
	}
	if kind < keyDown || kind > flagsChanged {
		return a, known || kind == moved || kind == scrolled
	}
	flags := eventFlags(event)
	a.Code = uint32(eventField(event, codeField))
	holds := func(modifier desktop.Key) bool { return flags&modifierFlags[modifier.Modifier()] != 0 }
	a.Key, a.Kind = keysByCode[uint16(a.Code)], desktop.KeyUp
	if kind == keyDown || kind == flagsChanged && holds(a.Key) {
		a.Kind = desktop.KeyDown
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, chord := range w.chords {
		last := len(chord) - 1
		if kind == keyDown && chord[last] == a.Key && !slices.ContainsFunc(chord[:last], func(modifier desktop.Key) bool { return !holds(modifier) }) {
			return desktop.Activity{Kind: desktop.ChordPressed, Chord: chord}, true
		}
	}
	return a, true
}

// Reserve has the tap report the chord, and keep it from applications. It also makes it a hot key, if it can.
func (w *watcher) Reserve(chord []desktop.Key) (owned bool, err error) {
	last := len(chord) - 1
	for code, key := range keysByCode {
		if key != chord[last] {
			continue
		}
		w.mu.Lock()
		index := len(w.chords)
		w.chords = append(w.chords, chord)
		w.mu.Unlock()
		if w.hearsHotKeys && registerChord(index, code, chord[:last]) {
			w.hasHotKey.Store(true)
		}
		return false, nil
	}
	return false, errors.New("on macOS its last key must be one such as Esc or F12")
}
