package seat

import (
	"image"

	"reins/tools/desktop"
)

// crop copies an area out of a frame that holds it.
func crop(frame desktop.Frame, area image.Rectangle) desktop.Frame {
	part := desktop.Frame{Area: area, Pix: make([]byte, 0, 4*area.Dx()*area.Dy())}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		start := 4 * ((y-frame.Area.Min.Y)*frame.Area.Dx() + area.Min.X - frame.Area.Min.X)
		part.Pix = append(part.Pix, frame.Pix[start:start+4*area.Dx()]...)
	}
	return part
}

// alike overlooks a blinking caret and a hover highlight, but not another label.
func alike(a, b desktop.Frame) bool {
	const visibleStep, changedShare = 48, 0.02
	changed := 0
	for i := 0; i < len(a.Pix); i += 4 {
		for channel := i; channel < i+3; channel++ {
			if step := int(a.Pix[channel]) - int(b.Pix[channel]); max(step, -step) > visibleStep {
				changed++
				break
			}
		}
	}
	return float64(changed) <= changedShare*float64(len(a.Pix)/4)
}
