package locate

import (
	"context"
	"slices"

	"reins/tools"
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
