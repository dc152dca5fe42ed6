// Package picture scales and encodes screenshots.
package picture

import "image"

// Budget is the size that pictures are fitted into.
var Budget = image.Pt(1280, 800)

// Picture is an encoded screenshot.
type Picture struct {
	MIME string
	Data []byte
	Size image.Point
	Area image.Rectangle // the part of the screen that it shows
}

// Fill returns the largest size of the same shape within Budget.
func Fill(size image.Point) image.Point {
	if size.X*Budget.Y >= size.Y*Budget.X {
		return image.Pt(Budget.X, max(1, (size.Y*Budget.X+size.X/2)/size.X))
	}
	return image.Pt(max(1, (size.X*Budget.Y+size.Y/2)/size.Y), Budget.Y)
}

// Fit is Fill, but never enlarges.
func Fit(size image.Point) image.Point {
	if size.X <= Budget.X && size.Y <= Budget.Y {
		return size
	}
	return Fill(size)
}
