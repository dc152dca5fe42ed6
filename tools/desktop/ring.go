package desktop

import (
	"image/color"
	"math"
)

// RingSize is the ring's width and height. It is odd, so that it has a centre pixel.
const RingSize = 53

// RingColor is the colour of the ring's main band.
var RingColor = color.RGBA{R: 0xff, G: 0x3d, B: 0x00, A: 0xff}

// RingPixel draws the ring for every back end. Its white and dark edges let it
// show on any background.
func RingPixel(x, y int) (colour color.RGBA, inside bool) {
	switch radius := math.Hypot(float64(x-RingSize/2), float64(y-RingSize/2)); {
	case radius < 16 || radius > 26.4:
		return color.RGBA{}, false
	case radius > 25.4:
		return color.RGBA{R: 0x20, G: 0x20, B: 0x20, A: 0xff}, true
	case radius < 17.5 || radius > 24:
		return color.RGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}, true
	default:
		return RingColor, true
	}
}
