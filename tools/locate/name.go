package locate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"reins/tools"
	"reins/tools/desktop"
)

// longestLabel is the most characters of a text that is taken for a label, and not for a document's content.
const longestLabel = 60

var (
	word     = regexp.MustCompile(`\pL{3}|\p{Lo}{2}`)
	calendar = regexp.MustCompile(`\b(?:` + month + `|` + weekday + `)\b|\b[A-Z]{3}\b`)
)

// isData reports whether a text is an amount, a date, a reference or the like, which another run will not show.
func isData(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && !word.MatchString(calendar.ReplaceAllString(text, ""))
}

// isLabel reports whether a text is fit to find a place by.
func isLabel(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && !isData(text) && utf8.RuneCountInString(text) <= longestLabel
}

// isSheetCell reports whether an element is a spreadsheet's cell, whose name is its address.
func isSheetCell(e desktop.Element) bool {
	return e.Role == desktop.RoleCell && e.Name != "" && strings.HasSuffix(e.Ref, "#"+e.Name)
}

// lastingName returns an element's name, or "" if that is its content.
func lastingName(e desktop.Element) string {
	switch {
	case isSheetCell(e) || Pressable(e.Role) && e.Role != "link" && e.Role != "combo box":
		return e.Name // a key pad's 7 stays a 7
	case isData(e.Name) || mayTakeText(e) && e.Name == e.Value || isPage(e):
		return ""
	}
	return e.Name
}

// isPage reports whether an element is the body of a document or a terminal, which is named after what it holds.
func isPage(e desktop.Element) bool {
	return e.Role == "paragraph" || e.Role == desktop.RoleTerminal || strings.HasPrefix(e.Role, "document")
}

// nameAmong returns what tells an element from all the others: its name, or else a text near it, or else its number.
func nameAmong(all []tools.Listed, e tools.Listed) tools.ElementName {
	name := tools.ElementName{Role: e.Role, Name: lastingName(e.Element)}
	alike := matchElements(all, name, ToAct)
	if name.Name != "" && len(alike) == 1 {
		return name
	}
	if near, found := nameByNeighbour(all, e, name); found && !isPage(e.Element) {
		return near
	}
	if len(alike) > 1 {
		name.Nth = 1 + slices.Index(alike, e)
	}
	return name
}

// nameByNeighbour adds the closest text that leads to the element again.
func nameByNeighbour(all []tools.Listed, e tools.Listed, name tools.ElementName) (tools.ElementName, bool) {
	texts := keep(all, func(text tools.Listed) bool {
		return text != e && isLabel(caption(text.Element)) && !Pressable(text.Role) && (isRightOf(text, e) || isBelow(text, e))
	})
	// A field's label is next to it. A row of a table is known by its first text, as the later ones are its values.
	slices.SortStableFunc(texts, func(a, b tools.Listed) int {
		switch {
		case inRow(a, e) != inRow(b, e):
			return cmp.Compare(b.Bounds.Min.Y, a.Bounds.Min.Y)
		case mayTakeText(e.Element):
			return cmp.Compare(b.Bounds.Min.X, a.Bounds.Min.X)
		}
		return cmp.Compare(a.Bounds.Min.X, b.Bounds.Min.X)
	})
	alike := matchElements(all, name, ToAct)
	for _, text := range texts {
		name.Near = strings.TrimRight(caption(text.Element), ": \n")
		if at := slices.Index(nearText(all, alike, name.Near), e); at >= 0 {
			if at > 0 {
				name.Nth = at + 1
			}
			return name, true
		}
	}
	return name, false
}

// NameOf returns the role and name by which a later run finds a matched element in its window.
func NameOf(ctx context.Context, env *tools.Env, match Match) tools.ElementName {
	tree := Survey{IncludeCovered: true}.tree(ctx, env, match.Window)
	return nameIn(tree.Listed(), match.Element)
}

// nameIn is nameAmong for an element that was read at another time than the others.
func nameIn(all []tools.Listed, e desktop.Element) tools.ElementName {
	if at := slices.IndexFunc(all, func(other tools.Listed) bool { return other.Ref == e.Ref }); at >= 0 {
		return nameAmong(all, all[at])
	}
	return tools.ElementName{Role: e.Role, Name: lastingName(e)}
}
