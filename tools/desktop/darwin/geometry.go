//go:build unix

// Package darwin is the desktop back end for macOS. It is compiled, and has never been run.
// What needs no call to the system also builds on Linux, where it is tested.
package darwin

import "image"

// rect is Core Graphics's CGRect.
type rect struct{ X, Y, Width, Height float64 }

func rectOf(r image.Rectangle) rect {
	return rect{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

func (r rect) rectangle() image.Rectangle {
	return image.Rect(int(r.X), int(r.Y), int(r.X+r.Width), int(r.Y+r.Height))
}

// partOn says which part of a monitor shows some of an area, counted from that monitor's top left,
// and where that goes in a bitmap of the area, which counts from its bottom left.
func partOn(monitor, area image.Rectangle) (source, target rect, shows bool) {
	part := monitor.Intersect(area)
	target = rectOf(part.Sub(area.Min))
	target.Y = float64(area.Max.Y - part.Max.Y)
	return rectOf(part.Sub(monitor.Min)), target, !part.Empty()
}
