package picture

import (
	"image"
)

const (
	// longRun is more than any letter is wide.
	longRun = 24
	// frameRoom is how far from a control's frame its focus ring may come to lie.
	frameRoom = 3
)

// halo is the ground that is kept around a letter: enough to tell "Add" from "Add all".
var halo = image.Rect(-8, -1, 9, 2)

// Lettering keeps of a picture its text and icons, with a little ground around
// them, and makes the rest transparent. Frames, focus rings and carets change
// from run to run, and so does what is typed into an empty field.
func Lettering(picture *image.RGBA) *image.RGBA {
	box := picture.Rect
	out := image.NewRGBA(box)
	ground, marked := groundOf(picture)
	if marked == 0 {
		return out
	}
	marks := map[image.Point]bool{}
	for y := range box.Dy() {
		for x := range box.Dx() {
			if !near(ground, picture.Pix[picture.PixOffset(x, y):]) {
				marks[image.Pt(x, y)] = true
			}
		}
	}
	var letters, frames []image.Point
	for start := range marks {
		if shape, isFrame := takeShape(marks, start, box.Dy()); isFrame {
			frames = append(frames, shape...)
		} else {
			letters = append(letters, shape...)
		}
	}
	around := func(points []image.Point, reach image.Rectangle, from *image.RGBA) {
		for _, p := range points {
			area := reach.Add(p).Intersect(box)
			for y := area.Min.Y; y < area.Max.Y; y++ {
				at := out.PixOffset(area.Min.X, y)
				copy(out.Pix[at:at+4*area.Dx()], from.Pix[at:])
			}
		}
	}
	around(letters, halo, picture)
	around(frames, image.Rect(0, 0, 1, 1).Inset(-frameRoom), image.NewRGBA(box))
	return out
}

// takeShape removes from marks those that hang together with start.
func takeShape(marks map[image.Point]bool, start image.Point, height int) (shape []image.Point, isFrame bool) {
	delete(marks, start)
	shape = append(shape, start)
	var bounds image.Rectangle
	inRow := map[int]int{}
	for i := 0; i < len(shape); i++ {
		p := shape[i]
		bounds, inRow[p.Y] = bounds.Union(image.Rect(0, 0, 1, 1).Add(p)), inRow[p.Y]+1
		for n := range 9 {
			if next := p.Add(image.Pt(n%3-1, n/3-1)); marks[next] {
				delete(marks, next)
				shape = append(shape, next)
			}
		}
	}
	for _, count := range inRow {
		isFrame = isFrame || count >= longRun && count > bounds.Dx()*3/4
	}
	const caretHeight = 14
	return shape, isFrame || bounds.Dy() >= height-1 || bounds.Dx() <= caretWidth && bounds.Dy() >= caretHeight
}
