package memory

import (
	"image"
	"slices"
	"time"

	"reins/tools/desktop"
)

// The devices, as a watcher sees them.
const (
	ownDevice = iota
	personDevice
)

type heldKey struct {
	device int
	code   uint32
}

type heldButton struct {
	device int
	button desktop.Button
	window *Window // got the press, and so gets the release; nil for the bare desktop
}

// Held counts the keys and buttons that reins has down.
func (d *Desktop) Held() (count int) {
	d.locked(func() {
		for _, key := range d.keys {
			if key.device == ownDevice {
				count++
			}
		}
		for _, button := range d.buttons {
			if button.device == ownDevice {
				count++
			}
		}
	})
	return count
}

// Move puts the pointer at a point, or as near as the screen allows.
func (d *Desktop) Move(to image.Point) error {
	return d.send(func() func() { return d.move(ownDevice, to) })
}

// Button presses or releases a button. A press that is no notch of the wheel raises its window.
func (d *Desktop) Button(button desktop.Button, down bool) error {
	return d.send(func() func() { return d.button(ownDevice, button, down) })
}

// Key presses or releases a key.
func (d *Desktop) Key(code uint32, down bool) error {
	return d.send(func() func() { return d.key(ownDevice, code, down) })
}

// Pointer returns where the pointer is.
func (d *Desktop) Pointer() (at image.Point, err error) {
	err = d.request(func() { at = d.pointer })
	return at, err
}

// Released reports whether nobody holds the button.
func (d *Desktop) Released(button desktop.Button) (released bool, err error) {
	err = d.request(func() {
		released = !slices.ContainsFunc(d.buttons, func(held heldButton) bool { return held.button == button })
	})
	return released, err
}

// Watch adds a watcher, which is called on the goroutine that sends the input.
func (d *Desktop) Watch(seen func(desktop.Activity)) error {
	return d.request(func() { d.watchers = append(d.watchers, seen) })
}

// Reserve accepts every chord, and keeps none from the windows.
func (d *Desktop) Reserve([]desktop.Key) (owned bool, err error) { return false, d.Sync() }

// send applies input under the lock, and then notifies those who listen without it.
func (d *Desktop) send(apply func() (notify func())) error {
	var notify func()
	if err := d.request(func() { notify = apply() }); err != nil {
		return err
	}
	notify()
	return nil
}

func (d *Desktop) move(device int, to image.Point) (notify func()) {
	d.pointer = image.Pt(min(max(to.X, 0), d.bounds.Max.X-1), min(max(to.Y, 0), d.bounds.Max.Y-1))
	return d.deliver(nil, device, 0, Event{Kind: desktop.Motion})
}

func (d *Desktop) button(device int, button desktop.Button, down bool) (notify func()) {
	if !down {
		var window *Window
		if i := slices.IndexFunc(d.buttons, func(held heldButton) bool { return held.device == device && held.button == button }); i >= 0 {
			window = d.buttons[i].window
			d.buttons = slices.Delete(d.buttons, i, i+1)
		}
		return d.deliver(window, device, uint32(button), Event{Kind: desktop.ButtonUp, Button: button})
	}
	window := d.windowAt(d.pointer)
	notify = d.deliver(window, device, uint32(button), Event{Kind: desktop.ButtonDown, Button: button})
	d.buttons = append(d.buttons, heldButton{device: device, button: button, window: window})
	if window != nil && button < desktop.WheelUp {
		d.raise(window)
	}
	return notify
}

func (d *Desktop) key(device int, code uint32, down bool) (notify func()) {
	event, window, held := Event{Kind: desktop.KeyUp, Key: d.keyboard.keyOf(code)}, d.focus, heldKey{device: device, code: code}
	if down {
		event.Kind, event.Text = desktop.KeyDown, typed(event.Key, d.modifiers())
		if device == ownDevice && d.keyboard.keepsBack(code, idOf(window), d.modifiers()) {
			window = nil
		}
	}
	notify = d.deliver(window, device, code, event)
	d.keys = slices.DeleteFunc(d.keys, func(other heldKey) bool { return other == held })
	if down {
		d.keys = append(d.keys, held)
	}
	return notify
}

func (d *Desktop) modifiers() (modifiers []desktop.Key) {
	for _, held := range d.keys {
		if modifier := desktop.Key(held.code).Modifier(); modifier != 0 {
			modifiers = append(modifiers, modifier)
		}
	}
	return modifiers
}

// deliver completes an event and records it in window, which may be nil.
func (d *Desktop) deliver(window *Window, device int, code uint32, event Event) (notify func()) {
	event.Modifiers, event.At, event.Time, event.Own = d.modifiers(), d.pointer, time.Now(), device == ownDevice
	activity := desktop.Activity{
		Kind: event.Kind, Device: device, Code: code, Key: event.Key,
		Time: uint32(event.Time.UnixMilli()), Own: event.Own, Focus: idOf(d.focus),
	}
	watchers := d.watchers
	var react func(Event)
	if window != nil {
		window.events, react = append(window.events, event), window.react
	}
	return func() {
		for _, seen := range watchers {
			seen(activity)
		}
		if react != nil {
			react(event)
		}
	}
}
