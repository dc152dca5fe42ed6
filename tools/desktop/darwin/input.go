//go:build darwin

package darwin

import (
	"errors"
	"image"
	"time"
	"unicode/utf16"

	"reins/tools/desktop"
)

const (
	// ownMark comes back to the tap, in markField, with each event that reins has sent.
	ownMark, markField = 0x7265696e, 42
	// doubleClick is how soon a press at the same point counts as the next of a series.
	doubleClick = 200 * time.Millisecond
)

// buttons are the kinds of event for each, and its number.
var buttons = map[desktop.Button]struct{ down, up, drag, number uint32 }{desktop.Left: {1, 2, 6, 0}, desktop.Right: {3, 4, 7, 1}, desktop.Middle: {25, 26, 27, 2}}

var errSecureInput = errors.New("an application has secure keyboard entry on, as for a password, which hides your keys from reins, so nothing is pressed: click elsewhere first")

// inputState tracks the held modifiers, the held button and the click count, which macOS wants in each event.
// It needs no lock, as the gate lets only one call through at a time.
type inputState struct {
	flags     uint64
	held      desktop.Button
	clicks    int64
	clickedAt time.Time
}

func (h *inputState) post(event ref) error {
	if event == 0 {
		return errors.New("macOS made no event")
	}
	defer release(event)
	setEventFlags(event, h.flags)
	setEventField(event, markField, ownMark)
	postEvent(0, event)
	return nil
}

func pointerPosition() point {
	event := newEvent(0)
	defer release(event)
	return eventPlace(event)
}

// Move puts the pointer at a point, and gives it a moment to get there.
func (h *inputState) Move(to image.Point) error {
	const moved, arrivalWait = 5, 50 * time.Millisecond
	kind, at := uint32(moved), to.Add(origin())
	if h.held != 0 {
		kind = buttons[h.held].drag
	}
	target := point{float64(at.X), float64(at.Y)}
	err := h.post(newMouseEvent(0, kind, target, buttons[h.held].number))
	for deadline := time.Now().Add(arrivalWait); pointerPosition() != target && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	return err
}

// Pointer returns where the pointer is.
func (*inputState) Pointer() (image.Point, error) {
	at := pointerPosition()
	return image.Pt(int(at.X), int(at.Y)).Sub(origin()), nil
}

// Button presses or releases a button. Under secure input, which a click is the way out of, it needs a chord that is a hot key.
func (d *Display) Button(button desktop.Button, down bool) error {
	if down && secureInput() && !d.hasHotKey.Load() {
		return errSecureInput
	}
	return d.button(button, down)
}

// button knows that a notch of the wheel has no release.
func (h *inputState) button(button desktop.Button, down bool) error {
	const lines, clickField = 1, 1
	kinds, isButton := buttons[button]
	switch {
	case down && !isButton:
		turn := map[desktop.Button][2]int32{desktop.WheelUp: {3, 0}, desktop.WheelDown: {-3, 0}, desktop.WheelLeft: {0, 3}, desktop.WheelRight: {0, -3}}[button]
		return h.post(newScrollEvent(0, lines, 2, turn[0], turn[1], 0))
	case !isButton:
		return nil
	}
	kind := kinds.up
	h.held = 0
	if down {
		h.clicks++
		if time.Since(h.clickedAt) > doubleClick {
			h.clicks = 1
		}
		kind, h.held, h.clickedAt = kinds.down, button, time.Now()
	}
	event := newMouseEvent(0, kind, pointerPosition(), kinds.number)
	setEventField(event, clickField, h.clicks)
	return h.post(event)
}

// Key presses or releases a key, or a character.
func (h *inputState) Key(code uint32, down bool) error {
	if down && secureInput() {
		return errSecureInput
	}
	if code&character != 0 {
		event, units := newKeyEvent(0, 0, down), utf16.Encode([]rune{rune(code &^ character)})
		setEventText(event, len(units), &units[0])
		return h.post(event)
	}
	flag := modifierFlags[keysByCode[uint16(code)].Modifier()]
	h.flags &^= flag
	if down {
		h.flags |= flag
	}
	return h.post(newKeyEvent(0, uint16(code), down))
}

// Released is true at once: each event has its own point.
func (*inputState) Released(desktop.Button) (bool, error) { return true, nil }

// Sync does nothing: macOS does not confirm posted events.
func (*inputState) Sync() error { return nil }
