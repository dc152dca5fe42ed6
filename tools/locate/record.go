package locate

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// partRoles are those, beside the pressable ones, that say enough of what was clicked. Containers do not.
var partRoles = []string{
	desktop.RoleField, desktop.RolePassword, desktop.RoleLabel, desktop.RoleCell, desktop.RoleTerminal,
	"list item", "tree item", "icon", "image", "slider", "spin button", "table column header", "column header", "heading", "paragraph",
}

// patchSizes are tried in turn. They grow sideways first, towards a field's label and away from other fields' text.
var patchSizes = []image.Point{{64, 20}, {128, 20}, {256, 20}, {512, 20}, {768, 28}, {256, 64}, {512, 96}}

// Recording is the ways to find a point again, the strongest first. They name no window.
type Recording struct {
	Ways []Way
	// Shows is the text in the pictures among them.
	Shows string
	// Point is the last resort, by the window alone.
	Point Way
}

// Target returns the recording as a step's arguments. Point comes last, for the writer of a script, which drops it unless no other way is left.
func (r Recording) Target() Target {
	if len(r.Ways) == 0 {
		return Target{Way: r.Point}
	}
	target := Target{Way: r.Ways[0], Or: append(slices.Clone(r.Ways[1:]), r.Point)}
	target.Window = r.Point.Window
	return target
}

// PointIn returns the recording of a point of which only the window is known.
func (s *Scene) PointIn(window desktop.Window, at image.Point) Recording {
	point := InWindow(at, window, s.NameOf(window.ID))
	if point.IsSet() {
		point.Size = []int{window.Bounds.Dx(), window.Bounds.Dy()}
	}
	return Recording{Point: point}
}

// Record works out the ways to a point. label is a text by which the point was found, or "". env serves only to run tesseract.
func (s *Scene) Record(ctx context.Context, env *tools.Env, at image.Point, label string) Recording {
	owner := s.OwnerAt(at)
	r := recorder{at: at, area: s.Frame.Area, Recording: s.PointIn(owner, at)}
	if top := desktop.WindowAt(slices.Concat(s.Popups, s.Windows), at); top.ID != desktop.NoWindow {
		r.area = r.area.Intersect(top.Bounds)
	}
	if !r.area.Empty() {
		r.pixels = s.Frame.Crop(r.area)
	}
	// A menu may hang out of its window, which is still the one to look in.
	if !r.Point.IsSet() && owner.ID != desktop.NoWindow {
		r.Point = scaledWayIn(Anchor{Window: s.NameOf(owner.ID)}, owner.Bounds, at)
	}
	tree, hasTree := s.Trees[owner.ID]
	control, isControl := controlAt(s.elementsAt(at), at)
	// A number that is counted in a list with gaps would be another control's.
	if isControl && tree.Partial && nameAmong(s.elements(owner), control).Nth > 0 {
		isControl = false
	}
	switch {
	case isControl:
		r.addControl(s.elements(owner), control)
	case hasTree && !slices.ContainsFunc(WindowTree{Tree: tree}.Canvases(), at.In):
		r.addLabel(label)
		r.addPatch(textsOf(s.elementsAt(at)))
	default:
		// A text outside the canvas does not move with what is on it.
		for _, canvas := range keep(WindowTree{Tree: tree}.Canvases(), at.In) {
			r.area = r.area.Intersect(canvas)
		}
		r.addPixels(ctx, env, label, hasTree)
	}
	return r.Recording
}

// recorder collects the ways to one point.
type recorder struct {
	Recording
	at image.Point
	// area is the window or menu at the point, as far as the scene has its pixels.
	area   image.Rectangle
	pixels desktop.Frame
}

// controlAt returns the smallest control at a point. A label or an icon stands for the button that it is in.
func controlAt(all []tools.Listed, at image.Point) (control tools.Listed, found bool) {
	hits := keep(all, func(e tools.Listed) bool {
		return at.In(e.Bounds) && (Pressable(e.Role) || slices.Contains(partRoles, e.Role))
	})
	hits = prefer(hits, func(e tools.Listed) bool { return Pressable(e.Role) || mayTakeText(e.Element) })
	if len(hits) == 0 {
		return control, false
	}
	return slices.MinFunc(hits, func(a, b tools.Listed) int { return a.Bounds.Dx()*a.Bounds.Dy() - b.Bounds.Dx()*b.Bounds.Dy() }), true
}

func (r *recorder) addControl(all []tools.Listed, control tools.Listed) {
	name := nameAmong(all, control)
	if isPage(control.Element) && !control.Editable && control.Role != desktop.RoleTerminal && isLabel(control.Shown()) {
		r.addLabel(control.Shown())
		return
	}
	byNumber := name.Nth > 0 && name.Near == ""
	// A number may come to mean another control, so it neither goes before a picture nor stands in for one.
	if byNumber && Pressable(control.Role) && r.addPicture(control.Bounds, control.Name) {
		return
	}
	r.addElement(name, control)
	switch {
	case name.Name == "" || name.Near != "" || byNumber || isSheetCell(control.Element):
	case mayTakeText(control.Element):
		near, found := nameByNeighbour(all, control, tools.ElementName{Role: control.Role})
		if found && near.Nth == 0 && plainName(near.Near) == plainName(name.Name) {
			r.addElement(near, control)
		}
	case Pressable(control.Role):
		if !control.InToolBar && isLabel(name.Name) {
			r.addLabel(name.Name)
		}
		r.addPicture(control.Bounds, control.Name)
	}
}

func (r *recorder) addElement(name tools.ElementName, control tools.Listed) {
	anchor := Anchor{Element: &tools.ElementRef{ElementName: name}}
	isEmpty := mayTakeText(control.Element) && control.Value == ""
	if Pressable(control.Role) || isEmpty || isSheetCell(control.Element) || control.Role == desktop.RoleLabel {
		r.Ways = append(r.Ways, Way{Anchor: anchor}) // any point of it will do
		return
	}
	r.Ways = append(r.Ways, scaledWayIn(anchor, control.Bounds, r.at))
}

func (r *recorder) addLabel(text string) {
	if isLabel(text) {
		r.Ways = append(r.Ways, Way{Anchor: Anchor{Label: strings.Join(strings.Fields(text), " ")}})
	}
}

// textsOf returns what the elements show.
func textsOf(all []tools.Listed) (texts []desktop.Piece) {
	for _, e := range all {
		if e.Shown() != "" {
			texts = append(texts, desktop.Piece{Text: e.Shown(), Bounds: e.Bounds})
		}
	}
	return texts
}

// addPatch adds the smallest picture around the point that shows only once, and has no data in it.
func (r *recorder) addPatch(texts []desktop.Piece) {
	// Every size is tried with the lettering alone first, and then with all its pixels.
	for i, size := range slices.Concat(patchSizes, patchSizes) {
		area := r.around(size)
		shown := keep(texts, func(text desktop.Piece) bool { return text.Bounds.Overlaps(area) })
		if slices.ContainsFunc(shown, func(text desktop.Piece) bool { return isData(text.Text) }) {
			continue
		}
		if pixels, once := r.showsOnce(area, i < len(patchSizes)); once {
			r.addImage(wayIn(Anchor{}, area, r.at), pixels, desktop.LayOut(shown, " "))
			return
		}
	}
}

func (r *recorder) around(size image.Point) image.Rectangle {
	return image.Rectangle{Max: size}.Add(r.at.Sub(size.Div(2))).Intersect(r.area)
}

// addPicture adds that of a control, if it shows only once.
func (r *recorder) addPicture(bounds image.Rectangle, shows string) bool {
	pixels, once := r.showsOnce(bounds.Intersect(r.area), true)
	if once {
		r.addImage(Way{}, pixels, shows)
	}
	return once
}

func (r *recorder) addImage(way Way, pixels *image.RGBA, shows string) {
	var file bytes.Buffer
	_ = png.Encode(&file, pixels) // writing to a buffer cannot fail
	way.Image = dataURL(file.Bytes())
	r.Ways, r.Shows = append(r.Ways, way), shows
}

// showsOnce returns the picture of an area, and whether that is found nowhere else.
func (r *recorder) showsOnce(area image.Rectangle, letteringOnly bool) (pixels *image.RGBA, once bool) {
	if area.Empty() {
		return nil, false
	}
	pixels = picture.Image(r.pixels.Crop(area))
	if letteringOnly {
		pixels = picture.Lettering(pixels)
	}
	patch, err := picture.NewPatch(pixels)
	return pixels, err == nil && len(patch.Find(r.pixels)) == 1
}
