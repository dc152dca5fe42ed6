package picture

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	_ "image/png"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"reins/tools/desktop"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func frameOf(size image.Point, pixel func(x, y int) color.RGBA) desktop.Frame {
	frame := desktop.Frame{Area: image.Rectangle{Max: size}}
	for i := range size.X * size.Y {
		c := pixel(i%size.X, i/size.X)
		frame.Pix = append(frame.Pix, c.B, c.G, c.R, 0)
	}
	return frame
}

func TestScalingKeepsColoursAndPlaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.IntRange(4, 60)
		from, to := image.Pt(2*side.Draw(t, "width"), 2*side.Draw(t, "height")), image.Pt(side.Draw(t, "new width"), side.Draw(t, "new height"))
		corners := [2][2]color.RGBA{{{255, 0, 7, 255}, {0, 255, 0, 255}}, {{1, 2, 255, 255}, {255, 255, 255, 255}}}
		encoded := Encode(frameOf(from, func(x, y int) color.RGBA { return corners[2*y/from.Y][2*x/from.X] }), to)
		decoded, _, err := image.Decode(bytes.NewReader(encoded.Data))
		if err != nil || decoded.Bounds().Size() != to {
			t.Fatalf("decoding gave %v", err)
		}
		for i := range to.X * to.Y {
			x, y := i%to.X, i/to.X
			straddles := 2*x+1 == to.X || 2*y+1 == to.Y
			if got := decoded.At(x, y); !straddles && got != corners[2*y/to.Y][2*x/to.X] {
				t.Fatalf("%d,%d is %v", x, y, got)
			}
		}
	})
}

func TestThinLinesAreAveragedAndNotDropped(t *testing.T) {
	stripes := frameOf(image.Pt(4, 4), func(x, _ int) color.RGBA { return color.RGBA{R: byte(x % 2 * 200)} })
	decoded, _, err := image.Decode(bytes.NewReader(Encode(stripes, image.Pt(2, 2)).Data))
	if err != nil || decoded.At(0, 0) != (color.RGBA{R: 100, A: 255}) {
		t.Errorf("got %v, %v", decoded, err)
	}
}

func TestAnEncoderThatRemembersGivesWhatAFreshOneDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := image.Pt(rapid.IntRange(1, 9).Draw(t, "width"), rapid.IntRange(1, 400).Draw(t, "height"))
		sizes := rapid.SampledFrom([]image.Point{from, image.Pt(5, rapid.IntRange(1, 400).Draw(t, "new height"))})
		frame := frameOf(from, func(x, y int) color.RGBA { return color.RGBA{R: byte(x), G: byte(y)} })
		var encoder Encoder
		var before *Picture
		for range 8 {
			frame.Pix[4*rapid.IntRange(0, from.X*from.Y-1).Draw(t, "pixel")] ^= 0xff
			size := sizes.Draw(t, "size")
			got := encoder.Encode(frame, size)
			if _, _, err := image.Decode(bytes.NewReader(got.Data)); err != nil || !bytes.Equal(got.Data, Encode(frame, size).Data) {
				t.Fatalf("the picture is stale or broken: %v", err)
			}
			if encoder.Encode(frame, size) != got || got == before {
				t.Fatal("a change was missed, or seen where there was none")
			}
			before = got
		}
	})
}

func TestAPhotographBecomesAJPEG(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	size := image.Pt(1277, 791) // no whole number of blocks
	frame := frameOf(size, func(x, y int) color.RGBA {
		return color.RGBA{R: byte(x/6 + random.IntN(8)), G: byte(y/4 + random.IntN(8))}
	})
	var encoder Encoder
	encoder.Encode(frameOf(size, func(int, int) color.RGBA { return color.RGBA{} }), size)
	for round := range 2 {
		frame.Pix[0]++
		encoded := encoder.Encode(frame, size)
		decoded, format, err := image.Decode(bytes.NewReader(encoded.Data))
		if err != nil || encoded.MIME != "image/jpeg" || format != "jpeg" || decoded.Bounds().Size() != size {
			t.Fatalf("round %d gave %s, %s, %v", round, encoded.MIME, format, err)
		}
		for y := range size.Y {
			if red, green, _, _ := decoded.At(y, y).RGBA(); math.Hypot(float64(red>>8)-float64(y/6), float64(green>>8)-float64(y/4)) > 20 {
				t.Fatalf("round %d: row %d is %v", round, y, decoded.At(y, y))
			}
		}
	}
}
