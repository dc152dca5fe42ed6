package outline

import (
	"slices"
	"strings"
	"unicode"
)

// prune marks what shows, and drops from the tree all that holds nothing which does. It reports whether n stays.
// clipped says that an ancestor has no area and hides what overflows it, as a collapsed panel does.
func prune(n *Node, clipped clip) bool {
	clipped = clipped.at(n)
	n.visible = n.laidOut && n.style.visibility == "visible" && !clipped.hides
	if n.generated {
		n.text = strings.Map(withoutIcons, n.text)
	}
	switch {
	case n.Tag == "select":
		return n.visible // its options have no layout
	case n.style.contentVisibility == "hidden", isFrame(n) && (!n.visible || !hasRoom(n)):
		n.Children = nil
	case n.Tag == "details" && !n.Has("open"):
		n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return child.Tag != "summary" })
	}
	below := clipped.below(n)
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return !prune(child, below) })
	n.scrolls = n.visible && (n.style.overflow == "auto" || n.style.overflow == "scroll") && !isRoot(n) && overflows(n, n.box)
	// A space at which a line wraps has no layout, but still parts two words.
	isSpace := n.Tag == "" && strings.TrimSpace(n.text) == ""
	if isSpace && !n.laidOut {
		n.visible, n.text = n.Parent.laidOut && !clipped.hides && n.Parent.style.visibility == "visible", " "
	}
	return n.visible || len(n.Children) > 0
}

// withoutIcons drops the characters of icon fonts, which mean nothing as text.
func withoutIcons(r rune) rune {
	if unicode.Is(unicode.Co, r) {
		return -1
	}
	return r
}

func isFrame(n *Node) bool {
	return n.Tag == "iframe" || n.Tag == "frame" || n.Tag == "embed" || n.Tag == "object"
}

func hasRoom(n *Node) bool { return n.box.width >= 2 && n.box.height >= 2 }

func isRoot(n *Node) bool { return n.Tag == "#document" || n.Tag == "html" || n.Tag == "body" }

type clip struct {
	hides bool
	// hidesAbsolute says that it also holds for what is positioned absolutely.
	hidesAbsolute bool
}

func (c clip) at(n *Node) clip {
	if n.Tag != "" && (n.style.position == "fixed" || n.style.position == "absolute" && !c.hidesAbsolute) {
		return clip{}
	}
	return c
}

func (c clip) below(n *Node) clip {
	if !n.laidOut || isRoot(n) {
		return c
	}
	c.hides = c.hides || n.style.overflow != "visible" && n.style.display != "inline" && (n.box.width < 1 || n.box.height < 1)
	c.hidesAbsolute = c.hidesAbsolute || c.hides && n.style.position != "static"
	return c
}

// overflows reports whether something below n lies above or beneath a box.
func overflows(n *Node, outer box) bool {
	const slack = 4
	return slices.ContainsFunc(n.Children, func(child *Node) bool {
		if child.style.position == "fixed" {
			return false
		}
		outside := child.box.y < outer.y-slack || child.box.y+child.box.height > outer.y+outer.height+slack
		return child.laidOut && outside || child.Tag != "" && (!child.laidOut || child.style.overflow == "visible") && overflows(child, outer)
	})
}

// linkHiddenFields lets a label stand in for its check box, radio button or file field, if a style sheet has removed that.
func linkHiddenFields(root *Node) {
	type id struct {
		document *Document
		name     string
	}
	byID := map[id]*Node{}
	var labels []*Node
	for n := range root.All() {
		if n.Tag == "label" && n.laidOut {
			labels = append(labels, n)
		}
		hidden := !n.laidOut || n.style.visibility != "visible"
		if !hidden || !slices.Contains([]string{"checkbox", "radio", "file"}, n.InputType()) {
			continue
		}
		byID[id{n.Document, n.Attribute("id")}] = n
		if label := n.closest(isLabel); label != nil {
			label.standsFor = n
		}
	}
	for _, label := range labels {
		if name := label.Attribute("for"); name != "" {
			label.standsFor = byID[id{label.Document, name}]
		}
	}
}

func isLabel(n *Node) bool { return n.Tag == "label" }
