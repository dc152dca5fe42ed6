package locate

import (
	"context"
	"slices"

	"reins/tools"
	"reins/tools/desktop"
)

// NameOf returns the role and name by which a later run finds a matched element in its window.
func NameOf(ctx context.Context, env *tools.Env, match Match) tools.ElementName {
	name := tools.ElementName{Role: match.Element.Role, Name: match.Element.Name}
	alike := matchElements(Survey{IncludeCovered: true}.tree(ctx, env, match.Window).Listed(), name, ToAct)
	if len(alike) > 1 {
		name.Nth = 1 + slices.IndexFunc(alike, func(e tools.Listed) bool { return e.Ref == match.Element.Ref })
	}
	return name
}

// Beside returns the nearest element to the right of a label, which is the control that it stands for in a form
// whose toolkit does not link the two. It returns the label itself if there is none.
func Beside(ctx context.Context, env *tools.Env, label Match) Match {
	middle, nearest := Center(label.Bounds), label
	for _, e := range (Survey{IncludeCovered: true}).tree(ctx, env, label.Window).Elements {
		inRow := e.Bounds.Min.Y <= middle.Y && middle.Y < e.Bounds.Max.Y && e.Bounds.Min.X > middle.X
		if inRow && !desktop.IsLayout(e.Role) && (nearest == label || e.Bounds.Min.X < nearest.Bounds.Min.X) {
			nearest = Match{Bounds: e.Bounds, Window: label.Window, Element: e}
		}
	}
	return nearest
}
