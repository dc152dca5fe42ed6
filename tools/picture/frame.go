package picture

import (
	"image"

	"reins/tools/desktop"
)

// Alike overlooks a blinking caret and a hover highlight, but not another label.
func Alike(a, b desktop.Frame) bool {
	const changedShare = 0.02
	changed := 0
	for i := 0; i < len(a.Pix); i += 4 {
		if !near([3]byte(a.Pix[i:]), b.Pix[i:]) {
			changed++
		}
	}
	return float64(changed) <= changedShare*float64(len(a.Pix)/4)
}

// Image copies a frame into the standard library's form.
func Image(frame desktop.Frame) *image.RGBA {
	out := image.NewRGBA(image.Rectangle{Max: frame.Area.Size()})
	for i := 0; i < len(out.Pix); i += 4 {
		out.Pix[i], out.Pix[i+1], out.Pix[i+2], out.Pix[i+3] = frame.Pix[i+2], frame.Pix[i+1], frame.Pix[i], 0xff
	}
	return out
}
