package locate

import (
	"cmp"
	"slices"

	"reins/tools"
	"reins/tools/desktop"
)

// caption returns the text by which an element may name its neighbours. What a person can edit names nothing.
func caption(e desktop.Element) string {
	if mayTakeText(e) || e.Role == desktop.RoleTerminal {
		return ""
	}
	return e.Shown()
}

// inRow reports whether an element is level with a text.
func inRow(text, e tools.Listed) bool {
	level := func(a, b tools.Listed) bool {
		middle := Center(a.Bounds).Y
		return b.Bounds.Min.Y <= middle && middle < b.Bounds.Max.Y
	}
	return text.Window.ID == e.Window.ID && (level(text, e) || level(e, text) && text.Bounds.Dy() <= 3*e.Bounds.Dy())
}

func isRightOf(text, e tools.Listed) bool {
	return inRow(text, e) && e.Bounds.Min.X > Center(text.Bounds).X
}

func isBelow(text, e tools.Listed) bool {
	gap := e.Bounds.Min.Y - Center(text.Bounds).Y
	inColumn := e.Bounds.Min.X < text.Bounds.Max.X && text.Bounds.Min.X < e.Bounds.Max.X
	return text.Window.ID == e.Window.ID && inColumn && gap > 0 && gap < 2*text.Bounds.Dy()
}

// nearText returns those of the candidates that are to the right of a text, from left to right, or else right below it.
// It returns none unless the text shows just once.
func nearText(all, candidates []tools.Listed, near string) []tools.Listed {
	texts := keep(all, func(e tools.Listed) bool { return plainName(caption(e.Element)) == plainName(near) })
	texts = prefer(texts, func(e tools.Listed) bool { return !Pressable(e.Role) })
	// A cell and the label in it are one text.
	if len(texts) == 0 || slices.ContainsFunc(texts, func(e tools.Listed) bool { return !e.Bounds.Overlaps(texts[0].Bounds) }) {
		return nil
	}
	text := texts[len(texts)-1]
	// A field belongs to the label that is closest on its left.
	hasOtherLabel := func(e tools.Listed) bool {
		return mayTakeText(e.Element) && slices.ContainsFunc(all, func(other tools.Listed) bool {
			isCloser := !inRow(text, e) || isRightOf(text, other)
			return other.Role == desktop.RoleLabel && isRightOf(other, e) && isCloser && !other.Bounds.Overlaps(text.Bounds)
		})
	}
	found := keep(candidates, func(e tools.Listed) bool { return isRightOf(text, e) && !hasOtherLabel(e) })
	if len(found) == 0 {
		found = keep(candidates, func(e tools.Listed) bool { return isBelow(text, e) && !hasOtherLabel(e) })
	}
	slices.SortStableFunc(found, func(a, b tools.Listed) int { return cmp.Compare(a.Bounds.Min.X, b.Bounds.Min.X) })
	return found
}

// keep returns the items that are wanted, in a new slice.
func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
