package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/spelling"
)

// plainName drops what a label adds to a name, and a person leaves out.
func plainName(name string) string {
	return strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(name), " "), ":.… "))
}

// matchElements returns all that the name stands for. A control goes before its label.
func matchElements(all []tools.Listed, want tools.ElementName, inPart bool) []tools.Listed {
	role, name := desktop.Role(want.Role), cmp.Or(plainName(want.Name), want.Name)
	hits := slices.DeleteFunc(slices.Clone(all), func(e tools.Listed) bool {
		has := cmp.Or(plainName(e.Name), e.Name)
		return role != "" && e.Role != role || name != "" && has != name && (!inPart || !strings.Contains(has, name))
	})
	isLabel := func(e tools.Listed) bool { return e.Role == desktop.RoleLabel }
	if controls := slices.DeleteFunc(slices.Clone(hits), isLabel); len(controls) > 0 {
		return controls
	}
	return hits
}

func findElement(ctx context.Context, env *tools.Env, a Anchor, onlyWaits bool) (found, error) {
	wanted, all, err := searched(env, a.Window)
	if err != nil {
		return found{}, err
	}
	var elements []tools.Listed
	var trouble error
	for _, read := range readWindows(ctx, env, wanted, all, a.Window != "") {
		elements = append(elements, read.elements...)
		if read.err != nil && (a.Window != "" || !errors.Is(read.err, desktop.ErrNoTree)) {
			trouble = cmp.Or(trouble, read.explain())
		}
	}
	want := a.Element.ElementName
	hits := matchElements(elements, want, onlyWaits)
	switch {
	case len(hits) == 0 && trouble != nil:
		return found{}, missing{trouble.Error()}
	case len(hits) == 0:
		return found{}, missing{nearestElement(elements, want.Name)}
	case len(hits) < want.Nth:
		return found{}, missing{fmt.Sprintf("there are only %d", len(hits))}
	case len(hits) > 1 && want.Nth == 0 && !onlyWaits:
		return found{}, missing{fmt.Sprintf("there are %d of them, so add nth, a role or a window", len(hits))}
	}
	hit := hits[max(0, want.Nth-1)]
	if hit.Disabled && !onlyWaits {
		return found{}, missing{"it is disabled"}
	}
	return found{bounds: hit.Bounds, window: hit.Window}, nil
}

func nearestElement(elements []tools.Listed, name string) string {
	names := make([]string, len(elements))
	for i, element := range elements {
		names[i] = plainName(element.Name)
	}
	if at := slices.Index(names, spelling.Nearest(plainName(name), names)); at >= 0 && names[at] != "" {
		return fmt.Sprintf("the nearest is the %s %q", elements[at].Role, elements[at].Name)
	}
	return "the elements tool lists what there is"
}

// findListed returns where an element of the latest list is now.
func findListed(ctx context.Context, env *tools.Env, number int) (found, error) {
	listing := env.Listing.Load()
	if listing == nil || number > len(*listing) {
		return found{}, fmt.Errorf("there is no element %d: use a number from the latest list of elements", number)
	}
	was := (*listing)[number-1]
	window, err := env.Seat.Desktop().Describe(was.Window.ID)
	var tree desktop.Tree
	if err == nil && !window.Hidden {
		if tree, err = env.Access.Elements(ctx, window, true); err != nil {
			return found{}, reading{window: window, err: err}.explain()
		}
	}
	// A list may use one cell for row after row.
	at := slices.IndexFunc(tree.Elements, func(e desktop.Element) bool { return e.Ref == was.Ref && e.Name == was.Name })
	if at < 0 {
		return found{}, fmt.Errorf("element %d has gone, or has changed, since it was listed: list the elements again", number)
	}
	return found{bounds: tree.Elements[at].Bounds, window: window}, nil
}
