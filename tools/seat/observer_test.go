package seat_test

import (
	"image"
	"image/color"
	"testing"
	"time"

	"reins/tools/desktop"
	"reins/tools/seat"
)

func TestSettleWaitsForTheScreenAfterAnAction(t *testing.T) {
	patch, caret := image.Rect(10, 10, 60, 60), image.Rect(10, 10, 12, 30)
	write := func(f *fixture) error { return f.write("a") }
	move := func(f *fixture) error { f.Launching(); return f.Move(f.ctx, inMail) }
	launch := func(f *fixture) error { f.Launching(); f.Started(0); return nil }
	for name, c := range map[string]struct {
		act func(*fixture) error
		// The area is repainted every 50 ms from the first time to the last.
		area        image.Rectangle
		first, last time.Duration
		want        seat.Stillness
		after       time.Duration
	}{
		"no effect":                {act: write, want: seat.Unchanged, after: 400 * ms},
		"a slow answer":            {act: write, area: patch, first: 305 * ms, last: 305 * ms, want: seat.Still, after: 410 * ms},
		"a short animation":        {act: write, area: patch, first: 5 * ms, last: 605 * ms, want: seat.Still, after: 710 * ms},
		"a video":                  {act: write, area: patch, first: 5 * ms, last: 2000 * ms, want: seat.Moving, after: 1010 * ms},
		"a blinking caret":         {act: write, area: caret, first: 5 * ms, last: 2000 * ms, want: seat.Unchanged, after: 400 * ms},
		"a move needs none":        {act: move, want: seat.Still, after: 100 * ms},
		"a program with no window": {act: launch, area: patch, first: 2005 * ms, last: 2005 * ms, want: seat.Still, after: 3000 * ms},
		"a program that hides":     {act: launch, want: seat.Unchanged, after: 3000 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			withSeat(t, func(t *testing.T, f *fixture) {
				must(t, c.act(f))
				acted := time.Now()
				for at := c.first; at <= c.last; at += 50 * ms {
					time.AfterFunc(at, func() { f.notes.Paint(c.area, color.RGBA{R: uint8(at / (50 * ms))}) })
				}
				got, err := f.Settle(f.ctx)
				must(t, err)
				equal(t, "stillness", got, c.want)
				equal(t, "the wait", time.Since(acted).String(), c.after.String())
			})
		})
	}
}

func TestQuietDoesNotWaitForAFirstChange(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		must(t, f.write("a"))
		acted := time.Now()
		must(t, f.Quiet(f.ctx))
		equal(t, "the wait", time.Since(acted), 100*time.Millisecond)
	})
}

func TestPicturesChangeOnlyWithTheScreen(t *testing.T) {
	withSeat(t, func(t *testing.T, f *fixture) {
		screen := f.desk.Bounds()
		first, err := f.Picture(f.ctx, screen, screen.Size())
		must(t, err)

		must(t, f.Click(f.ctx, inNotes, desktop.Left, 1, nil))
		second, err := f.Picture(f.ctx, screen, screen.Size())
		must(t, err)
		equal(t, "the picture is reused", second == first, true)

		f.notes.Paint(screen, red)
		third, err := f.Picture(f.ctx, screen, screen.Size())
		must(t, err)
		equal(t, "the picture is new", third != first, true)
	})
}
