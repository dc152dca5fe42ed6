package control

import (
	"image"
	"slices"
)

// Ledger lists all that reins has done to a desktop and must undo at a stop.
// It is plain data, so the watchdog can undo it after a crash.
type Ledger struct {
	Keys    []uint32 `json:"keys,omitempty"`    // in the order pressed
	Buttons []uint8  `json:"buttons,omitempty"` // in the order pressed
	// Origin is where the first held button went down. A drag returns there
	// before its release.
	Origin image.Point `json:"origin,omitzero"`
	Ring   bool        `json:"ring,omitempty"`
	// Keyboard is the back end's note of the keymap and locks to put back.
	Keyboard []byte `json:"keyboard,omitempty"`
	// Reader is a window that was sent remapped keys. It must have read them
	// before the keymap is put back.
	Reader uint64 `json:"reader,omitempty"`
}

// Empty reports whether there is nothing to undo.
func (l *Ledger) Empty() bool {
	return len(l.Keys) == 0 && len(l.Buttons) == 0 && !l.Ring && l.Keyboard == nil
}

// KeyDown records a key as held.
func (l *Ledger) KeyDown(code uint32) { l.Keys = append(l.Keys, code) }

// KeyUp records a key as released.
func (l *Ledger) KeyUp(code uint32) { l.Keys = without(l.Keys, code) }

// ButtonDown records a button as held since the pointer was at a point.
func (l *Ledger) ButtonDown(button uint8, at image.Point) {
	if len(l.Buttons) == 0 {
		l.Origin = at
	}
	l.Buttons = append(l.Buttons, button)
}

// ButtonUp records a button as released.
func (l *Ledger) ButtonUp(button uint8) { l.Buttons = without(l.Buttons, button) }

func without[T comparable](held []T, released T) []T {
	return slices.DeleteFunc(held, func(v T) bool { return v == released })
}
