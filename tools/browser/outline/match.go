package outline

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"reins/tools"
)

// spellings are the ways in which two names count as one, the strictest first. None takes a part for the whole:
// "Delete" must never mean "Delete all" because its own button has not come yet.
var spellings = []func(string) string{
	func(name string) string { return name },
	strings.ToLower,
	func(name string) string { return strings.ToLower(strings.TrimFunc(name, isDecoration)) },
}

// isDecoration matches what stands around a name without being part of it, as in "Email: *" and "Next →".
func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("*:….›»‹«<>", r) || r > unicode.MaxASCII && unicode.In(r, unicode.So, unicode.Sm)
}

// Named returns what a name means: the controls of that name or, if there are none, the places that show that text.
func (p *Page) Named(name string) []*Node {
	if found := p.controlsNamed(name, (*Node).IsControl); len(found) > 0 {
		return found
	}
	return p.showing(name)
}

// FieldsNamed is Named for a field, which also goes by the text that stands before it.
func (p *Page) FieldsNamed(name string) []*Node { return p.fieldsNamed(name, (*Node).IsField) }

func (p *Page) fieldsNamed(name string, eligible func(*Node) bool) []*Node {
	if found := p.controlsNamed(name, eligible); len(found) > 0 {
		return found
	}
	var found []*Node
	for _, caption := range p.showing(name) {
		if field := p.fieldBeside(caption); field != nil && eligible(field) && !slices.Contains(found, field) {
			found = append(found, field)
		}
	}
	if len(found) > 0 {
		return usable(found)
	}
	return p.matching(name, func(n *Node) []string {
		if !eligible(n) {
			return nil
		}
		return []string{n.Attribute("placeholder"), n.Attribute("data-placeholder"), n.Attribute("name"), n.Attribute("id")}
	})
}

// Options returns the entries of open lists that have a name. Those of the given list, or that follow it, come before any other.
func (p *Page) Options(list Key, name string) []*Node {
	found := p.controlsNamed(name, func(n *Node) bool {
		inList := n.Parent.closest(func(above *Node) bool { return above.Role == "listbox" }) != nil
		return n.IsControl() && inList || slices.Contains([]string{"option", "menuitem", "menuitemradio", "treeitem"}, n.Role)
	})
	if own := p.ByKey(list); own != nil {
		found = prefer(found, own.contains, func(n *Node) bool { return n.order > own.order })
	}
	return found
}

// ShowsChoice reports whether a list that a script draws has taken an option. Some show it beside the element that has the role.
func (p *Page) ShowsChoice(list Key, option *Node) bool {
	if now := p.ByKey(option.Key); now != nil && (now.Is("selected") || now.Is("checked")) {
		return true
	}
	n := p.ByKey(list)
	if n == nil {
		return true // the page has gone on
	}
	const outermost = 3
	shown := n.Shown() + " " + n.Name
	for level := 0; level <= outermost && n != nil && !n.contains(p.ByKey(option.Key)); level, n = level+1, n.Parent {
		shown += " " + n.Text()
	}
	return strings.Contains(fold(shown), fold(option.Name))
}

// InGroup returns the radio buttons that have a name, among those that belong with one.
func (p *Page) InGroup(radio *Node, name string) []*Node {
	group := func(n *Node) *Node {
		return n.closest(func(above *Node) bool {
			return above.Role == "radiogroup" || above.Tag == "form" || above.Tag == "#document"
		})
	}
	belongs := func(n *Node) bool {
		return n.Role == "radio" && group(n) == group(radio) && n.Field().Attribute("name") == radio.Field().Attribute("name")
	}
	return p.fieldsNamed(name, belongs)
}

func (p *Page) controlsNamed(name string, eligible func(*Node) bool) []*Node {
	return p.matching(name, func(n *Node) []string {
		if !eligible(n) {
			return nil
		}
		return []string{n.Name, tools.Shorten(n.Name, longestName)}
	})
}

// matching returns the nodes that go by a name, in the strictest spelling in which any does.
func (p *Page) matching(name string, namesOf func(*Node) []string) []*Node {
	name = oneLine(name)
	found := make([][]*Node, len(spellings))
	for _, n := range p.nodes {
		names := namesOf(n)
		for i, spell := range spellings {
			if slices.ContainsFunc(names, func(own string) bool { return own != "" && spell(own) != "" && spell(own) == spell(name) }) {
				found[i] = append(found[i], n)
			}
		}
	}
	for _, nodes := range found {
		if len(nodes) > 0 {
			return usable(innermost(nodes))
		}
	}
	return nil
}

// showing returns the smallest nodes whose whole text is the name.
func (p *Page) showing(name string) []*Node {
	// Counting first keeps the text of large elements from being put together.
	letters := make([]int, len(p.nodes))
	for _, n := range slices.Backward(p.nodes) {
		if n.visible {
			letters[n.order] += len(strings.Join(strings.Fields(n.text), ""))
		}
		if n.Parent != nil {
			letters[n.Parent.order] += letters[n.order]
		}
	}
	const decoration = 16
	return p.matching(name, func(n *Node) []string {
		switch {
		case n.generated || isRoot(n) || letters[n.order] > len(name)+decoration:
			return nil
		case letters[n.order] == 0 && n.visible:
			return []string{n.Attribute("alt"), n.Attribute("title"), n.Attribute("aria-label")}
		}
		return []string{n.Text()}
	})
}

// innermost drops each node that holds another of them. They are in the page's order.
func innermost(nodes []*Node) (kept []*Node) {
	for i, n := range nodes {
		if i+1 == len(nodes) || !n.contains(nodes[i+1]) {
			kept = append(kept, n)
		}
	}
	return kept
}

// usable narrows several nodes down to those that a person could use now, and takes links to one address as one.
func usable(nodes []*Node) []*Node {
	nodes = prefer(nodes, isInModal, isExposed)
	return slices.CompactFunc(nodes, func(a, b *Node) bool {
		address := a.Attribute("href")
		goesSomewhere := len(address) > 1 && !strings.HasPrefix(address, "#") && !strings.HasPrefix(address, "javascript:")
		return goesSomewhere && address == b.Attribute("href") && a.Document == b.Document
	})
}

// prefer keeps the nodes that pass each test in turn, but skips a test that none passes.
func prefer(nodes []*Node, tests ...func(*Node) bool) []*Node {
	for _, passes := range tests {
		if slices.ContainsFunc(nodes, passes) {
			nodes = slices.DeleteFunc(nodes, func(n *Node) bool { return !passes(n) })
		}
	}
	return nodes
}

func isInModal(n *Node) bool {
	return n.closest(func(above *Node) bool { return above.Is("modal") }) != nil
}

func isExposed(n *Node) bool {
	return !n.Ignored && n.closest(func(above *Node) bool { return above.Has("inert") || above.Attribute("aria-hidden") == "true" }) == nil
}

// fieldBeside returns the field that a text is the caption of, or nil. That is the one that holds it; else the
// nameless check box just before it; else the next one, if no other words come between.
func (p *Page) fieldBeside(caption *Node) *Node {
	if field := caption.closest((*Node).IsField); field != nil {
		return field
	}
	hasWords := func(n *Node) bool {
		return n.visible && !caption.contains(n) && strings.TrimFunc(n.text, isDecoration) != ""
	}
	for _, n := range slices.Backward(p.nodes[:caption.order]) {
		if (n.Role == "checkbox" || n.Role == "radio") && n.Name == "" && captionsFollow(n) {
			return n
		}
		if n.IsControl() || hasWords(n) {
			break
		}
	}
	for _, n := range p.nodes[caption.order:] {
		if n.IsField() && (isExposed(n) || !isExposed(caption)) {
			return n
		}
		// An editor's toolbar stands between it and its caption.
		if hasWords(n) && n.closest(func(above *Node) bool { return isLabel(above) || above.Tag == "select" || above.Role == "button" }) == nil {
			break
		}
	}
	return nil
}

// captionsFollow tells "( ) Tea ( ) Coffee" from "Tea ( ) Coffee ( )", by whether words come after the last box of the row.
func captionsFollow(box *Node) bool {
	row := box.Parent.closest(func(above *Node) bool { return above.Text() != "" })
	wordsLast := false
	for n := range cmp.Or(row, box).All() {
		if n.Role == box.Role || strings.TrimSpace(n.text) != "" {
			wordsLast = n.Role != box.Role
		}
	}
	return wordsLast
}

func sideBySide(a, b box) bool { return a.y < b.y+b.height && b.y < a.y+a.height }

// NameFor returns the name by which find, which is Named or FieldsNamed, finds a node, or "".
// nth is its place among several of that name, from 1, and 0 if it is the only one.
func NameFor(n *Node, find func(string) []*Node) (name string, nth int) {
	name = cmp.Or(n.Name, n.Attribute("placeholder"), n.Attribute("name"))
	if name == "" && !n.IsField() {
		name = n.Text()
	}
	name = tools.Shorten(name, longestName)
	found := find(name)
	at := slices.Index(found, n)
	switch {
	case at < 0:
		return "", 0
	case len(found) == 1:
		return name, 0
	}
	return name, at + 1
}
