package e2e

import (
	"fmt"
	"image"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// These are not parallel: on a crowded machine a window is late by more than it is told to be.
func TestTheScreenshotAfterAnActionWaitsForTheScreen(t *testing.T) {
	d := newDesk(t)
	var answer atomic.Pointer[func()]
	d.window.OnClick(func() { go (*answer.Load())() })
	look := func(react func()) (red uint32, note string, took time.Duration) {
		d.window.Paint(0)
		answer.Store(&react)
		shot := lastStep(d.Complete(clickSpot, "screenshot"))
		red, _, _, _ = d.picture(t, shot).At(100, 100).RGBA()
		return red >> 8, shot.Output, shot.FinishedAt.Sub(shot.StartedAt)
	}
	paintAfter := func(delay time.Duration) func() {
		return func() { time.Sleep(delay); d.window.Paint(0xff0000) }
	}
	for _, delay := range []time.Duration{0, 300 * time.Millisecond} {
		red, note, _ := look(paintAfter(delay))
		rig.Equal(t, fmt.Sprint("after ", delay), fmt.Sprint(red, note), "255")
	}

	painted := make(chan struct{})
	red, note, _ := look(func() { paintAfter(2500 * time.Millisecond)(); close(painted) })
	rig.Equal(t, "the slow one is seen, or said to be unchanged", red == 255 != strings.Contains(note, "unchanged"), true)
	<-painted

	var over atomic.Bool
	ended := make(chan struct{})
	animate := func(draw func(frame uint32)) func() {
		return func() {
			for frame := uint32(1); !over.Load(); frame++ {
				draw(frame)
				time.Sleep(5 * time.Millisecond)
			}
			ended <- struct{}{}
		}
	}
	_, note, took := look(animate(func(frame uint32) { d.window.Paint(frame * 0x010305) }))
	over.Store(true)
	<-ended
	rig.Contains(t, note, "still changing")
	rig.Equal(t, "it hit the cap, and not a clock", took > 500*time.Millisecond && took < 10*time.Second, true)

	over.Store(false)
	_, note, _ = look(animate(func(frame uint32) { d.window.Fill(image.Rect(20, 20, 22, 40), frame*0x010305) }))
	over.Store(true)
	<-ended
	rig.Contains(t, note, "unchanged") // a caret is no change
}
