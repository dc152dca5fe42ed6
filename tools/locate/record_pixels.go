package locate

import (
	"context"
	"image"
	"slices"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/ocr"
	"reins/tools/picture"
)

// readAround is the area around a point in which its text, its label or its caption is looked for.
var readAround = image.Pt(900, 180)

// addPixels finds the ways to a point of which the window tells nothing. onCanvas is false in a window
// with no tree at all, where a blank spot above a text is more likely a field than an icon.
func (r *recorder) addPixels(ctx context.Context, env *tools.Env, label string, onCanvas bool) {
	texts := r.recognize(ctx, env)
	under := slices.IndexFunc(texts, func(text desktop.Piece) bool { return r.at.In(text.Bounds.Inset(-text.Bounds.Dy() / 2)) })
	caption := slices.IndexFunc(texts, r.isCaption)
	switch {
	case isLabel(label):
		r.addLabel(label)
	case under >= 0 && r.isLandmark(texts[under]):
		r.addLabel(texts[under].Text)
	case under >= 0 && isData(texts[under].Text):
		r.addRowLabel(texts)
	case caption >= 0 && (onCanvas || !r.isBlank()):
		r.addCaption(texts[caption])
		return // a picture of the icon would stand for any file of its kind
	case r.isBlank():
		r.addRowLabel(texts)
	}
	r.addPatch(texts)
}

// recognize returns the texts around the point. Without tesseract there are none, and a picture must do.
func (r *recorder) recognize(ctx context.Context, env *tools.Env) (texts []desktop.Piece) {
	area := r.around(readAround)
	if area.Empty() {
		return nil
	}
	lines, _ := ocr.ReadFrame(ctx, env, r.pixels.Crop(area), nil)
	for _, phrase := range ocr.Captions(lines) {
		margin := phrase.Bounds().Inset(-phrase.Bounds().Dy() / 2).Intersect(r.area)
		if margin.In(area) { // or else it may be cut off
			texts = append(texts, desktop.Piece{Text: phrase.String(), Bounds: phrase.Bounds()})
		}
	}
	return texts
}

// isLandmark reports whether a text is a label that shows only once. Icons are often recognized as a letter or two.
func (r *recorder) isLandmark(text desktop.Piece) bool {
	_, once := r.showsOnce(text.Bounds.Inset(-3).Intersect(r.area), true)
	return once && isLabel(text.Text) && (word.MatchString(text.Text) || text.Text == "OK")
}

// isBlank reports whether nothing is drawn at the point, as in an empty field.
func (r *recorder) isBlank() bool {
	area := r.around(patchSizes[0])
	if area.Empty() {
		return false
	}
	_, err := picture.NewPatch(picture.Lettering(picture.Image(r.pixels.Crop(area))))
	return err != nil
}

// addRowLabel adds the closest label on the point's left, with the way from there.
func (r *recorder) addRowLabel(texts []desktop.Piece) {
	left := keep(texts, func(text desktop.Piece) bool {
		row := text.Bounds.Inset(-text.Bounds.Dy() / 2)
		return row.Min.Y <= r.at.Y && r.at.Y < row.Max.Y && text.Bounds.Max.X <= r.at.X && word.MatchString(text.Text) && !isData(text.Text)
	})
	if len(left) == 0 {
		return
	}
	closest := slices.MaxFunc(left, func(a, b desktop.Piece) int { return a.Bounds.Max.X - b.Bounds.Max.X })
	if r.isLandmark(closest) {
		r.Ways = append(r.Ways, scaledWayIn(Anchor{Label: closest.Text}, closest.Bounds, r.at))
	}
}

// isCaption reports whether a text stands under the point, as a file's name does under its icon.
func (r *recorder) isCaption(text desktop.Piece) bool {
	const iconSize = 64
	offset := Center(text.Bounds).Sub(r.at)
	return text.Bounds.Min.Y > r.at.Y && text.Bounds.Min.Y-r.at.Y < iconSize && max(offset.X, -offset.X) < iconSize/2 && r.isLandmark(text)
}

// addCaption aims above a caption's middle. It stays close to it, so that the point is on the icon whatever the next name's size.
func (r *recorder) addCaption(caption desktop.Piece) {
	at := image.Pt(Center(caption.Bounds).X, min(r.at.Y, caption.Bounds.Min.Y-1))
	at.Y = max(at.Y, caption.Bounds.Min.Y-2*caption.Bounds.Dy())
	r.Ways = append(r.Ways, scaledWayIn(Anchor{Label: caption.Text}, caption.Bounds, at))
}
