package e2e

import (
	"fmt"
	"image"
	"image/color"
	_ "image/png"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

const ringDelay = 300 * time.Millisecond

// ringWatch looks at the screen's pixels as fast as it can, up to the next press.
type ringWatch struct {
	// The ring appeared between lastAbsent and firstSeen.
	lastAbsent, firstSeen time.Time
	press                 rig.Received
}

func (d desk) watchRing(t *testing.T, at image.Point, since time.Time) (w ringWatch) {
	t.Helper()
	w.lastAbsent = since
	before := len(d.window.Clicks())
	rig.Eventually(t, "the press", func() bool {
		asked := time.Now()
		if d.screen.HasRing(at) && w.firstSeen.IsZero() {
			w.firstSeen = time.Now()
		} else if w.firstSeen.IsZero() {
			w.lastAbsent = asked
		}
		return len(d.window.Clicks()) > before
	})
	w.press = d.window.Clicks()[before]
	return w
}

// check gives the ring the benefit of the time between two looks, so that a busy machine cannot fail it.
func (w ringWatch) check(t *testing.T, at image.Point, delay time.Duration) {
	t.Helper()
	rig.Equal(t, "where the press landed", w.press.At, at)
	if w.firstSeen.IsZero() {
		t.Fatal("a press came with no ring")
	}
	if shown := w.press.When.Sub(w.lastAbsent); shown < delay {
		t.Errorf("the press came at most %s after the ring", shown)
	}
}

func TestRingComesBeforeEveryKindOfPress(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for i, step := range []string{
		"click: {x: %d, y: 300}", "click: {x: %d, y: 300, count: 2}", "click: {x: %d, y: 300, button: right, keys: ctrl}",
		"drag: {x: %d, y: 300, to_x: 100, to_y: 500}", "mouse_down: {x: %d, y: 300}",
	} {
		at := image.Pt(150+100*i, 300)
		d.window.Forget()
		since := time.Now()
		id := d.Script(fmt.Sprintf(step, at.X))
		d.watchRing(t, at, since).check(t, at, ringDelay)
		d.Ended(id, "completed")
		d.awaitNothingHeld(t)
		rig.Equal(t, "the ring after the run", d.screen.HasRing(at), false)
		rig.Equal(t, "the window kept the focus", d.window.Focused(), true)
	}
}

func TestEachClickAtOnePlaceGetsItsOwnDelay(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Complete(clickSpot, clickSpot, clickSpot)
	d.window.Flush()
	clicks := d.window.Clicks()
	rig.Equal(t, "clicks", len(clicks), 3)
	for i := 1; i < len(clicks); i++ {
		if gap := clicks[i].ServerTime - clicks[i-1].ServerTime; gap < 300 {
			t.Errorf("click %d came %d ms after the one before", i+1, gap)
		}
	}
}

func TestRingStartsAgainAfterAPause(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "ring_delay: 1s")
	d.Serve()
	id := d.Script(clickSpot)
	d.awaitRing(t, spot)
	d.Control(id, "pause")
	rig.Eventually(t, "the ring to go", func() bool { return !d.screen.HasRing(spot) })
	time.Sleep(1200 * time.Millisecond)
	rig.Equal(t, "clicks while paused", len(d.window.Clicks()), 0)
	since := time.Now()
	d.Control(id, "resume")
	d.watchRing(t, spot, since).check(t, spot, time.Second)
	d.Ended(id, "completed")
}

func TestRingShowsOverAMenuAndLetsTheClickThrough(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.window = d.screen.RecorderWith(rig.RecorderOptions{Bounds: image.Rect(200, 200, 400, 400), Popup: true})
	since := time.Now()
	d.Script(clickSpot)
	d.watchRing(t, spot, since).check(t, spot, ringDelay)
}

func (d desk) picture(t *testing.T, step store.Step) image.Image {
	t.Helper()
	picture, _, err := image.Decode(strings.NewReader(d.HTTP("GET", fmt.Sprint("/api/screenshots/", step.Screenshot.ID), "").Body))
	rig.Must(t, err)
	return picture
}

func TestRingIsInNoScreenshot(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.window.NeverRepaint()
	paper := color.RGBA{R: rig.Paper >> 16, G: rig.Paper >> 8 & 0xff, B: rig.Paper & 0xff, A: 0xff}
	for _, step := range d.Complete(clickSpot, "screenshot:", clickSpot, clickSpot, "screenshot:").Steps {
		picture := d.picture(t, step)
		// Left of the pointer, which this server draws into the picture.
		for x := spot.X - 40; x < spot.X-10; x++ {
			if got := color.RGBAModel.Convert(picture.At(x, spot.Y)); got != paper {
				t.Fatalf("step %d shows %v at x=%d", step.N, got, x)
			}
		}
	}
}
