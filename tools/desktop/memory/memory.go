// Package memory is a desktop for tests. It needs no display, starts no goroutine and
// works inside testing/synctest. Its windows record the input that they receive.
//
//	desk := memory.New()
//	editor := desk.Open(desktop.Window{Title: "Notes", App: "editor"})
//	place := seat.New("test", desk, func(control.Ledger) error { return nil })
//	_ = desk.Watch(place.Saw)
//	// ... act through the seat, or as desk.Person() ...
//	editor.Text()
package memory

import (
	"context"
	"errors"
	"image"
	"sync"

	"reins/tools/desktop"
)

// ErrGone is from every call to a desktop that has been closed.
var ErrGone = errors.New("the connection to the desktop is lost")

// Desktop is one screen with its windows, keyboard, mouse and clipboard.
type Desktop struct {
	gone chan struct{}

	mu     sync.Mutex
	thawed chan struct{} // nil unless the desktop is frozen

	bounds image.Rectangle
	layout uint64
	screen *desktop.Frame // nil if it must be drawn again
	rings  []Ring         // the last is on the screen unless it has been hidden

	windows []*Window // frontmost first
	focus   *Window   // nil if none has it
	lastID  desktop.WindowID

	pointer  image.Point
	keys     []heldKey
	buttons  []heldButton
	keyboard keyboardState
	watchers []func(desktop.Activity)

	clipboard string
}

var (
	_ desktop.Desktop       = (*Desktop)(nil)
	_ desktop.Watcher       = (*Desktop)(nil)
	_ desktop.Accessibility = (*Desktop)(nil)
)

// New returns a desktop of 800 by 600 pixels with no windows. Under synctest, call it inside the bubble.
func New() *Desktop {
	return &Desktop{gone: make(chan struct{}), bounds: image.Rect(0, 0, 800, 600), layout: 1}
}

// Gone is closed by Close.
func (d *Desktop) Gone() <-chan struct{} { return d.gone }

// Close loses the desktop: calls fail from then on, also those that a freeze has blocked.
func (d *Desktop) Close() {
	d.locked(func() {
		if !d.isGone() {
			close(d.gone)
		}
	})
}

func (d *Desktop) isGone() bool {
	select {
	case <-d.gone:
		return true
	default:
		return false
	}
}

// Freeze blocks every call that would be a request to a real desktop, until thaw is called.
func (d *Desktop) Freeze() (thaw func()) {
	thawed := make(chan struct{})
	d.locked(func() { d.thawed = thawed })
	return sync.OnceFunc(func() {
		d.locked(func() { d.thawed = nil })
		close(thawed)
	})
}

func (d *Desktop) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

// request runs do under the lock, once the desktop answers.
func (d *Desktop) request(do func()) error {
	var thawed chan struct{}
	d.locked(func() { thawed = d.thawed })
	if thawed != nil {
		select {
		case <-thawed:
		case <-d.gone:
		}
	}
	if d.isGone() {
		return ErrGone
	}
	d.locked(do)
	return nil
}

// Sync only waits for a frozen desktop, as input arrives at once.
func (d *Desktop) Sync() error { return d.request(func() {}) }

// ReadClipboard returns what was last written.
func (d *Desktop) ReadClipboard(context.Context) (text string, err error) {
	err = d.request(func() { text = d.clipboard })
	return text, err
}

// WriteClipboard replaces the clipboard's text.
func (d *Desktop) WriteClipboard(text string) error {
	if len(text) > desktop.LongestClipboard {
		return desktop.ErrClipboardTooLong
	}
	return d.request(func() { d.clipboard = text })
}
