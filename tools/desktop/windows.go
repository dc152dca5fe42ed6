package desktop

import (
	"cmp"
	"errors"
	"image"
	"slices"
)

// WindowAt returns the first of the windows that shows at a point, or none.
func WindowAt(windows []Window, point image.Point) Window {
	if at := slices.IndexFunc(windows, func(w Window) bool { return !w.Hidden && point.In(w.Bounds) }); at >= 0 {
		return windows[at]
	}
	return Window{}
}

// Describe is Windows.Describe for a desktop that can only list all its windows.
func Describe(list func() ([]Window, error), id WindowID) (Window, error) {
	windows, err := list()
	if at := slices.IndexFunc(windows, func(w Window) bool { return w.ID == id }); at >= 0 {
		return windows[at], nil
	}
	return Window{}, cmp.Or(err, errors.New("the window has closed"))
}
