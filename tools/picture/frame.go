package picture

import (
	"image"

	"reins/tools/desktop"
)

// Crop copies an area out of a frame that holds it.
func Crop(frame desktop.Frame, area image.Rectangle) desktop.Frame {
	part := desktop.Frame{Area: area, Pix: make([]byte, 0, 4*area.Dx()*area.Dy())}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		start := 4 * ((y-frame.Area.Min.Y)*frame.Area.Dx() + area.Min.X - frame.Area.Min.X)
		part.Pix = append(part.Pix, frame.Pix[start:start+4*area.Dx()]...)
	}
	return part
}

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

// FrameOf is the reverse of Image, for a picture whose rows are packed. It takes the picture's memory.
func FrameOf(picture *image.RGBA) desktop.Frame {
	for i := 0; i < len(picture.Pix); i += 4 {
		picture.Pix[i], picture.Pix[i+2] = picture.Pix[i+2], picture.Pix[i]
	}
	return desktop.Frame{Area: picture.Rect, Pix: picture.Pix}
}
