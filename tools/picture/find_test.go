package picture

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"reins/tools/desktop"
)

func paint(on *image.RGBA, area image.Rectangle, grey uint8) {
	draw.Draw(on, area, image.NewUniform(color.Gray{Y: grey}), image.Point{}, draw.Src)
}

// button draws a frame with one letter of three strokes in it.
func button(on *image.RGBA, at image.Point, frame, face uint8) {
	paint(on, image.Rect(0, 0, 60, 24).Add(at), frame)
	paint(on, image.Rect(2, 2, 58, 22).Add(at), face)
	for _, stroke := range []image.Rectangle{image.Rect(20, 7, 22, 17), image.Rect(20, 7, 28, 8), image.Rect(20, 12, 26, 13)} {
		paint(on, stroke.Add(at), 0)
	}
}

func TestFind(t *testing.T) {
	sample := image.NewRGBA(image.Rect(0, 0, 60, 24))
	button(sample, image.Point{}, 120, 230)
	whole, _ := NewPatch(sample)
	letters, err := NewPatch(Lettering(sample))
	if err != nil {
		t.Fatal(err)
	}
	at := image.Pt(140, 76) // in the last place where it fits
	for name, c := range map[string]struct {
		change         func(*image.RGBA)
		whole, letters int
	}{
		"as it was":      {func(*image.RGBA) {}, 1, 1},
		"under a hover":  {func(s *image.RGBA) { button(s, at, 120, 255) }, 1, 1},
		"with a caret":   {func(s *image.RGBA) { paint(s, image.Rect(30, 4, 31, 20).Add(at), 0) }, 1, 1},
		"with the focus": {func(s *image.RGBA) { button(s, at, 0, 230) }, 0, 1},
		"another letter": {func(s *image.RGBA) { paint(s, image.Rect(20, 16, 28, 17).Add(at), 0) }, 0, 0},
		"twice":          {func(s *image.RGBA) { button(s, image.Point{}, 120, 230) }, 2, 2},
	} {
		screen := image.NewRGBA(image.Rect(0, 0, 200, 100))
		paint(screen, screen.Rect, 200)
		button(screen, at, 120, 230)
		c.change(screen)
		frame := desktop.FrameOf(screen)
		found := letters.Find(frame)
		if got := fmt.Sprint(len(whole.Find(frame)), len(found)); got != fmt.Sprint(c.whole, c.letters) || len(found) > 0 && found[len(found)-1].Min != at {
			t.Errorf("%s: found %s times, at %v", name, got, found)
		}
	}
	paint(sample, sample.Rect, 230)
	if _, err := NewPatch(sample); !errors.Is(err, ErrPlain) {
		t.Errorf("a blank patch gave %v", err)
	}
}
