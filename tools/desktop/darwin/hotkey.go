//go:build darwin

package darwin

import (
	"unsafe"

	"github.com/ebitengine/purego"

	"reins/tools/desktop"
)

// Secure input, as in a password field, hides all keys from an event tap, but not from a hot key.
// A hot key sees only a press that the tap did not, as the tap swallows the chords that it sees.

var hotKeyModifiers = map[desktop.Key]uint32{desktop.Super: 1 << 8, desktop.Shift: 1 << 9, desktop.Alt: 1 << 11, desktop.Ctrl: 1 << 12}

// hotKeyID is Carbon's EventHotKeyID: a signature in its lower half, and here the chord's index in its upper.
type hotKeyID uint64

// listenForHotKeys reports whether the handler could be installed.
func (w *watcher) listenForHotKeys() (listening bool) {
	const keyboardClass, hotKeyPressed = 0x6b657962, 5  // 'keyb'
	const directObject, idType = 0x2d2d2d2d, 0x686b6964 // '----', 'hkid'
	handler := purego.NewCallback(func(_, event, _ uintptr) uintptr {
		id := new(hotKeyID)
		if eventParameter(event, directObject, idType, 0, unsafe.Sizeof(*id), 0, id) == 0 {
			w.reportChord(int(*id >> 32))
		}
		return 0
	})
	OnMain(func() {
		listening = installHandler(dispatcherTarget(), handler, 1, &[2]uint32{keyboardClass, hotKeyPressed}, 0, 0) == 0
	})
	return listening
}

func (w *watcher) reportChord(index int) {
	w.mu.Lock()
	known := w.chords
	w.mu.Unlock()
	if index < len(known) {
		w.reports <- desktop.Activity{Kind: desktop.ChordPressed, Chord: known[index]}
	}
}

// registerChord reports whether the chord is now a hot key.
func registerChord(index int, code uint16, modifiers []desktop.Key) (registered bool) {
	var mask uint32
	for _, key := range modifiers {
		mask |= hotKeyModifiers[key.Modifier()]
	}
	OnMain(func() {
		registered = registerHotKey(uint32(code), mask, hotKeyID(index)<<32|ownMark, dispatcherTarget(), 0, new(uintptr)) == 0
	})
	return registered
}
