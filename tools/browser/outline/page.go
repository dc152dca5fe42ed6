package outline

import (
	"cmp"
	"slices"
	"strings"
)

// Page is a tab's document at one moment, with only what shows.
type Page struct {
	*Document
	// FileFields has all of them, hidden ones too.
	FileFields []*Node

	nodes []*Node // in the page's order
	refs  *Refs
}

// Refs numbers the nodes of one document, and remembers what must outlast a snapshot. The zero value is ready.
type Refs struct {
	numbers map[Key]int
	keys    []Key
	// known is what the accessibility tree last said of each node. It says nothing while a dialog covers the node.
	known map[Key]Accessible
	// passwords stay secret when a page shows them in the clear.
	passwords map[Key]bool
	// meanings are those of the last snapshot.
	meanings map[meaning]Key
}

// Lookup asks the browser's accessibility tree about nodes, and sets their Accessible.
type Lookup func(nodes []*Node) error

// Build makes the page of a document whose frames are all in place. It changes the document.
func Build(document *Document, refs *Refs, lookUp Lookup) (*Page, error) {
	if refs.numbers == nil {
		*refs = Refs{numbers: map[Key]int{}, known: map[Key]Accessible{}, passwords: map[Key]bool{}}
	}
	p := &Page{Document: document, refs: refs}
	for n := range document.Root.All() {
		if n.InputType() == "file" {
			p.FileFields = append(p.FileFields, n)
		}
		if n.InputType() == "password" || n.Tag == "input" && strings.HasSuffix(n.Attribute("autocomplete"), "-password") {
			refs.passwords[n.Key] = true
		}
		n.secret = refs.passwords[n.Key]
	}
	linkHiddenFields(document.Root)
	prune(document.Root, clip{})
	p.nodes = slices.Collect(document.Root.All())
	var candidates, asked []*Node
	for i, n := range p.nodes {
		n.order = i
		if !mayBeControl(n) {
			continue
		}
		candidates = append(candidates, n)
		if needsLookup(n) {
			asked = append(asked, n)
		}
	}
	if err := lookUp(asked); err != nil {
		return nil, err
	}
	// From the inside out, as what a node is depends on what it holds.
	for _, n := range slices.Backward(candidates) {
		p.settleRole(n)
		markAbove(n)
	}
	for _, n := range p.nodes {
		if isIcon(n) {
			n.Role, n.Name = clickable, cmp.Or(n.Attribute("aria-label"), n.Attribute("alt"), n.Attribute("title"))
			markAbove(n)
		}
	}
	refs.followMeanings(p.meanings())
	return p, nil
}

// markAbove tells a control's ancestors that they hold one.
func markAbove(n *Node) {
	for above := n.Parent; n.IsControl() && above != nil && !above.holdsControls; above = above.Parent {
		above.holdsControls = true
	}
}

func (p *Page) settleRole(n *Node) {
	if n.Ignored {
		earlier := p.refs.known[n.Key]
		n.Role, n.Name, n.States, n.Value = earlier.Role, earlier.Name, earlier.States, earlier.Value
	} else if n.Role != "" {
		p.refs.known[n.Key] = n.Accessible
	}
	n.Role, n.Name = roleOf(n), oneLine(strings.Map(withoutIcons, n.Name))
	if n.Role == "" {
		n.Accessible = Accessible{}
		return
	}
	// The tree names whatever has the focus by its content, however much that is.
	if (n.Role == clickable || n.Role == scrollable) && !slices.ContainsFunc([]string{"aria-label", "aria-labelledby", "title", "alt"}, n.Has) {
		n.Name = ""
	}
	if field := n.Field(); field.InputType() == "checkbox" || field.InputType() == "radio" {
		n.States = slices.DeleteFunc(slices.Clone(n.States), func(state string) bool { return state == "checked" })
		if field.checked {
			n.States = append(n.States, "checked")
		}
	}
	if current := n.Attribute("aria-current"); current != "" && current != "false" && !n.Is("current") {
		n.States = append(slices.Clip(n.States), "current")
	}
	if n.Name == "" && namedByContent(n) {
		n.Name = n.Text()
	}
}

// Ref returns a node's number, which it keeps for as long as its document is open.
func (p *Page) Ref(n *Node) int {
	if p.refs.numbers[n.Key] == 0 {
		p.refs.keys = append(p.refs.keys, n.Key)
		p.refs.numbers[n.Key] = len(p.refs.keys)
	}
	return p.refs.numbers[n.Key]
}

// ByRef returns nil if no node that shows has that number.
func (p *Page) ByRef(ref int) *Node {
	if ref < 1 || ref > len(p.refs.keys) || p.refs.keys[ref-1] == (Key{}) {
		return nil
	}
	return p.ByKey(p.refs.keys[ref-1])
}

// ByKey returns nil if the node no longer shows.
func (p *Page) ByKey(key Key) *Node {
	if at := slices.IndexFunc(p.nodes, func(n *Node) bool { return n.Key == key }); at >= 0 {
		return p.nodes[at]
	}
	return nil
}

// Conceal has a field's value withheld from now on, as a password's is.
func (r *Refs) Conceal(field *Node) { r.passwords[field.Key] = true }

// SameDocument reports whether two pages are of one document, and so share their numbers.
func (p *Page) SameDocument(other *Page) bool { return other != nil && p.refs == other.refs }
