package record

import (
	"image"
	"image/draw"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// fieldWith draws a text with its caret. Nothing is hinted, so that letters stand at fractions of a pixel.
func fieldWith(t *testing.T, file []byte, size float64, text string) edges {
	parsed, err := opentype.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	if err != nil {
		t.Fatal(err)
	}
	canvas := image.NewRGBA(image.Rect(0, 0, 600, 60))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	drawer := font.Drawer{Dst: canvas, Src: image.Black, Face: face, Dot: fixed.P(10, 40)}
	drawer.DrawString(text)
	caret := drawer.Dot.X.Ceil()
	draw.Draw(canvas, image.Rect(caret, 40-int(size), caret+1, 40+int(size)/4), image.Black, image.Point{}, draw.Src)
	return edgesOf(frameOf(canvas))
}

func TestAMaskIsNeverTakenForLetters(t *testing.T) {
	for _, file := range [][]byte{goregular.TTF, gomono.TTF} {
		for _, size := range []float64{11, 13, 14.5, 16, 20, 28} {
			empty := fieldWith(t, file, size, "")
			for _, mask := range []string{"*", "•", "●", "x", " "} {
				for _, length := range []int{4, 6, 9, 20} {
					if echoOf(empty, fieldWith(t, file, size, strings.Repeat(mask, length)), length) == letterEcho {
						t.Errorf("%d of %q at size %v passed for letters", length, mask, size)
					}
				}
			}
			for _, text := range []string{"Ada", "Rome", "491.17", "A-100", "1001", "2027-01-04", "Grace Hopper", "minimum", "ada@example.org"} {
				if got := echoOf(empty, fieldWith(t, file, size, text), len(text)); got != letterEcho {
					t.Errorf("%q at size %v: got %d", text, size, got)
				}
			}
		}
	}
}
