// Package outline is a web page as a planner reads it: a tree made from the browser's DOM snapshot and
// accessibility tree, its text with the controls numbered, what has changed in it, and what a name means on it.
// It never talks to a browser.
package outline

import (
	"iter"
	"slices"
	"strings"
)

// Document is what one frame shows.
type Document struct {
	// Source names the snapshot's origin. Node IDs are unique only within one.
	Source     string
	Frame      string
	URL, Title string
	Root       *Node
	// Owner is the frame's element in the document around it; nil for a tab's own.
	Owner *Node
}

// Key tells a node from all others, in every snapshot that has it.
type Key struct {
	Source string
	ID     int64
}

// Node is an element or a piece of text. Shadow trees are flattened, and a frame's document is its element's child.
type Node struct {
	Key      Key
	Document *Document
	Parent   *Node
	Children []*Node
	// Tag is in lower case, and empty for text.
	Tag string
	// Accessible is zero for a node that is no control.
	Accessible

	text       string
	attributes map[string]string
	value      string
	// checked is also an option's being selected.
	checked bool
	// listens says that a click on it does something.
	listens bool
	// generated text comes from a style sheet, and cannot be pointed at.
	generated bool
	style     style
	box       box
	laidOut   bool
	// visible is false for a node that is hidden itself, though its children may show.
	visible bool
	// standsFor is the hidden check box or file field whose label this is.
	standsFor *Node
	// scrolls says that it has more content than it shows.
	scrolls bool
	// holdsControls says that there is a control below it.
	holdsControls bool
	// order is its place in the page.
	order int
	// secret says that it is, or once was, a password field.
	secret bool
}

// Accessible is what the browser's accessibility tree says of a node.
type Accessible struct {
	Role, Name string
	// Value is that of a control which keeps none in the DOM, such as a slider.
	Value string
	// States are words such as "disabled" and "expanded".
	States []string
	// Ignored says that the tree leaves the node out, as it does all that is behind a modal dialog.
	Ignored bool
}

type box struct{ x, y, width, height float64 }

// Attribute returns "" for one that the node lacks.
func (n *Node) Attribute(name string) string { return n.attributes[name] }

// Has reports whether the node has an attribute.
func (n *Node) Has(attribute string) bool {
	_, has := n.attributes[attribute]
	return has
}

// Is reports whether the node has a state, such as "checked".
func (n *Node) Is(state string) bool { return slices.Contains(n.States, state) }

// IsPassword reports whether the node's text must reach no log and no planner.
func (n *Node) IsPassword() bool { return n.secret }

// InputType returns "" for anything but an input element.
func (n *Node) InputType() string {
	if n.Tag != "input" {
		return ""
	}
	if kind := strings.ToLower(n.Attribute("type")); kind != "" {
		return kind
	}
	return "text"
}

// All yields the node and all below it, in the page's order.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// closest returns the nearest of the node and its ancestors that matches, or nil.
func (n *Node) closest(matches func(*Node) bool) *Node {
	for n != nil && !matches(n) {
		n = n.Parent
	}
	return n
}

func (n *Node) contains(other *Node) bool {
	return other.closest(func(above *Node) bool { return above == n }) != nil
}

// Text returns all the text that the node shows, on one line.
func (n *Node) Text() string {
	var text strings.Builder
	n.writeText(&text)
	return oneLine(text.String())
}

func (n *Node) writeText(text *strings.Builder) {
	if n.Tag == "select" || n.Tag == "textarea" {
		return
	}
	gap := ""
	if n.Tag != "" && n.style.display != "inline" && n.laidOut || n.Tag == "br" {
		gap = " "
	}
	text.WriteString(gap)
	if n.visible {
		text.WriteString(n.text)
	}
	for _, child := range n.Children {
		child.writeText(text)
	}
	text.WriteString(gap)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
