//go:build !darwin || cgo

package tray

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

const iconSize = 64

// icon draws a state. Each has a shape of its own as well as a colour.
func icon(s state) []byte {
	const size, samples = iconSize, 3
	colour := map[state]color.NRGBA{
		idle: {R: 0x8a, G: 0x91, B: 0x9c}, running: {R: 0xff, G: 0x4d, B: 0x14}, paused: {R: 0x3b, G: 0x82, B: 0xf6}, waiting: {R: 0xf0, G: 0xa8, B: 0x00},
		recording: {R: 0xe0, G: 0x1b, B: 0x24},
	}[s]
	picture := image.NewNRGBA(image.Rect(0, 0, size, size))
	for i := range size * size {
		x, y, covered := i%size, i/size, 0
		for sample := range samples * samples {
			at := func(pixel, part int) float64 { return (float64(pixel)+(float64(part)+0.5)/samples)*2/size - 1 }
			if s.covers(at(x, sample%samples), at(y, sample/samples)) {
				covered++
			}
		}
		colour.A = uint8(0xff * covered / (samples * samples))
		picture.SetNRGBA(x, y, colour)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // a buffer takes it all
	return file.Bytes()
}

// covers reports whether the icon has ink at a point; both axes run from -1 to 1.
func (s state) covers(x, y float64) bool {
	radius := math.Hypot(x, y)
	if radius > 0.68 {
		return radius < 0.95
	}
	switch s {
	case running:
		return x > -0.28 && math.Abs(y) < (0.5-x)*0.56
	case paused:
		return math.Abs(y) < 0.38 && math.Abs(math.Abs(x)-0.21) < 0.12
	case waiting:
		return math.Abs(x) < 0.12 && (y > -0.48 && y < 0.12 || y > 0.26 && y < 0.48)
	case recording:
		return radius < 0.42
	default:
		return false
	}
}
