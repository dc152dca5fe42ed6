package tools

import (
	"fmt"
	"image"

	"reins/tools/picture"
)

// View is the one place where a planner's coordinates become screen pixels.
type View struct {
	Screen image.Point // the screen's size
	Size   image.Point // its size in the planner's pixels
}

// NewView returns a script's view, in screen pixels, or with scaled a model's,
// in pixels of a full screenshot.
func NewView(screen image.Point, scaled bool) View {
	if scaled {
		return View{Screen: screen, Size: picture.Fit(screen)}
	}
	return View{Screen: screen, Size: screen}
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
