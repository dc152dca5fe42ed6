package memory

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"slices"
	"sync"
	"time"

	"reins/tools/desktop"
)

// Ring is one showing of the ring.
type Ring struct {
	Center image.Point
	Shown  time.Time
	Hidden time.Time // zero while it is on the screen
}

// Rings returns every showing of the ring, the oldest first.
func (d *Desktop) Rings() (rings []Ring) {
	d.locked(func() { rings = slices.Clone(d.rings) })
	return rings
}

// RingShown reports whether the ring is on the screen.
func (d *Desktop) RingShown() (shown bool) {
	d.locked(func() { shown = d.visibleRing() != nil })
	return shown
}

func (d *Desktop) visibleRing() *Ring {
	if last := len(d.rings) - 1; last >= 0 && d.rings[last].Hidden.IsZero() {
		return &d.rings[last]
	}
	return nil
}

// ShowRing draws the ring above all windows.
func (d *Desktop) ShowRing(center image.Point) error {
	return d.request(func() {
		d.hideRing()
		d.rings, d.screen = append(d.rings, Ring{Center: center, Shown: time.Now()}), nil
	})
}

// RaiseRing has nothing to do, as no window can cover the ring.
func (d *Desktop) RaiseRing() error { return d.Sync() }

// HideRing takes the ring off the screen.
func (d *Desktop) HideRing() error { return d.request(d.hideRing) }

func (d *Desktop) hideRing() {
	if ring := d.visibleRing(); ring != nil {
		ring.Hidden, d.screen = time.Now(), nil
	}
}

// Resize changes the screen's size, and with it the layout.
func (d *Desktop) Resize(size image.Point) {
	d.locked(func() {
		d.bounds, d.screen = image.Rectangle{Max: size}, nil
		d.layout++
	})
}

// Bounds returns the screen's area.
func (d *Desktop) Bounds() (bounds image.Rectangle) {
	d.locked(func() { bounds = d.bounds })
	return bounds
}

// Layout changes with each Resize.
func (d *Desktop) Layout() (layout uint64) {
	d.locked(func() { layout = d.layout })
	return layout
}

// Monitors returns the one monitor.
func (d *Desktop) Monitors() (monitors []image.Rectangle, err error) {
	err = d.request(func() { monitors = []image.Rectangle{d.bounds} })
	return monitors, err
}

// KeepAwake has nothing to do, as there is no screen saver.
func (d *Desktop) KeepAwake() {}

// Capture shows the windows and the ring on a black background.
func (d *Desktop) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	var screen desktop.Frame
	err := d.request(func() {
		if d.screen == nil {
			d.screen = new(d.draw())
		}
		screen = *d.screen
	})
	switch {
	case err != nil:
		return err
	case area.Empty() || !area.In(screen.Area):
		return fmt.Errorf("the area %v is not on the screen", area)
	case area == screen.Area:
		use(screen)
	default:
		use(screen.Crop(area))
	}
	return nil
}

// draw returns new memory each time, so that a frame stays valid without the lock.
func (d *Desktop) draw() desktop.Frame {
	screen := desktop.Frame{Area: d.bounds, Pix: make([]byte, 4*d.bounds.Dx()*d.bounds.Dy())}
	for _, w := range slices.Backward(d.windows) {
		if w.info.Hidden {
			continue
		}
		for _, patch := range w.patches {
			fill(screen, patch.area.Add(w.info.Bounds.Min).Intersect(w.info.Bounds), patch.colour)
		}
	}
	if ring := d.visibleRing(); ring != nil {
		corner := ring.Center.Sub(image.Pt(desktop.RingSize/2, desktop.RingSize/2))
		for i, pixel := range ringPixels() {
			if at := corner.Add(image.Pt(i%desktop.RingSize, i/desktop.RingSize)); pixel[3] != 0 && at.In(screen.Area) {
				copy(screen.Pix[4*(at.Y*screen.Area.Dx()+at.X):], pixel[:3])
			}
		}
	}
	return screen
}

var ringPixels = sync.OnceValue(func() [][]byte { return slices.Collect(slices.Chunk(desktop.RingFrame().Pix, 4)) })

func fill(screen desktop.Frame, area image.Rectangle, colour color.RGBA) {
	area = area.Intersect(screen.Area)
	row := bytes.Repeat([]byte{colour.B, colour.G, colour.R, 0}, area.Dx())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		copy(screen.Pix[4*(y*screen.Area.Dx()+area.Min.X):], row)
	}
}
