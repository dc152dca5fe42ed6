package field

import (
	"bytes"
	"context"
	"image"
	"slices"
	"strings"
	"unicode"

	"reins/tools/desktop"
	"reins/tools/ocr"
)

// tallestLine is the most pixels that one line of a cell takes. A taller change is no cell being edited.
const tallestLine = 120

// canvasLine follows a line that is typed on a canvas, such as a grid that its application draws. Only the pixels tell what became of it.
type canvasLine struct {
	// before is the canvas as the line began, and area where it had changed by the line's end.
	before desktop.Frame
	area   image.Rectangle
}

// focusedCanvas returns the bounds of the canvas that has the keyboard. They are empty if there is none.
func (f form) focusedCanvas(ctx context.Context) image.Rectangle {
	tree, _ := f.env.Access.Elements(ctx, f.window, false) // with no tree there is none
	at := slices.IndexFunc(tree.Elements, func(e desktop.Element) bool { return e.Role == desktop.RoleCanvas && e.Focused })
	if at < 0 {
		return image.Rectangle{}
	}
	return tree.Elements[at].Bounds.Intersect(f.env.Seat.Desktop().Bounds())
}

// pixels returns no frame after an error, so that nothing is found to have changed.
func (f form) pixels(area image.Rectangle) (frame desktop.Frame) {
	if !area.Empty() {
		_ = f.env.Seat.Desktop().Capture(area, func(shot desktop.Frame) { frame = shot.Crop(area) })
	}
	return frame
}

// locate notes where the line shows, and reports whether it does.
func (c *canvasLine) locate(f form) bool {
	now := f.pixels(c.before.Area)
	c.area = image.Rectangle{}
	if now.Area != c.before.Area {
		return false
	}
	width := now.Area.Dx()
	for i := 0; i < len(now.Pix); i += 4 {
		if !bytes.Equal(now.Pix[i:i+3], c.before.Pix[i:i+3]) {
			c.area = c.area.Union(image.Rect(0, 0, 1, 1).Add(now.Area.Min).Add(image.Pt(i/4%width, i/4/width)))
		}
	}
	if c.area.Dy() > tallestLine {
		c.area = image.Rectangle{}
	}
	return !c.area.Empty()
}

// completion returns what shows in the line's place, if that is the line with more after it. Without tesseract it is "".
func (c *canvasLine) completion(ctx context.Context, f form, typed string) string {
	lines, _ := ocr.Read(ctx, f.env, c.area, nil)
	for _, phrase := range slices.Concat(lines...) {
		if ending, begins := strings.CutPrefix(string(letters(phrase.String())), string(letters(typed))); begins && ending != "" {
			return phrase.String()
		}
	}
	return ""
}

// mayBeCompleted reports whether a text is one that a sheet would complete. A formula or a date may show in any form.
func mayBeCompleted(typed string) bool {
	return strings.IndexFunc(typed, unicode.IsLetter) == 0
}
