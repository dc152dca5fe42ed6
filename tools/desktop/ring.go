package desktop

import (
	"image"
	"image/color"
	"math"
)

// RingSize is the ring's width and height. It is odd, so that it has a centre pixel.
const RingSize = 53

// RingColor is the colour of the ring's main band.
var RingColor = color.RGBA{R: 0xff, G: 0x3d, B: 0x00, A: 0xff}

// Band is a part of the ring, between two distances from its centre.
type Band struct {
	From, To float64
	Colour   color.RGBA
}

var white = color.RGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}

// RingBands are the ring on every back end. Its white and dark edges let it show on any background.
var RingBands = []Band{{16, 17.5, white}, {17.5, 24, RingColor}, {24, 25.4, white}, {25.4, 26.4, color.RGBA{R: 0x20, G: 0x20, B: 0x20, A: 0xff}}}

// RingFrame returns the ring, with each pixel's fourth byte saying whether it is a part of it.
func RingFrame() Frame {
	frame := Frame{Area: image.Rect(0, 0, RingSize, RingSize)}
	for i := range RingSize * RingSize {
		colour := ringPixel(i%RingSize, i/RingSize)
		frame.Pix = append(frame.Pix, colour.B, colour.G, colour.R, colour.A)
	}
	return frame
}

func ringPixel(x, y int) color.RGBA {
	radius := math.Hypot(float64(x-RingSize/2), float64(y-RingSize/2))
	for _, band := range RingBands {
		if radius >= band.From && radius <= band.To {
			return band.Colour
		}
	}
	return color.RGBA{}
}
