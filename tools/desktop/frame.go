package desktop

import "image"

// Frame is a picture of four bytes a pixel: blue, green, red and one unused.
type Frame struct {
	Area image.Rectangle // the part of the screen shown; rows are packed
	Pix  []byte
}

// FrameOf converts a picture in place, so the picture must not be used afterwards. Its rows must be packed.
func FrameOf(picture *image.RGBA) Frame {
	for i := 0; i < len(picture.Pix); i += 4 {
		picture.Pix[i], picture.Pix[i+2] = picture.Pix[i+2], picture.Pix[i]
	}
	return Frame{Area: picture.Rect, Pix: picture.Pix}
}

// Crop copies an area out of a frame that holds it.
func (f Frame) Crop(area image.Rectangle) Frame {
	part := Frame{Area: area, Pix: make([]byte, 0, 4*area.Dx()*area.Dy())}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		start := 4 * ((y-f.Area.Min.Y)*f.Area.Dx() + area.Min.X - f.Area.Min.X)
		part.Pix = append(part.Pix, f.Pix[start:start+4*area.Dx()]...)
	}
	return part
}
