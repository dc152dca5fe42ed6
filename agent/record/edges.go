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

// edges has the height of the step at each pixel of an area.
type edges struct{ *image.Gray }

func edgesOf(frame desktop.Frame) edges {
	e := edges{image.NewGray(frame.Area)}
	brightness := func(i int) int {
		return (int(frame.Pix[4*i]) + 2*int(frame.Pix[4*i+1]) + int(frame.Pix[4*i+2])) / 4
	}
	for i := range e.Pix {
		if (i+1)%e.Stride != 0 {
			step := brightness(i+1) - brightness(i)
			e.Pix[i] = uint8(max(step, -step))
		}
	}
	return e
}

func (e edges) strong(x, y int) bool { return e.GrayAt(x, y).Y >= strongEdge }
func (e edges) weak(x, y int) bool   { return e.GrayAt(x, y).Y >= weakEdge }

// lostIn counts the strong edges in an area, and those of them that other lacks at a distance to the right.
func (e edges) lostIn(other edges, area image.Rectangle, shift int) (lost, all int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if !e.strong(x, y) {
				continue
			}
			all++
			if !other.weak(x+shift, y) {
				lost++
			}
		}
	}
	return lost, all
}

// remainIn reports whether what e shows in an area is still there in other. One changed digit of a dozen is a difference.
func (e edges) remainIn(other edges, area image.Rectangle) bool {
	const tolerated = 100
	lost, all := e.lostIn(other, area.Intersect(e.Rect), 0)
	return lost*tolerated <= all
}

func (e edges) sameAs(other edges, area image.Rectangle) bool {
	return e.remainIn(other, area) && other.remainIn(e, area)
}

// lookAlike reports whether two pictures show the same letters and shapes in an area, in whatever colours.
func lookAlike(a, b *picture, area image.Rectangle) bool {
	return !a.mayDiffer(b, area) || edgesOf(a.frame(area)).sameAs(edgesOf(b.frame(area)), area)
}
