package tools

import (
	"fmt"
	"image"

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

// View is the one place where a planner's coordinates become screen pixels.
type View struct {
	Grid   Grid
	Screen image.Point // the screen's size
	Size   image.Point // its size in the planner's units
	Shot   image.Point // a full screenshot's size
}

// NewView returns a grid's view of a screen.
func NewView(screen image.Point, grid Grid) View {
	v := View{Grid: grid, Screen: screen, Size: screen, Shot: picture.Fit(screen)}
	switch grid {
	case ShotPixels:
		v.Size = v.Shot
	case PixelsBy28:
		v.Shot = v.Shot.Div(28).Mul(28)
		v.Size = v.Shot
	case Thousandths:
		v.Size = image.Pt(1000, 1000)
	case ScreenPixels:
	}
	return v
}

// Check refuses a point that is off the screen. Nothing is ever clamped.
func (v View) Check(p image.Point) error {
	if !p.In(image.Rectangle{Max: v.Size}) {
		return fmt.Errorf("%d,%d is off the screen: x goes from 0 to %d, and y from 0 to %d", p.X, p.Y, v.Size.X-1, v.Size.Y-1)
	}
	return nil
}

// ToScreen returns the screen pixel at the middle of a planner's pixel.
func (v View) ToScreen(p image.Point) image.Point { return convert(p, v.Size, v.Screen) }

// FromScreen is the reverse of ToScreen.
func (v View) FromScreen(p image.Point) image.Point { return convert(p, v.Screen, v.Size) }

// AreaToScreen returns the screen pixels that a planner's rectangle covers.
func (v View) AreaToScreen(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.X*v.Screen.X/v.Size.X, r.Min.Y*v.Screen.Y/v.Size.Y,
		(r.Max.X*v.Screen.X+v.Size.X-1)/v.Size.X, (r.Max.Y*v.Screen.Y+v.Size.Y-1)/v.Size.Y)
}

func convert(p, from, to image.Point) image.Point {
	return image.Pt((2*p.X+1)*to.X/(2*from.X), (2*p.Y+1)*to.Y/(2*from.Y))
}
