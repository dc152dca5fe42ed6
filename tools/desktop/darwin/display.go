//go:build darwin

package darwin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"image"
	"image/png"
	"sync"

	"reins/tools/desktop"
)

// Display is a desktop.Desktop and a desktop.Watcher. It counts in points, from the corner of the box around all monitors.
type Display struct {
	inputState
	watcher
	kit   captureKit
	ring  ref // 0 until the first ring
	gone  chan struct{}
	close func()
}

var (
	_ desktop.Desktop = (*Display)(nil)
	_ desktop.Watcher = (*Display)(nil)
)

// Each prompt is raised once, as Open is tried at every look at the status.
var (
	promptForInput = sync.OnceFunc(func() {
		isTrusted(send(class("NSDictionary"), "dictionaryWithObject:forKey:", constant("kCFBooleanTrue"), constant("kAXTrustedCheckOptionPrompt")))
	})
	promptForScreen = sync.OnceFunc(func() { askToCapture() })
)

// Open fails, with the way through the settings, until reins has both permissions.
func Open() (*Display, error) {
	if err := load(); err != nil {
		return nil, err
	}
	defer autoreleasePool()()
	const walk = "step %d of 2: in System Settings, open Privacy & Security, then %s, and switch on reins, or the terminal that started it; then run `reins quit` and `reins doctor`"
	if !isTrusted(0) {
		promptForInput()
		return nil, fmt.Errorf("reins may not use the mouse and keyboard yet; "+walk, 1, "Accessibility")
	}
	if !mayCapture() {
		promptForScreen()
		return nil, fmt.Errorf("reins may not see the screen yet; "+walk, 2, "Screen Recording")
	}
	d := &Display{gone: make(chan struct{})}
	d.close = sync.OnceFunc(func() { close(d.gone) })
	return d, nil
}

// Gone is closed by Close.
func (d *Display) Gone() <-chan struct{} { return d.gone }

// Close closes Gone. The event tap stays until the process ends.
func (d *Display) Close() { d.close() }

// monitors are in the system's coordinates, the main one first.
func monitors() (list []image.Rectangle, box image.Rectangle) {
	var displays [32]uint32
	var count uint32
	listDisplays(uint32(len(displays)), &displays[0], &count)
	for _, display := range displays[:count] {
		area := displayBounds(display).rectangle()
		list, box = append(list, area), box.Union(area)
	}
	return list, box
}

func origin() image.Point {
	_, box := monitors()
	return box.Min
}

// Bounds returns the box around all monitors.
func (*Display) Bounds() image.Rectangle {
	_, box := monitors()
	return box.Sub(box.Min)
}

// Monitors returns each monitor's part of the screen.
func (*Display) Monitors() ([]image.Rectangle, error) {
	list, box := monitors()
	for i := range list {
		list[i] = list[i].Sub(box.Min)
	}
	return list, nil
}

// Layout is a hash of the monitors.
func (*Display) Layout() uint64 {
	list, _ := monitors()
	hash := fnv.New64()
	fmt.Fprint(hash, list)
	return hash.Sum64() | 1
}

// KeepAwake starts the display's idle time afresh.
func (*Display) KeepAwake() {
	defer autoreleasePool()()
	declareUserActive(text("A reins task is working"), 0, new(uint32))
}

func newRing() ref {
	const borderless, buffered, aboveMenus, everySpace = 0, 2, 1000, 1 | 1<<8
	pixels := desktop.RingFrame()
	picture := &image.RGBA{Pix: pixels.Pix, Stride: 4 * desktop.RingSize, Rect: pixels.Area}
	desktop.FrameOf(picture) // which swaps red and blue back
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // a buffer takes all
	face := send(send(class("NSImage"), "alloc"), "initWithData:", send(class("NSData"), "dataWithBytes:length:", &file.Bytes()[0], file.Len()))
	window := send(send(class("NSWindow"), "alloc"), "initWithContentRect:styleMask:backing:defer:", rect{Width: desktop.RingSize, Height: desktop.RingSize}, borderless, buffered, false)
	send(window, "setContentView:", send(class("NSImageView"), "imageViewWithImage:", face))
	send(window, "setOpaque:", false)
	send(window, "setBackgroundColor:", send(class("NSColor"), "clearColor"))
	send(window, "setIgnoresMouseEvents:", true)
	send(window, "setLevel:", aboveMenus)
	send(window, "setCollectionBehavior:", everySpace)
	return window
}

// ShowRing puts the ring around a point.
func (d *Display) ShowRing(center image.Point) error {
	list, box := monitors()
	if len(list) == 0 {
		return errors.New("no monitor is on")
	}
	center = center.Add(box.Min)
	OnMain(func() {
		if d.ring == 0 {
			d.ring = newRing()
		}
		// AppKit counts upwards, from the foot of the main monitor.
		send(d.ring, "setFrameTopLeftPoint:", point{float64(center.X - desktop.RingSize/2), float64(list[0].Dy() - center.Y + desktop.RingSize/2)})
		send(d.ring, "orderFrontRegardless")
		send(class("CATransaction"), "flush")
	})
	return nil
}

// RaiseRing has nothing to do: menus lie below the ring's level.
func (*Display) RaiseRing() error { return nil }

// HideRing takes it away.
func (d *Display) HideRing() error {
	if d.ring != 0 {
		OnMain(func() { send(d.ring, "orderOut:", 0) })
	}
	return nil
}

const plainText = "public.utf8-plain-text"

// ReadClipboard returns the clipboard's text.
func (*Display) ReadClipboard(context.Context) (string, error) {
	defer autoreleasePool()()
	held := textOf(send(send(class("NSPasteboard"), "generalPasteboard"), "stringForType:", text(plainText)))
	if len(held) > desktop.LongestClipboard {
		return "", desktop.ErrClipboardTooLong
	}
	return held, nil
}

// WriteClipboard replaces it.
func (*Display) WriteClipboard(content string) error {
	defer autoreleasePool()()
	board := send(class("NSPasteboard"), "generalPasteboard")
	send(board, "clearContents")
	if send(board, "setString:forType:", text(content), text(plainText))&1 == 0 {
		return errors.New("the clipboard did not take the text")
	}
	return nil
}
