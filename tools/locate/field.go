package locate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"reins/tools"
	"reins/tools/desktop"
)

// AwaitField is Await for an element that is to be given text. A name stands for the one field
// that has it or lies beside a label with it, although a button or a column may have it too.
func AwaitField(ctx context.Context, env *tools.Env, anchor Anchor, limit time.Duration) (Match, error) {
	search, err := Search(env, anchor, ToAct)
	if err != nil {
		return Match{}, err
	}
	match, err := Poll(ctx, limit, func(ctx context.Context) (Match, error) {
		match, err := search(ctx)
		if err == nil && mayTakeText(match.Element) {
			return match, nil
		}
		if fields := fieldsFor(ctx, env, anchor, match); len(fields) == 1 {
			return fields[0], nil
		}
		return match, err
	})
	if errors.As(err, new(NotFound)) && ctx.Err() == nil {
		err = fmt.Errorf("%s %w after %s: %s", anchor.Describe(), tools.ErrGone, limit, err.Error())
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return match, err
}

func mayTakeText(e desktop.Element) bool {
	return e.Editable || slices.Contains([]string{desktop.RoleField, desktop.RolePassword, "spin button", "combo box"}, e.Role)
}

// fieldsFor returns the fields that have the anchor's name, or else those beside its labels. found is what the anchor itself matched, if anything.
func fieldsFor(ctx context.Context, env *tools.Env, anchor Anchor, found Match) []Match {
	survey, err := SurveyOf(env, anchor.Window)
	if err != nil {
		return nil
	}
	want, trees := anchor.Element.ElementName, survey.Trees(ctx, env)
	nameAlone := want.Name != "" && want.Role == "" && want.Nth == 0
	var named, labelled []tools.Listed
	for _, tree := range trees {
		all := tree.Listed()
		for _, e := range all {
			meant := nameAlone && plainName(e.Name) == plainName(want.Name) || e.Ref == found.Element.Ref
			switch {
			case meant && e.Role == desktop.RoleLabel:
				labelled = append(labelled, beside(e, all))
			case meant:
				named = append(named, e)
			}
		}
	}
	var fields []Match
	for _, hits := range [][]tools.Listed{named, labelled} {
		hits = slices.DeleteFunc(hits, func(e tools.Listed) bool { return e.Disabled || !mayTakeText(e.Element) })
		for _, e := range reachable(hits, trees, func(hit tools.Listed) tools.Listed { return hit }) {
			fields = append(fields, Match{Bounds: e.Bounds, Window: e.Window, Element: e.Element})
		}
		if len(fields) > 0 {
			break
		}
	}
	return fields
}

// beside returns the nearest element to the right of a label, which is the control that it stands for in a form
// whose toolkit does not link the two. It returns the label itself if there is none.
func beside(label tools.Listed, all []tools.Listed) tools.Listed {
	middle, nearest := Center(label.Bounds), label
	for _, e := range all {
		inRow := e.Bounds.Min.Y <= middle.Y && middle.Y < e.Bounds.Max.Y && e.Bounds.Min.X > middle.X
		if inRow && !desktop.IsLayout(e.Role) && (nearest == label || e.Bounds.Min.X < nearest.Bounds.Min.X) {
			nearest = e
		}
	}
	return nearest
}
