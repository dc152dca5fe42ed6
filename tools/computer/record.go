package computer

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"time"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/picture"
)

// recordWait is less than the ring's delay: what an application says later may be of after the press.
const recordWait = 280 * time.Millisecond

// patchSizes are tried in turn. They grow sideways first, towards a field's label and away from other fields' text.
var patchSizes = []image.Point{{64, 20}, {128, 20}, {256, 20}, {512, 20}, {768, 28}, {256, 64}, {512, 96}}

// pressable are the roles for which any point does the same.
var pressable = []string{desktop.RoleButton, "check box", "radio button", "link", "tab", "combo box", "menu", "menu item", "check menu item", "radio menu item"}

// workable are the other roles that make an anchor. A container says too little of what was in it.
var workable = []string{desktop.RoleField, desktop.RolePassword, desktop.RoleLabel, "table cell", "list item", "tree item", "icon", "image", "slider", "spin button"}

// record begins to find an anchor for a point, from the screen as it is before the action.
// The function that it returns waits for the place, and its window's name.
func record(ctx context.Context, env *tools.Env, p Place, at image.Point, meant desktop.Window) func() (Place, string) {
	if p.Image != "" {
		p.Image, _ = inlineImage(env, p.Image) // it has just been found
	}
	name := nameOf(env, meant)
	// A model's offsets are not in screen pixels.
	if (p.Image != "" || p.Element != nil && p.Element.Number == 0) && (p.X == nil || env.View.Grid == tools.ScreenPixels) {
		return func() (Place, string) { return p, name }
	}
	r := recording{env: env, at: at}
	r.top, _ = windowAt(env, at) // without one, there is only the point itself
	r.owner, _ = ownerAt(env, at)
	// The person has put another window in front, which the action will undo.
	if !env.Has(hitl.Screen) || r.top.ID != meant.ID && r.owner.ID != meant.ID {
		return func() (Place, string) { return inWindow(at, meant, name), name }
	}
	if r.name = name; r.owner.ID != meant.ID {
		r.name = nameOf(env, r.owner)
	}
	area := env.Seat.Desktop().Bounds()
	if r.name != "" && r.top.ID == r.owner.ID {
		area = area.Intersect(r.top.Bounds)
	}
	_ = env.Seat.Desktop().Capture(area, func(frame desktop.Frame) { r.frame = frame.Crop(area) }) // likewise
	best := make(chan Place, 1)
	go func() { best <- r.anchor(ctx) }()
	return func() (Place, string) { return <-best, r.name }
}

// recording is a point, and what is known of the screen around it.
type recording struct {
	env *tools.Env
	at  image.Point
	// top is the window at the point, and owner the one whose menu that may be.
	top, owner desktop.Window
	name       string
	frame      desktop.Frame
}

// anchor prefers an element to an image, and that to one of several elements or to a place in the window.
func (r recording) anchor(ctx context.Context) Place {
	element, isElement := r.byElement(ctx)
	if isElement && element.Element.Nth == 0 {
		return element
	}
	if patch, isPatch := r.byImage(); isPatch {
		return patch
	}
	if isElement {
		return element
	}
	return inWindow(r.at, r.owner, r.name)
}

// offsetIn returns the place at a point of an anchor.
func offsetIn(anchor Anchor, bounds image.Rectangle, at image.Point) Place {
	if at == middle(bounds) && anchor.isSet() {
		return Place{Anchor: anchor}
	}
	return Place{Anchor: anchor, X: new(at.X - bounds.Min.X), Y: new(at.Y - bounds.Min.Y)}
}

func inWindow(at image.Point, window desktop.Window, name string) Place {
	if name == "" || !at.In(window.Bounds) {
		return offsetIn(Anchor{}, image.Rectangle{}, at)
	}
	return offsetIn(Anchor{Window: name}, window.Bounds, at)
}

func (r recording) byElement(ctx context.Context) (Place, bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordWait)
	defer cancel()
	only := []desktop.Window{r.owner}
	read := readWindows(ctx, r.env, only, only, true)[0]
	hits := slices.DeleteFunc(slices.Clone(read.elements), func(e tools.Listed) bool {
		// With a menu open, what lies under it was not the target.
		return !r.at.In(e.Bounds) || !e.Bounds.In(r.top.Bounds.Inset(-2)) || !slices.Contains(pressable, e.Role) && !slices.Contains(workable, e.Role)
	})
	if read.err != nil || len(hits) == 0 {
		return Place{}, false
	}
	hit := slices.MinFunc(hits, func(a, b tools.Listed) int { return a.Bounds.Dx()*a.Bounds.Dy() - b.Bounds.Dx()*b.Bounds.Dy() })
	name := tools.ElementName{Role: hit.Role, Name: hit.Name}
	if alike := matchElements(read.elements, name, false); len(alike) > 1 {
		name.Nth = 1 + slices.Index(alike, hit)
	}
	anchor := Anchor{Element: &tools.ElementRef{ElementName: name}, Window: r.name}
	if slices.Contains(pressable, hit.Role) {
		return Place{Anchor: anchor}, true
	}
	return offsetIn(anchor, hit.Bounds, r.at), true
}

// byImage returns the smallest patch around the point that shows only once.
func (r recording) byImage() (Place, bool) {
	inside := r.frame.Area
	if r.top.ID != desktop.NoWindow {
		inside = inside.Intersect(r.top.Bounds)
	}
	// Lettering alone is tried first, at every size.
	for i, size := range slices.Concat(patchSizes, patchSizes) {
		area := image.Rectangle{Max: size}.Add(r.at.Sub(size.Div(2))).Intersect(inside)
		pixels := picture.Image(r.frame.Crop(area))
		if i < len(patchSizes) {
			pixels = picture.Lettering(pixels)
		}
		if patch, err := picture.NewPatch(pixels); err != nil || len(patch.Find(r.frame)) != 1 {
			continue
		}
		var file bytes.Buffer
		_ = png.Encode(&file, pixels) // a buffer takes all
		anchor := Anchor{Image: tools.ImagePrefix + base64.StdEncoding.EncodeToString(file.Bytes())}
		if r.top.ID == r.owner.ID {
			anchor.Window = r.name
		}
		return offsetIn(anchor, area, r.at), true
	}
	return Place{}, false
}
