package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/spelling"
)

var pressableRoles = []string{desktop.RoleButton, "check box", "radio button", "link", "tab", "combo box", "menu", "menu item", "check menu item", "radio menu item"}

// Pressable reports whether a click does the same at any point of an element with this role.
func Pressable(role string) bool { return slices.Contains(pressableRoles, role) }

// elementLocator finds a control in the accessibility tree, by its role and name or by its number in the latest list.
type elementLocator struct{}

func (elementLocator) describe(anchor Anchor) string { return anchor.Element.String() }

func (elementLocator) search(env *tools.Env, anchor Anchor, purpose Purpose) (SearchFunc, error) {
	return func(ctx context.Context) (Match, error) {
		if anchor.Element.Number > 0 {
			return findByNumber(ctx, env, anchor.Element.Number, purpose)
		}
		return findByName(ctx, env, anchor.Element.ElementName, anchor.Window, purpose)
	}, nil
}

// plainName drops case, extra spaces and the punctuation that ends a label, which a person leaves out.
func plainName(name string) string {
	return strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(name), " "), ":.… "))
}

// matchElements returns all that the name stands for. Labels count only if no control matches.
func matchElements(all []tools.Listed, want tools.ElementName, purpose Purpose) []tools.Listed {
	role, name := desktop.Role(want.Role), cmp.Or(plainName(want.Name), want.Name)
	hits := slices.DeleteFunc(slices.Clone(all), func(e tools.Listed) bool {
		has := cmp.Or(plainName(e.Name), e.Name)
		roleFits := role == "" || e.Role == role
		nameFits := name == "" || has == name || purpose == ToWait && strings.Contains(has, name)
		return !roleFits || !nameFits
	})
	isLabel := func(e tools.Listed) bool { return e.Role == desktop.RoleLabel }
	if controls := slices.DeleteFunc(slices.Clone(hits), isLabel); len(controls) > 0 {
		hits = controls
	}
	if want.Near != "" {
		hits = nearText(all, hits, want.Near)
		if want.Nth == 0 {
			hits = hits[:min(len(hits), 1)]
		}
	}
	return hits
}

func findByName(ctx context.Context, env *tools.Env, want tools.ElementName, windowName string, purpose Purpose) (Match, error) {
	survey, err := SurveyOf(env, windowName)
	if err != nil {
		return Match{}, err
	}
	trees := survey.Trees(ctx, env)
	var elements []tools.Listed
	var unreadable error
	for _, tree := range trees {
		elements = append(elements, tree.Listed()...)
		if tree.Err != nil && (windowName != "" || !errors.Is(tree.Err, desktop.ErrNoTree)) {
			unreadable = cmp.Or(unreadable, tree.Failure())
		}
	}
	hits := matchElements(elements, want, purpose)
	if len(hits) == 0 && want.Name != "" && want.Near == "" && (want.Role == "" || desktop.Role(want.Role) == desktop.RoleLabel) {
		hits = recognizedAs(ctx, env, trees, want.Name, purpose)
	}
	if want.Nth == 0 {
		hits = reachable(hits, trees, func(hit tools.Listed) tools.Listed { return hit })
	}
	switch {
	case len(hits) == 0 && unreadable != nil:
		return Match{}, NotFound{Hint: unreadable.Error(), Unsure: true}
	case len(hits) == 0:
		return Match{}, NotFound{Hint: nearestElement(elements, want.Name)}
	case len(hits) < want.Nth:
		return Match{}, NotFound{Hint: fmt.Sprintf("there are only %d", len(hits))}
	case len(hits) > 1 && want.Nth == 0 && purpose != ToWait:
		return Match{}, NotFound{Hint: fmt.Sprintf("there are %d of them, so add nth, a role or a window", len(hits)), Unusable: true}
	}
	return usable(hits[max(0, want.Nth-1)], want, purpose)
}

// usable fails for an element that is there, but not in the state that is needed.
func usable(hit tools.Listed, want tools.ElementName, purpose Purpose) (Match, error) {
	if hit.Disabled && purpose == ToAct {
		return Match{}, NotFound{Hint: "it is disabled", Unusable: true}
	}
	if want.Checked != nil && hit.Checked != *want.Checked {
		return Match{}, NotFound{Hint: "it is there, in the other state", Unusable: true}
	}
	return Match{Bounds: hit.Bounds, Window: hit.Window, Element: hit.Element}, nil
}

// recognizedAs returns the labels of a name that canvases show. One that cannot be read has none.
func recognizedAs(ctx context.Context, env *tools.Env, trees []WindowTree, name string, purpose Purpose) (hits []tools.Listed) {
	words := seenWords(name)
	for _, tree := range trees {
		labels, _ := tree.Labels(ctx, env)
		for _, label := range labels {
			spans := words.In(label.Name)
			if len(spans) > 0 && (purpose == ToWait || desktop.NewSpot(label.Element, label.Name, spans[0]).Whole) {
				hits = append(hits, label)
			}
		}
	}
	return hits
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

// findByNumber returns where an element of the latest list is now.
func findByNumber(ctx context.Context, env *tools.Env, number int, purpose Purpose) (Match, error) {
	listing := env.Listing.Load()
	if listing == nil || number > len(*listing) {
		return Match{}, fmt.Errorf("there is no element %d: use a number from the latest list of elements", number)
	}
	listed := (*listing)[number-1]
	var now []tools.Listed
	window, err := env.Seat.Desktop().Describe(listed.Window.ID)
	if err == nil && !window.Hidden {
		tree := Survey{IncludeCovered: true}.tree(ctx, env, window)
		now, err = tree.Listed(), tree.Err
		if listed.Ref == "" {
			now, err = labelsAt(ctx, env, tree, Center(listed.Bounds).Add(window.Bounds.Min.Sub(listed.Window.Bounds.Min)))
		}
		if err != nil {
			return Match{}, unreadable(window, err)
		}
	}
	// The name is compared too, as a scrolling list may reuse one element for different rows.
	at := slices.IndexFunc(now, func(e tools.Listed) bool { return e.Ref == listed.Ref && e.Name == listed.Name })
	switch {
	case at < 0 && purpose == ToWait:
		return Match{}, NotFound{Hint: "it has gone, or has changed, since it was listed"}
	case at < 0:
		return Match{}, fmt.Errorf("element %d has gone, or has changed, since it was listed: list the elements again", number)
	}
	return Match{Bounds: now[at].Bounds, Window: window, Element: now[at].Element}, nil
}

// labelsAt returns what is recognized at a point of a window, if no other window lies there.
func labelsAt(ctx context.Context, env *tools.Env, tree WindowTree, at image.Point) ([]tools.Listed, error) {
	all, err := visibleWindows(env)
	if err != nil {
		return nil, err
	}
	tree.InFront = inFrontOf(tree.Window, all)
	labels, err := tree.Labels(ctx, env)
	return slices.DeleteFunc(labels, func(label tools.Listed) bool { return !at.In(label.Bounds) }), err
}
