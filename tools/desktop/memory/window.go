package memory

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"
	"time"

	"reins/tools/desktop"
)

var white = color.RGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}

// Window is an application's window. It records its input, and draws only what Paint says.
type Window struct {
	desk *Desktop

	// The desktop's lock guards the rest.
	info     desktop.Window
	patches  []patch
	elements []desktop.Element
	events   []Event
	react    func(Event)
	thawed   chan struct{} // nil unless the window is frozen
}

// patch is a filled rectangle, measured from its window's corner.
type patch struct {
	area   image.Rectangle
	colour color.RGBA
}

// Event is a press or a release that a window received.
type Event struct {
	Kind   desktop.ActivityKind // KeyDown, KeyUp, ButtonDown or ButtonUp
	Key    desktop.Key          // what the key gives with no modifier
	Button desktop.Button
	// Modifiers were down before the event, in the order in which they were pressed.
	Modifiers []desktop.Key
	Text      string      // what a key typed; empty for a shortcut
	At        image.Point // the pointer, on the screen
	Time      time.Time
	Own       bool // reins sent it, and not the person
}

// ID returns the window's ID.
func (w *Window) ID() desktop.WindowID { return w.Info().ID }

// Info describes the window.
func (w *Window) Info() (info desktop.Window) {
	w.desk.locked(func() { info = w.info })
	return info
}

// Events returns the events of the given kinds, or all if none is given.
func (w *Window) Events(kinds ...desktop.ActivityKind) (events []Event) {
	w.desk.locked(func() { events = slices.Clone(w.events) })
	return slices.DeleteFunc(events, func(e Event) bool { return len(kinds) > 0 && !slices.Contains(kinds, e.Kind) })
}

// Clicks returns the button presses, of which each notch of the wheel is one.
func (w *Window) Clicks() []Event { return w.Events(desktop.ButtonDown) }

// Keys returns each press of a key that is no modifier, after the modifiers that were down: {Ctrl, 's'}.
func (w *Window) Keys() (chords [][]desktop.Key) {
	for _, e := range w.Events(desktop.KeyDown) {
		if e.Key.Modifier() == 0 {
			chords = append(chords, append(slices.Clone(e.Modifiers), e.Key))
		}
	}
	return chords
}

// Text returns all that was typed, by reins and by the person.
func (w *Window) Text() string {
	var text strings.Builder
	for _, e := range w.Events(desktop.KeyDown) {
		text.WriteString(e.Text)
	}
	return text.String()
}

// OnEvent has react called after each event, on the sender's goroutine. For reins's
// input that is inside the gate, so react must start a goroutine to stop, pause or act as the person.
func (w *Window) OnEvent(react func(Event)) { w.desk.locked(func() { w.react = react }) }

// Paint fills an area of the window, given in screen coordinates. It moves with the window.
func (w *Window) Paint(area image.Rectangle, colour color.RGBA) {
	w.desk.locked(func() {
		area = area.Sub(w.info.Bounds.Min)
		w.patches = slices.DeleteFunc(w.patches, func(p patch) bool { return p.area.In(area) })
		w.patches, w.desk.screen = append(w.patches, patch{area: area, colour: colour}), nil
	})
}

// SetElements replaces the accessibility tree. Bounds are on the screen, and an empty Ref is filled in.
func (w *Window) SetElements(elements ...desktop.Element) {
	w.desk.locked(func() { w.elements = slices.Clone(elements) })
}

// SetTitle changes the title.
func (w *Window) SetTitle(title string) { w.desk.locked(func() { w.info.Title = title }) }

// MoveTo moves the window's corner to a point.
func (w *Window) MoveTo(corner image.Point) {
	w.desk.locked(func() { w.info.Bounds, w.desk.screen = w.info.Bounds.Add(corner.Sub(w.info.Bounds.Min)), nil })
}

// Close removes the window. What it has recorded can still be read.
func (w *Window) Close() { w.desk.locked(func() { w.desk.remove(w) }) }

// Freeze has CatchUp wait for the window until thaw is called. Input is still recorded, as a real one would queue it.
func (w *Window) Freeze() (thaw func()) {
	thawed := make(chan struct{})
	w.desk.locked(func() { w.thawed = thawed })
	return sync.OnceFunc(func() {
		w.desk.locked(func() { w.thawed = nil })
		close(thawed)
	})
}
