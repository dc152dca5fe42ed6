package outline

import (
	"cmp"
	"slices"
	"strings"
)

// The roles that are not the accessibility tree's.
const (
	// clickable is anything else that a script, a pointer cursor or a tabindex marks as meant for use.
	clickable  = "clickable"
	scrollable = "scrollable"
)

var (
	fieldRoles   = strings.Fields("textbox searchbox password combobox listbox spinbutton slider checkbox radio switch menuitemcheckbox menuitemradio")
	controlRoles = slices.Concat(fieldRoles, strings.Fields("link button tab menuitem option treeitem"))
	// groupRoles are worth a line, but are not used themselves.
	groupRoles = strings.Fields("dialog alertdialog radiogroup")
	// ownRoles are the types of input for which ARIA has no role, or one that hides how to fill them.
	ownRoles    = strings.Fields("password file date time datetime-local month week color")
	controlTags = strings.Fields("a button input select textarea summary dialog")
)

// IsControl reports whether the node gets a number in the page's text.
func (n *Node) IsControl() bool { return n.Role != "" && !slices.Contains(groupRoles, n.Role) }

// IsField reports whether the node holds a value that can be filled in.
func (n *Node) IsField() bool {
	return slices.Contains(fieldRoles, n.Role) || slices.Contains(ownRoles, n.Role) || n.Role == "button" && n.Attribute("aria-haspopup") == "listbox"
}

// Field returns the element that holds the node's value: itself, unless it is the label of a hidden one.
func (n *Node) Field() *Node { return cmp.Or(n.standsFor, n) }

// IsEditor reports whether the node is the outermost element of some rich text that can be edited.
func (n *Node) IsEditor() bool {
	editable := func(n *Node) bool { return strings.HasPrefix(n.style.userModify, "read-write") }
	if !editable(n) || n.Tag == "" || n.Tag == "html" {
		return false
	}
	return n.Tag == "body" || n.Parent.closest(func(above *Node) bool { return above.Document == n.Document && editable(above) }) == nil
}

func mayBeControl(n *Node) bool {
	if n.Tag == "" || !n.visible || strings.HasPrefix(n.Tag, "::") {
		return false
	}
	return slices.Contains(controlTags, n.Tag) || n.Has("role") || n.IsEditor() || n.standsFor != nil || n.scrolls || invitesClick(n) || respondsToClick(n)
}

// invitesClick reports whether the page shows the person that the node can be used.
func invitesClick(n *Node) bool {
	if isRoot(n) || isFrame(n) || n.Tag == "label" && labelsField(n) {
		return false
	}
	// The cursor is inherited, so only the outermost element that has it counts.
	outer := n.Parent.closest(func(above *Node) bool { return above.laidOut })
	hasCursor := slices.Contains([]string{"pointer", "move", "grab"}, n.style.cursor) && (outer == nil || outer.style.cursor != n.style.cursor)
	return hasCursor || n.Attribute("draggable") == "true" || n.Tag == "a"
}

// respondsToClick reports whether the node has a handler, which may only be there for what it holds.
func respondsToClick(n *Node) bool {
	if isRoot(n) || isFrame(n) || n.Tag == "label" && labelsField(n) || strings.HasPrefix(n.style.userModify, "read-write") {
		return false
	}
	return n.listens || n.Has("tabindex") && !strings.HasPrefix(n.Attribute("tabindex"), "-")
}

func labelsField(label *Node) bool {
	for n := range label.All() {
		if n.Tag == "input" || n.Tag == "select" || n.Tag == "textarea" {
			return true
		}
	}
	return label.Has("for")
}

// needsLookup is false for a link that holds text alone. The accessibility tree could only
// repeat that text, and asking it about each link of a long page takes longer than all the rest.
func needsLookup(n *Node) bool {
	if n.Tag != "a" {
		return true
	}
	for below := range n.All() {
		for name := range below.attributes {
			if name == "role" || name == "alt" || strings.HasPrefix(name, "aria-") {
				return true
			}
		}
	}
	return n.Text() == ""
}

// roleOf returns "" for a node that turns out to be no control.
func roleOf(n *Node) string {
	switch kind := n.Field().InputType(); {
	case kind == "text" && n.Attribute("aria-hidden") == "true" && n.Attribute("tabindex") == "-1":
		return "" // it only carries the value of a widget beside it
	case slices.Contains(ownRoles, kind), n.standsFor != nil:
		return kind
	case slices.Contains(controlRoles, n.Role), slices.Contains(groupRoles, n.Role):
		return n.Role
	case n.IsEditor():
		return "textbox"
	case n.Ignored && slices.Contains(controlRoles, n.Attribute("role")):
		return n.Attribute("role")
	case slices.Contains(controlTags, n.Tag) && n.Tag != "dialog":
		return roleOfTag(n)
	case n.scrolls:
		return scrollable
	case onlyWraps(n):
		return ""
	case invitesClick(n), respondsToClick(n) && n.box.width*n.box.height > 0 && (!n.holdsControls || isRow(n)):
		return clickable
	}
	return ""
}

// roleOfTag is for the elements that the accessibility tree was not asked about, or leaves out.
func roleOfTag(n *Node) string {
	switch kind := n.InputType(); {
	case n.Tag == "a" && !n.Has("href") && !n.listens && n.Text() == "":
		return "" // a place to jump to
	case n.Tag == "a":
		return "link"
	case n.Tag == "select":
		return "combobox"
	case kind == "checkbox", kind == "radio":
		return kind
	case n.Tag == "button", n.Tag == "summary", slices.Contains([]string{"submit", "button", "reset", "image"}, kind):
		return "button"
	}
	return "textbox"
}

// isIcon reports whether a node is a small picture among other things that share one click handler. Having no text, it could not be named.
func isIcon(n *Node) bool {
	const smallest, largest = 6, 48
	isSmall := min(n.box.width, n.box.height) >= smallest && max(n.box.width, n.box.height) <= largest
	isPicture := n.Tag == "img" || n.Tag == "svg" || n.Has("class") && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.generated })
	if !isSmall || !isPicture || n.Role != "" || !n.visible || n.holdsControls || n.Text() != "" || !isExposed(n) {
		return false
	}
	belongsToControl := n.closest(func(above *Node) bool {
		return isLabel(above) || above.IsControl() && above.Role != scrollable && (above.Role != clickable || above.Text() == "")
	})
	return belongsToControl == nil && n.closest(func(above *Node) bool { return above.listens && !isRoot(above) }) != nil
}

// isRow reports whether a node with a handler is likely an entry of a list, and not a container that handles the clicks on its controls.
func isRow(n *Node) bool {
	const tallest = 100
	var hasOwnText func(*Node) bool
	hasOwnText = func(below *Node) bool {
		return !below.IsControl() && !isLabel(below) && (strings.TrimSpace(below.text) != "" || slices.ContainsFunc(below.Children, hasOwnText))
	}
	return n.listens && n.box.height <= tallest && slices.ContainsFunc(n.Children, hasOwnText)
}

// onlyWraps reports whether a node shows nothing but one control.
func onlyWraps(n *Node) bool {
	if !n.holdsControls {
		return false
	}
	for below := range n.All() {
		if below != n && below.IsControl() {
			return below.Text() == n.Text()
		}
	}
	return false
}

// hasSeveralLines reports whether some of a node's text stands beneath the rest, as in a list with one handler for all its items.
func hasSeveralLines(n *Node) bool {
	var first *Node
	for below := range n.All() {
		if strings.TrimSpace(below.text) == "" {
			continue
		}
		if first = cmp.Or(first, below); !sideBySide(first.box, below.box) {
			return true
		}
	}
	return false
}

func namedByContent(n *Node) bool {
	switch {
	case n.standsFor != nil:
		return true
	case n.Role == clickable:
		return !n.holdsControls && len(n.Text()) <= longestName/2 && (invitesClick(n) || !hasSeveralLines(n))
	}
	return n.IsControl() && n.Role != scrollable && !n.IsField()
}
