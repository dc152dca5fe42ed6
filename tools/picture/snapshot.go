package picture

import (
	"hash/maphash"
	"image"
	"slices"

	"reins/tools/desktop"
)

// Snapshot is a screen at one byte a pixel: enough to tell where two differ, and small enough to keep several.
// The zero value is no screen.
type Snapshot struct {
	size   image.Point
	pixels []byte
}

// Take replaces the snapshot with one of a frame.
func (s *Snapshot) Take(frame desktop.Frame) {
	s.size, s.pixels = frame.Area.Size(), make([]byte, len(frame.Pix)/4)
	for i := range s.pixels {
		// Odd weights with an odd sum let no change of one colour, or of a grey, go unseen.
		pixel := frame.Pix[4*i:][:3]
		s.pixels[i] = pixel[0] + 5*pixel[1] + 23*pixel[2]
	}
}

// ChangedShare returns the share of pixels that differ, from 0 to 1.
func (s *Snapshot) ChangedShare(other Snapshot) float64 {
	if s.size != other.size {
		return 1
	}
	changed := 0
	for i, pixel := range s.pixels {
		if pixel != other.pixels[i] {
			changed++
		}
	}
	return float64(changed) / float64(max(1, len(s.pixels)))
}

// Hash stands for all but the ignored areas. It is good within this process.
func (s *Snapshot) Hash(ignored []image.Rectangle) uint64 {
	rest := *s
	if len(ignored) > 0 {
		rest.pixels = slices.Clone(s.pixels)
	}
	for _, area := range ignored {
		for _, row := range rest.rows(area) {
			clear(row)
		}
	}
	return maphash.Bytes(hashSeed, rest.pixels)
}

func (s *Snapshot) hashOf(area image.Rectangle) uint64 {
	return maphash.Bytes(hashSeed, slices.Concat(s.rows(area)...))
}

func (s *Snapshot) rows(area image.Rectangle) (rows [][]byte) {
	area = area.Intersect(image.Rectangle{Max: s.size})
	for y := area.Min.Y; y < area.Max.Y; y++ {
		rows = append(rows, s.pixels[y*s.size.X:][area.Min.X:area.Max.X])
	}
	return rows
}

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
		isSmall := area.Dx()*area.Dy() < len(first.pixels)/10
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
		for i, pixel := range later.pixels {
			if pixel != first.pixels[i] {
				at := image.Pt(i%first.size.X, i/first.size.X)
				squares[at.Div(groupSide)] = squares[at.Div(groupSide)].Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
			}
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
