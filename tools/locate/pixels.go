package locate

import (
	"context"
	"errors"
	"image"
	"slices"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/ocr"
)

// Canvases returns the areas of the window whose text only its pixels tell: all of it, if it has no tree.
func (t WindowTree) Canvases() (areas []image.Rectangle) {
	if errors.Is(t.Err, desktop.ErrNoTree) {
		return []image.Rectangle{t.Window.Bounds}
	}
	for _, element := range t.Elements {
		if element.Role == desktop.RoleCanvas {
			areas = append(areas, element.Bounds)
		}
	}
	return areas
}

// Phrases recognizes the text of the window's canvases, and of a menu that hangs out of a window with no tree.
func (t WindowTree) Phrases(ctx context.Context, env *tools.Env) (phrases []ocr.Phrase, err error) {
	areas := t.Canvases()
	if errors.Is(t.Err, desktop.ErrNoTree) && len(t.InFront) == 0 {
		for _, menu := range menusAround(env, t.Window) {
			lines, err := ocr.Read(ctx, env, menu.Bounds, nil)
			if err != nil {
				return nil, err
			}
			phrases, t.InFront = append(phrases, slices.Concat(lines...)...), append(slices.Clip(t.InFront), menu)
		}
	}
	for _, area := range areas {
		lines, err := t.Recognize(ctx, env, area)
		if err != nil {
			return nil, err
		}
		if t.Err == nil {
			phrases = append(phrases, ocr.Captions(lines)...)
		} else {
			phrases = append(phrases, slices.Concat(lines...)...) // a whole window's labels may be centred too
		}
	}
	return phrases, nil
}

// Labels returns what the window's canvases show, as elements with no Ref. Of a window with no tree there are none:
// it may be any window at all, and recognizing each would make every look at the elements slow.
func (t WindowTree) Labels(ctx context.Context, env *tools.Env) (labels []tools.Listed, err error) {
	var phrases []ocr.Phrase
	if t.Err == nil {
		phrases, err = t.Phrases(ctx, env)
	}
	for _, phrase := range phrases {
		labels = append(labels, tools.Listed{Window: t.Window, Element: desktop.Element{Role: desktop.RoleLabel, Name: phrase.String(), Bounds: phrase.Bounds()}})
	}
	return labels, err
}

// menusAround returns the menus that reach beyond a window. Desktops do not list them, so the points around it are tried.
func menusAround(env *tools.Env, window desktop.Window) (menus []desktop.Window) {
	const step, gap = 40, 12
	known, err := env.Seat.Desktop().List()
	if err != nil {
		return nil
	}
	var points []image.Point
	for x := window.Bounds.Min.X; x < window.Bounds.Max.X+step; x += step {
		points = append(points, image.Pt(x, window.Bounds.Max.Y+gap))
	}
	for y := window.Bounds.Min.Y; y < window.Bounds.Max.Y; y += step {
		points = append(points, image.Pt(window.Bounds.Max.X+gap, y))
	}
	for _, at := range points {
		id, err := env.Seat.Desktop().At(at)
		if err != nil || id == desktop.NoWindow || hasWindow(known, id) {
			continue
		}
		other, err := env.Seat.Desktop().Describe(id)
		known = append(known, desktop.Window{ID: id})
		// What holds a listed window is its frame, or the desktop.
		holdsWindow := slices.ContainsFunc(known, func(w desktop.Window) bool { return !w.Bounds.Empty() && w.Bounds.In(other.Bounds) })
		if err == nil && !holdsWindow && other.Bounds.Overlaps(window.Bounds.Inset(-gap)) {
			menus = append(menus, other)
		}
	}
	return menus
}
