package picture

import (
	"image"
	"slices"
)

const (
	// groupSide is the side of the squares by which changes that lie close together are grouped.
	groupSide = 16
	// widestCaret, in pixels, tells a caret that fades from a digit.
	widestCaret = 4
	// tallestDigit bounds how far beyond a changing area its clock is taken to reach.
	tallestDigit = 80
)

// Ticking returns the small areas that go on changing throughout a series of snapshots, as a clock or a
// spinner does. It leaves out what blinks, since text appears there, and what changes once or comes to rest.
func Ticking(series []Snapshot) (areas []image.Rectangle) {
	first := series[0]
	if slices.ContainsFunc(series, func(s Snapshot) bool { return s.size != first.size }) {
		return nil
	}
	for _, area := range changedAreas(series) {
		var looks []uint64
		for _, s := range series {
			looks = append(looks, s.hashOf(area))
		}
		goesOn := countDistinct(looks) > 2 && countDistinct(looks[len(looks)/2:]) > 1
		isSmall := area.Dx()*area.Dy() < first.size.X*first.size.Y/10
		if goesOn && isSmall && area.Dx() > widestCaret {
			// A clock's tens and minutes have stood still, to the left of its seconds.
			digit := min(area.Dy(), tallestDigit)
			areas = append(areas, image.Rect(area.Min.X-4*digit, area.Min.Y-digit/2, area.Max.X+digit, area.Max.Y+digit/2))
		}
	}
	return areas
}

func countDistinct(hashes []uint64) int {
	return len(slices.Compact(slices.Sorted(slices.Values(hashes))))
}

// changedAreas returns the bounds of each group of pixels that are not the same in all snapshots.
func changedAreas(series []Snapshot) (areas []image.Rectangle) {
	first := series[0]
	squares := map[image.Point]image.Rectangle{}
	for _, later := range series[1:] {
		for at := range first.differences(later) {
			squares[at.Div(groupSide)] = squares[at.Div(groupSide)].Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
		}
	}
	for start := range squares {
		areas = append(areas, takeGroup(squares, start))
	}
	return areas
}

// takeGroup removes a square and all that touch it, and returns the bounds of their changes.
func takeGroup(squares map[image.Point]image.Rectangle, start image.Point) (bounds image.Rectangle) {
	for queue := []image.Point{start}; len(queue) > 0; queue = queue[1:] {
		changed, found := squares[queue[0]]
		if !found {
			continue
		}
		bounds = bounds.Union(changed)
		delete(squares, queue[0])
		for neighbour := range 9 {
			queue = append(queue, queue[0].Add(image.Pt(neighbour%3-1, neighbour/3-1)))
		}
	}
	return bounds
}
