//go:build windows

package win32

import (
	"errors"
	"slices"
	"sync"

	"reins/tools/desktop"
)

// A chord is heard in two ways. The keyboard hook takes any chord, even one that another program has
// registered, but gets no keys from an administrator's window, and Windows may drop it. A hot key has neither fault.

var hotKeyModifiers = map[desktop.Key]uintptr{desktop.Alt: 1, desktop.Ctrl: 2, desktop.Shift: 4, desktop.Super: 8}

// Reserve has the hook keep the chord from every application, and from Windows itself, and registers it
// as a hot key. owned says that another program has done that first, so that only the hook hears it.
func (d *Display) Reserve(chord []desktop.Key) (owned bool, err error) {
	last := chord[len(chord)-1]
	if !slices.Contains(keysByCode[:], last) {
		return false, errors.New("its last key must be a letter, a digit or a named key")
	}
	d.mu.Lock()
	d.chords = append(d.chords, chord)
	d.mu.Unlock()

	var modifiers uintptr
	for _, key := range chord[:len(chord)-1] {
		modifiers |= hotKeyModifiers[key.Modifier()]
	}
	register := func() error {
		const allModifiers, noRepeat = 15, 0x4000
		// A hot key matches its modifiers exactly, and reins may be holding one more.
		for held := range uintptr(allModifiers + 1) {
			if held&modifiers == modifiers {
				taken := user("RegisterHotKey", 0, held, held|noRepeat, uintptr(uint16(virtualKeys[last]))) == 0
				owned = owned || taken && held == modifiers
			}
		}
		return nil
	}
	// The thread is not the hook's, which may be the very thing that is stuck.
	err = d.runOnMessageThread(register, func(m *message) {
		const hotKey = 0x312
		if m.kind == hotKey && d.presses.isNew(byHotKey, m.time) {
			d.watcher.report(desktop.Activity{Kind: desktop.ChordPressed, Chord: chord, Time: m.time})
		}
	})
	return owned, err
}

// route is how a press of a chord was heard.
type route int

const (
	byHook route = iota + 1
	byHotKey
)

// chordPresses keeps one press from counting twice. A hook that answers in time swallows
// the key, so that no hot key follows, but after one that was slow both report it.
type chordPresses struct {
	mu         sync.Mutex
	lastRoute  route
	reportedAt uint32
}

// isNew is false only for a press from before the other route's last report, so that a stop follows every press.
func (p *chordPresses) isNew(from route, pressedAt uint32) bool {
	// The clock wraps every 49 days, so only the last minute counts as past.
	const minute = 60_000
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastRoute != 0 && p.lastRoute != from && p.reportedAt-pressedAt < minute {
		return false
	}
	now, _, _ := proc(kernel32, "GetTickCount").Call()
	p.lastRoute, p.reportedAt = from, uint32(now)
	return true
}
