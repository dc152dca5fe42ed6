package tools

import (
	"fmt"
	"image"
	"math"

	"reins/tools/desktop"
	"reins/tools/picture"
)

// Grid is how a planner counts places on the screen.
type Grid int

// The grids.
const (
	// ScreenPixels is for scripts.
	ScreenPixels Grid = iota + 1
	// ShotPixels are those of a full screenshot.
	ShotPixels
	// PixelsBy28 is ShotPixels, with sides that the model's server will not resize.
	PixelsBy28
	// Thousandths go from 0 to 999 on each axis.
	Thousandths
)

// LargestScreen stands in for a screen that is not at hand.
var LargestScreen = image.Pt(1<<15, 1<<15)

// View is the one place where a planner's coordinates become screen pixels.
type View struct {
	Grid   Grid
	Area   image.Rectangle // the part of the screen that it covers: all, or one monitor
	Layout uint64          // the screen's, as the view was made; 0 with no screen at hand
	Size   image.Point     // its size in the planner's units
	Shot   image.Point     // a full screenshot's size
}

// ViewOf returns a grid's view of all of a screen. It does not wait for the desktop.
func ViewOf(screen desktop.Screen, grid Grid) View {
	layout := screen.Layout()
	return View{Grid: grid, Layout: layout}.Of(screen.Bounds())
}

// NewView returns a grid's view of a screen of some size.
func NewView(screen image.Point, grid Grid) View {
	return View{Grid: grid}.Of(image.Rectangle{Max: screen})
}

// Of returns the view of another area.
func (v View) Of(area image.Rectangle) View {
	v.Area, v.Size, v.Shot = area, area.Size(), picture.Fit(area.Size())
	switch v.Grid {
	case ShotPixels:
		v.Size = v.Shot
	case PixelsBy28:
		v.Shot = inPatches(v.Shot)
		v.Size = v.Shot
	case Thousandths:
		v.Size = image.Pt(1000, 1000)
	case ScreenPixels:
	}
	return v
}

// inPatches returns a size of about the same shape that a Qwen-VL model's server leaves alone:
// whole patches, and no fewer than Ollama would enlarge the picture to.
func inPatches(size image.Point) image.Point {
	const side, minPatches = 28, 1024
	if patches := size.Div(side); patches.X*patches.Y >= minPatches || size.X <= 0 || size.Y <= 0 {
		return patches.Mul(side)
	}
	rows := math.Ceil(math.Sqrt(minPatches * float64(size.Y) / float64(size.X)))
	columns := math.Ceil(rows * float64(size.X) / float64(size.Y))
	return image.Pt(int(columns), int(rows)).Mul(side)
}

// Check refuses a point that is off the screen. Nothing is ever clamped.
func (v View) Check(p image.Point) error {
	if !p.In(image.Rectangle{Max: v.Size}) {
		return fmt.Errorf("%d,%d is off the screen: x goes from 0 to %d, and y from 0 to %d", p.X, p.Y, v.Size.X-1, v.Size.Y-1)
	}
	return nil
}

// ToScreen returns the screen pixel at the middle of a planner's pixel.
func (v View) ToScreen(p image.Point) image.Point { return v.SpanToScreen(p).Add(v.Area.Min) }

// FromScreen is the reverse of ToScreen.
func (v View) FromScreen(p image.Point) image.Point { return v.SpanFromScreen(p.Sub(v.Area.Min)) }

// SpanToScreen is ToScreen for a distance.
func (v View) SpanToScreen(p image.Point) image.Point { return convert(p, v.Size, v.Area.Size()) }

// SpanFromScreen is FromScreen for a distance.
func (v View) SpanFromScreen(p image.Point) image.Point { return convert(p, v.Area.Size(), v.Size) }

// AreaToScreen returns the screen pixels that a planner's rectangle covers.
func (v View) AreaToScreen(r image.Rectangle) image.Rectangle {
	whole := v.Area.Size()
	return image.Rect(r.Min.X*whole.X/v.Size.X, r.Min.Y*whole.Y/v.Size.Y,
		(r.Max.X*whole.X+v.Size.X-1)/v.Size.X, (r.Max.Y*whole.Y+v.Size.Y-1)/v.Size.Y).Add(v.Area.Min)
}

func convert(p, from, to image.Point) image.Point {
	middle := func(n, from, to int) int { return int(math.Floor(float64((2*n+1)*to) / float64(2*from))) }
	return image.Pt(middle(p.X, from.X, to.X), middle(p.Y, from.Y, to.Y))
}
