package seat

import (
	"bytes"
	"image"

	"reins/tools/desktop"
)

// largestCaret bounds a change that does not count as one.
var largestCaret = image.Rect(0, 0, 4, 80)

// mirror is a copy of the screen as it was last seen.
type mirror struct {
	frame desktop.Frame
}

// update returns the areas in which the screen differs from the copy, outside and inside of apart. A caret is no difference.
func (m *mirror) update(now desktop.Frame, apart image.Rectangle) (outside, inside image.Rectangle) {
	if m.frame.Area != now.Area {
		m.frame = desktop.Frame{Area: now.Area, Pix: bytes.Clone(now.Pix)}
		return now.Area, inside
	}
	width := now.Area.Dx()
	apart = apart.Intersect(now.Area).Sub(now.Area.Min)
	for y := range now.Area.Dy() {
		was, is := m.frame.Pix[4*y*width:][:4*width], now.Pix[4*y*width:][:4*width]
		if bytes.Equal(was, is) {
			continue
		}
		difference := func(from, to int) image.Rectangle {
			first, end := differingPixels(was[4*from:4*to], is[4*from:4*to])
			return image.Rect(from+first, y, from+end, y+1).Add(now.Area.Min)
		}
		if y >= apart.Min.Y && y < apart.Max.Y {
			outside = outside.Union(difference(0, apart.Min.X)).Union(difference(apart.Max.X, width))
			inside = inside.Union(difference(apart.Min.X, apart.Max.X))
		} else {
			outside = outside.Union(difference(0, width))
		}
		copy(was, is)
	}
	return unlessCaret(outside), unlessCaret(inside)
}

// differingPixels returns the first pixel in which two rows differ, and the one after the last.
func differingPixels(was, is []byte) (first, end int) {
	if bytes.Equal(was, is) {
		return 0, 0
	}
	end = len(is) / 4
	for [4]byte(was[4*first:]) == [4]byte(is[4*first:]) {
		first++
	}
	for [4]byte(was[4*end-4:]) == [4]byte(is[4*end-4:]) {
		end--
	}
	return first, end
}

func unlessCaret(change image.Rectangle) image.Rectangle {
	if change.Sub(change.Min).In(largestCaret) {
		return image.Rectangle{}
	}
	return change
}
