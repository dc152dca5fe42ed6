package record

import (
	"image"

	"reins/tools/desktop"
)

// Edges are steps in brightness from one pixel to the next on its right. They outline letters and icons,
// and stay where they are when a control is highlighted. A strong edge counts as lost only if not even
// a weak one is left, which allows for smoothing against another background.
const (
	strongEdge = 64
	weakEdge   = 20
)

// edges is an area's brightness, from which they are read.
type edges struct{ *image.Gray }

func edgesOf(frame desktop.Frame) edges {
	e := edges{image.NewGray(frame.Area)}
	for i := range e.Pix {
		e.Pix[i] = uint8((int(frame.Pix[4*i]) + 2*int(frame.Pix[4*i+1]) + int(frame.Pix[4*i+2])) / 4)
	}
	return e
}

// step is 0 outside the area.
func (e edges) step(x, y int) int {
	if x < e.Rect.Min.X || x+1 >= e.Rect.Max.X || y < e.Rect.Min.Y || y >= e.Rect.Max.Y {
		return 0
	}
	i := e.PixOffset(x, y)
	step := int(e.Pix[i+1]) - int(e.Pix[i])
	return max(step, -step)
}

func (e edges) strong(x, y int) bool { return e.step(x, y) >= strongEdge }
func (e edges) weak(x, y int) bool   { return e.step(x, y) >= weakEdge }

// remainIn reports whether what e shows in an area is still there in other. One changed digit of a dozen is a difference.
func (e edges) remainIn(other edges, area image.Rectangle) bool {
	const tolerated = 100
	lost, all := 0, 0
	area = area.Intersect(e.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if !e.strong(x, y) {
				continue
			}
			all++
			if !other.weak(x, y) {
				lost++
			}
		}
	}
	return lost*tolerated <= all
}

func (e edges) sameAs(other edges, area image.Rectangle) bool {
	return e.remainIn(other, area) && other.remainIn(e, area)
}

// lookAlike reports whether two pictures show the same letters and shapes in an area, in whatever colours.
func lookAlike(a, b *picture, area image.Rectangle) bool {
	return !a.mayDiffer(b, area) || edgesOf(a.frame(area)).sameAs(edgesOf(b.frame(area)), area)
}
