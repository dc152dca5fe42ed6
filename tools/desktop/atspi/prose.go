package atspi

import (
	"strings"

	"reins/tools/desktop"
)

// maxProseNodes bounds the reading of a whole page.
const maxProseNodes = 100_000

// inlineRoles go on in the line of the text around them.
var inlineRoles = []string{
	"link", "image", desktop.RoleLabel, desktop.RoleButton, desktop.RoleField, desktop.RolePassword, "check box", "radio button", "combo box",
	"spin button", "slider", "subscript", "superscript", "mark", "content deletion", "content insertion", "math",
}

// passage is the text of a node and of all below it.
type passage struct {
	role, text string
	inline     bool
	// leaf says that it has only text of its own, which in Chromium its parent has too.
	leaf bool
}

// prose returns the text of a node of a page, with that of its children in their places, whether or not they are in view.
func (w *walk) prose(n node) string { return w.passage(n, false).text }

// passage reads a node. amidText says that its parent has text of its own around it.
func (w *walk) passage(n node, amidText bool) passage {
	if w.visited.Add(1) > maxProseNodes {
		return passage{}
	}
	p := passage{role: w.role(n)}
	p.inline = isOneOf(p.role, inlineRoles...) || amidText && p.role == "section" && w.isInline(n)
	switch p.role {
	case desktop.RolePassword:
		return p
	case "check box", "radio button":
		p.text = checkMark(w.state(n)&stateChecked != 0)
		// A label that is a node of its own is read in its place.
		if !w.related(n, labelledBy).exists() {
			p.text += " " + w.name(n)
		}
		return p
	case "combo box":
		p.text = w.choice(n)
		return p
	}
	own, hasText := w.textOf(n, wholeText)
	own = unpadded(own)
	if hasText && !strings.Contains(own, embedded) {
		p.text, p.leaf = own, true
		if own == "" && isOneOf(p.role, desktop.RoleButton, "link", "image") {
			p.text = w.name(n)
		}
		return p
	}
	amid := strings.TrimSpace(strings.ReplaceAll(own, embedded, "")) != ""
	children := concurrentMap(w.children(n), func(child node) []passage { return []passage{w.passage(child, amid)} })
	p.text = weave(own, children)
	if p.text == "" && isOneOf(p.role, desktop.RoleButton, "link", "image") {
		p.text = w.name(n)
	}
	return p
}

func (w *walk) isInline(n node) bool {
	var attributes map[string]string
	w.call(n, accessible+".GetAttributes", &attributes)
	return strings.HasPrefix(attributes["display"], "inline")
}

func checkMark(checked bool) string {
	if checked {
		return "[x]"
	}
	return "[ ]"
}

// choice returns what a combo box shows.
func (w *walk) choice(n node) string {
	if own, _ := w.textOf(n, wholeText); strings.Trim(own, embedded) != "" {
		return unpadded(strings.ReplaceAll(own, embedded, ""))
	}
	// Browsers keep the selection on the list inside it.
	for _, list := range append([]node{n}, w.children(n)...) {
		var chosen node
		if w.call(list, "org.a11y.atspi.Selection.GetSelectedChild", &chosen, int32(0)) && chosen.exists() {
			return w.name(chosen)
		}
	}
	return ""
}

// weave puts children into the places that a text keeps for them. Blocks get lines of their own, and cells go between tabs.
func weave(own string, children []passage) string {
	pieces := strings.Split(own, embedded)
	children = withoutRepeats(pieces, children)
	var out []string
	last := passage{inline: true}
	add := func(p passage) {
		isCell := isOneOf(p.role, desktop.RoleCell, "column header", "row header")
		switch {
		case isCell && len(out) > 0:
			out = append(out, "\t")
		case p.text == "" && !isCell:
			return
		case len(out) > 0 && (!p.inline || !last.inline) && !strings.HasSuffix(out[len(out)-1], "\n"):
			out = append(out, "\n")
		case p.role != "" && last.role != "" && len(out) > 0 && p.inline && last.inline:
			out = append(out, " ") // two controls with nothing between them
		}
		out, last = append(out, p.text), p
	}
	for i := range max(len(pieces), len(children)) {
		if i < len(pieces) && (last.inline || strings.TrimSpace(pieces[i]) != "") {
			add(passage{text: pieces[i], inline: true})
		}
		if i < len(children) {
			add(children[i])
		}
	}
	return strings.Join(out, "")
}

// withoutRepeats drops the children that only repeat their parent's own text, which Chromium has.
func withoutRepeats(pieces []string, children []passage) (kept []passage) {
	surplus := len(children) - (len(pieces) - 1)
	rest := pieces[0]
	for _, child := range children {
		if surplus > 0 && child.leaf && child.role == desktop.RoleLabel && strings.HasPrefix(rest, child.text) {
			rest, surplus = rest[len(child.text):], surplus-1
			continue
		}
		kept = append(kept, child)
		rest = pieces[min(len(kept), len(pieces)-1)]
	}
	return kept
}
