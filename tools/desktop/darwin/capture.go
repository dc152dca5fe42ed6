//go:build darwin

package darwin

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"sync"
	"time"

	"github.com/ebitengine/purego/objc"

	"reins/tools/desktop"
)

// captureWait bounds the wait for ScreenCaptureKit, which does not answer while it asks the person something.
const captureWait = 5 * time.Second

// Capture reads an area of the screen, at one pixel a point.
func (d *Display) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	const blueFirst = 2<<12 | 6
	if area.Empty() {
		return errors.New("the area to read is empty")
	}
	defer autoreleasePool()()
	frame, space := desktop.Frame{Area: area, Pix: make([]byte, 4*area.Dx()*area.Dy())}, newColourSpace()
	defer release(space)
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&frame.Pix[0])
	bitmap := newBitmap(&frame.Pix[0], area.Dx(), area.Dy(), 8, 4*area.Dx(), space, blueFirst)
	if bitmap == 0 {
		return errors.New("macOS made no bitmap")
	}
	var err error
	if newScreenImage != nil {
		err = drawWindowList(bitmap, area.Add(origin()))
	} else {
		err = d.kit.draw(bitmap, area.Add(origin()), d.Layout())
	}
	release(bitmap)
	if err != nil {
		return fmt.Errorf("the screen cannot be read: %w", err)
	}
	use(frame)
	return nil
}

func drawWindowList(bitmap ref, area image.Rectangle) error {
	const onScreen = 1
	picture := newScreenImage(rectOf(area), onScreen, 0, 0)
	if picture == 0 {
		return errors.New("macOS made no picture")
	}
	defer release(picture)
	drawImage(bitmap, rectOf(area.Sub(area.Min)), picture)
	return nil
}

// captureKit reads the screen with ScreenCaptureKit, one monitor at a time.
type captureKit struct {
	mu sync.Mutex
	// content lists the monitors. It is slow to get, so it is kept for as long as their layout is the same.
	content ref
	layout  uint64
}

func (k *captureKit) draw(bitmap ref, area image.Rectangle, layout uint64) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.layout != layout {
		send(k.content, "release")
		k.content, err = await(func(done objc.Block) {
			send(class("SCShareableContent"), "getShareableContentWithCompletionHandler:", done)
		})
		k.layout = layout
	}
	if err == nil {
		err = k.drawMonitors(bitmap, area)
	}
	if err != nil {
		k.layout = 0 // no layout's, so that the next try lists the monitors again
	}
	return err
}

func (k *captureKit) drawMonitors(bitmap ref, area image.Rectangle) error {
	displays := itemsOf(send(k.content, "displays"))
	if len(displays) == 0 {
		return errors.New("no monitor is on")
	}
	for _, display := range displays {
		source, target, shows := partOn(displayBounds(uint32(send(display, "displayID"))).rectangle(), area)
		if !shows {
			continue
		}
		none := send(class("NSArray"), "array")
		filter := send(send(send(class("SCContentFilter"), "alloc"), "initWithDisplay:excludingApplications:exceptingWindows:", display, none, none), "autorelease")
		settings := send(send(class("SCStreamConfiguration"), "new"), "autorelease")
		send(settings, "setSourceRect:", source)
		send(settings, "setWidth:", int(source.Width))
		send(settings, "setHeight:", int(source.Height))
		send(settings, "setShowsCursor:", false)
		picture, err := await(func(done objc.Block) {
			send(class("SCScreenshotManager"), "captureImageWithFilter:configuration:completionHandler:", filter, settings, done)
		})
		if err != nil {
			return err
		}
		drawImage(bitmap, target, picture)
		release(picture)
	}
	return nil
}

// await makes a call that ends in a completion handler, and returns the object that this was given. The caller releases it.
func await(call func(done objc.Block)) (ref, error) {
	type answer struct {
		object  ref
		failure string
	}
	answered := make(chan answer, 1)
	// Both arguments last only until the handler returns.
	done := objc.NewBlock(func(_ objc.Block, object, failure ref) {
		answered <- answer{send(object, "retain"), textOf(send(failure, "localizedDescription"))}
	})
	defer done.Release() // the framework holds a copy for as long as it needs one
	call(done)
	select {
	case got := <-answered:
		if got.object == 0 {
			return 0, fmt.Errorf("ScreenCaptureKit refused: %s", got.failure)
		}
		return got.object, nil
	case <-time.After(captureWait):
		return 0, fmt.Errorf("ScreenCaptureKit has not answered for %s: macOS may be asking for permission", captureWait)
	}
}
