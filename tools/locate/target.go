package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"reins/tools"
	"reins/tools/desktop"
)

// Way is one way to find a point: an anchor, and where in it the point is.
type Way struct {
	Anchor
	X    *int  `json:"x,omitempty" jsonschema:"pixels from the left edge: of the element, label, image or window if one is given, whose middle is the default"`
	Y    *int  `json:"y,omitempty" jsonschema:"pixels from the top edge"`
	Size []int `json:"size,omitempty" jsonschema:"(scripts) [width, height] of the anchor for which x and y are meant"`
}

// Target is a point, with all the ways in which a run can find it.
type Target struct {
	Way
	Or []Way `json:"or,omitempty" jsonschema:"(scripts) other ways to find the same control in that window, tried in order once the first has been waited for in vain"`
}

// wayIn returns the way to a point of an anchor that has these bounds.
func wayIn(anchor Anchor, bounds image.Rectangle, at image.Point) Way {
	if at == Center(bounds) {
		return Way{Anchor: anchor}
	}
	offset := at.Sub(bounds.Min)
	return Way{Anchor: anchor, X: &offset.X, Y: &offset.Y}
}

// scaledWayIn is wayIn for an anchor that is larger at another scale or in another font.
func scaledWayIn(anchor Anchor, bounds image.Rectangle, at image.Point) Way {
	way := wayIn(anchor, bounds, at)
	if way.X != nil {
		way.Size = []int{bounds.Dx(), bounds.Dy()}
	}
	return way
}

// InWindow returns a point as an offset in a named window. Outside it, or with no name, it is the bare point.
func InWindow(at image.Point, window desktop.Window, name string) Way {
	if name == "" || !at.In(window.Bounds) {
		return Way{X: &at.X, Y: &at.Y}
	}
	return wayIn(Anchor{Window: name}, window.Bounds, at)
}

func (w Way) check() error {
	switch {
	case (w.X == nil) != (w.Y == nil):
		return errors.New("needs x and y")
	case w.Size != nil && (len(w.Size) != 2 || min(w.Size[0], w.Size[1]) < 1 || !w.IsSet()):
		return errors.New("size is the [width, height] of an element, a label or a window")
	}
	return w.Check()
}

// Check finds what is wrong with the arguments.
func (t Target) Check() error {
	for _, way := range t.Or {
		if !t.Lasts() || !way.Lasts() || way.Window != "" {
			return errors.New("or goes with an element, a label or an image, and lists others of those, with no window")
		}
		if err := way.check(); err != nil {
			return fmt.Errorf("or: %w", err)
		}
	}
	return t.check()
}

// Images implements tools.Pictured.
func (t Target) Images() []string {
	images := t.Anchor.Images()
	for _, way := range t.Or {
		images = append(images, way.Images()...)
	}
	return images
}

// Await returns the way that has found the target, with its offset fitted to the match. The first way
// has the whole limit to itself, so that a weaker one cannot win while the control is merely late.
func (t Target) Await(ctx context.Context, env *tools.Env, limit time.Duration) (Way, Match, error) {
	match, failure := Await(ctx, env, t.Anchor, limit, ToAct)
	if failure == nil {
		return t.fitted(match)
	}
	if missing, isMissing := errors.AsType[NotFound](failure); !isMissing || missing.Unusable {
		return Way{}, match, failure
	}
	for _, way := range t.Or {
		way.Window = t.Window
		other, err := Await(ctx, env, way.Anchor, 0, ToAct)
		if err == nil && t.mayBe(ctx, env, way, other) {
			return way.fitted(other)
		}
	}
	return Way{}, match, failure
}

// fitted scales the offset with the anchor. A window's contents do not grow with it, so there the size must be the same.
func (w Way) fitted(match Match) (Way, Match, error) {
	now := match.Bounds.Size()
	switch {
	case w.Size == nil || now == image.Pt(w.Size[0], w.Size[1]):
	case w.IsWindow():
		return w, match, fmt.Errorf("the point %w: it is known only in a window of %dx%d, and %s is %dx%d", tools.ErrGone, w.Size[0], w.Size[1], w.Describe(), now.X, now.Y)
	case w.X != nil:
		w.X, w.Y = new(*w.X*now.X/w.Size[0]), new(*w.Y*now.Y/w.Size[1])
	}
	return w, match, nil
}

// mayBe reports whether what a weaker way has found can be the element that the first way names.
// It cannot if the window says that a control of another kind or name is there.
func (t Target) mayBe(ctx context.Context, env *tools.Env, way Way, match Match) bool {
	if t.Element == nil || way.Element != nil {
		return true
	}
	tree, at := Survey{IncludeCovered: true}.tree(ctx, env, match.Window), Center(match.Bounds)
	if slices.ContainsFunc(tree.Canvases(), at.In) {
		return true
	}
	there, found := controlAt(tree.Listed(), at)
	role := desktop.Role(t.Element.Role)
	sameKind := role == "" || there.Role == role || Pressable(there.Role) && Pressable(role)
	sameName := there.Name == "" || way.Label != "" || plainName(there.Name) == plainName(cmp.Or(t.Element.Name, there.Name))
	return found && sameKind && sameName && !there.Disabled
}
