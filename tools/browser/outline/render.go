package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"reins/tools"
)

// The most characters that are shown of a name, of a value, and of a list's options.
const (
	longestName    = 200
	longestValue   = 2000
	longestOptions = 500
)

// Line is one line of a page's text.
type Line struct {
	Text string
	// nodes are the controls and the pieces of text on it.
	nodes []*Node
	// refs are the numbers of its controls.
	refs []int
}

// Lines returns the page as text, under its title and address, and numbers its controls.
func (p *Page) Lines() []Line {
	w := writer{page: p, fieldNames: map[string]bool{}}
	for _, n := range p.nodes {
		if n.IsField() {
			w.fieldNames[n.Name] = true
		}
	}
	w.lines = []Line{{Text: oneLine(p.Title)}, {Text: tools.Shorten(p.URL, longestValue)}, {}}
	w.write(p.Root, false)
	w.endLine()
	return w.lines
}

// Join returns lines as one text.
func Join(lines []Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	return strings.Join(texts, "\n")
}

type writer struct {
	// page is nil for a writer of plain text, with no control marked.
	page       *Page
	fieldNames map[string]bool
	lines      []Line

	line  strings.Builder
	nodes []*Node
	// prefix and gap are written only if something follows them: the one on any line, the other on this.
	prefix, gap string
	// inRow keeps the blocks in a table's short cells on their row's line.
	inRow bool
}

func (w *writer) endLine() {
	if w.line.Len() > 0 {
		line := Line{Text: w.line.String(), nodes: w.nodes}
		for _, n := range w.nodes {
			if n.IsControl() && w.page != nil {
				line.refs = append(line.refs, w.page.Ref(n))
			}
		}
		w.lines = append(w.lines, line)
	}
	w.line.Reset()
	w.nodes, w.gap = nil, ""
}

func (w *writer) space() { w.gap = cmp.Or(w.gap, " ") }

func (w *writer) add(n *Node, text string) {
	if w.line.Len() == 0 {
		w.gap = strings.TrimLeft(w.gap, " ")
	}
	w.line.WriteString(w.gap + w.prefix + text)
	w.nodes, w.prefix, w.gap = append(w.nodes, n), "", ""
}

func (w *writer) addWord(n *Node, text string) {
	w.space()
	w.add(n, text)
	w.space()
}

func (w *writer) addText(n *Node) {
	if strings.HasPrefix(n.style.whiteSpace, "preserve") || n.style.whiteSpace == "break-spaces" {
		for i, line := range strings.Split(n.text, "\n") {
			if i > 0 {
				w.endLine()
			}
			if line != "" {
				w.add(n, line)
			}
		}
		return
	}
	// Padding shows whether there was a space at either end.
	words := oneLine("." + n.text + ".")
	words = words[1 : len(words)-1]
	if strings.HasPrefix(words, " ") {
		w.space()
	}
	if trimmed := strings.TrimSpace(words); trimmed != "" {
		w.add(n, trimmed)
	}
	if strings.HasSuffix(words, " ") {
		w.space()
	}
}

// separate parts a node from what is before or after it.
func (w *writer) separate(n *Node) {
	display := n.style.display
	switch {
	case n.Tag == "br" && !w.inRow:
		w.endLine()
	case n.Tag == "br":
		w.space()
	case n.Tag == "" || !n.laidOut || display == "inline" || n.generated:
	case w.inRow || strings.HasPrefix(display, "inline") || display == "table-cell" || standsInRow(n):
		w.space()
	default:
		w.endLine()
	}
}

// standsInRow reports whether a block is one of several low ones that a style sheet has put side by side.
func standsInRow(n *Node) bool {
	const tallest = 64
	return n.Parent != nil && n.Parent.laidOut && n.Parent.box.height <= tallest && n.box.width < n.Parent.box.width &&
		(strings.HasSuffix(n.Parent.style.display, "flex") || strings.HasSuffix(n.Parent.style.display, "grid"))
}

// write adds a node and all below it. named says that its text has been given already, as a control's name.
func (w *writer) write(n *Node, named bool) {
	if named && !n.holdsControls && !n.IsControl() {
		return
	}
	w.separate(n)
	defer w.separate(n)
	if n.style.display == "table-cell" && n.Tag != "" {
		defer w.beginCell(n)()
	}
	switch {
	case n.IsControl() && w.page == nil:
	case n.IsControl():
		w.addWord(n, w.page.Describe(n))
		if showsOnlyItsValue(n) {
			return
		}
		named = n.Role != scrollable && isTold(n)
	case n.Role != "":
		w.addWord(n, strings.TrimSuffix(n.Role+" "+quote(n.Name, longestName), ` ""`)+":")
	case isFrame(n) && len(n.Children) > 0:
		w.addWord(n, "frame "+quote(cmp.Or(n.Attribute("title"), n.Children[0].Document.Title, n.Attribute("name")), longestName)+":")
		defer w.addWord(n, "(end of frame)")
	case n.Tag == "label":
		named = named || w.fieldNames[n.Text()]
	case !n.visible:
	case n.text != "":
		w.addText(n)
	case n.Tag == "img" && n.Attribute("alt") != "":
		w.addWord(n, "image "+quote(n.Attribute("alt"), longestName))
	default:
		defer w.mark(n)()
	}
	for _, child := range n.Children {
		w.write(child, named)
	}
}

// marks stand around the text of elements whose look has a meaning.
var marks = map[string]struct{ before, after string }{
	"h1": {before: "# "}, "h2": {before: "# "}, "h3": {before: "# "}, "h4": {before: "# "}, "h5": {before: "# "}, "h6": {before: "# "},
	"sup": {before: "^"}, "del": {"~~", "~~"}, "s": {"~~", "~~"}, "strike": {"~~", "~~"},
}

// mark begins an element's marks, which are written only if it has some text.
func (w *writer) mark(n *Node) (end func()) {
	marks, isMarked := marks[n.Tag]
	if !isMarked || w.page == nil {
		return func() {}
	}
	w.prefix = marks.before
	return func() {
		if w.prefix == "" && w.line.Len() > 0 {
			w.line.WriteString(marks.after)
		}
		w.prefix = ""
	}
}

func showsOnlyItsValue(n *Node) bool { return n.IsEditor() || n.Tag == "select" || n.Tag == "textarea" }

// beginCell parts a table's cell from the one before it.
func (w *writer) beginCell(cell *Node) (end func()) {
	if cell != firstElement(cell.Parent) {
		w.gap = strings.TrimRight(w.gap, " ") + " | "
	}
	if covered := cellsAbove(cell); covered > 0 {
		w.gap = strings.TrimRight(w.gap, " ") + strings.Repeat(" |", covered) + " "
	}
	was := w.inRow
	w.inRow = len(cell.Text()) <= longestName
	return func() {
		const widest = 50
		w.inRow = was
		if columns, _ := strconv.Atoi(cell.Attribute("colspan")); columns > 1 && cell != cell.Parent.Children[len(cell.Parent.Children)-1] {
			w.gap = strings.TrimRight(w.gap, " ") + strings.Repeat(" |", min(columns, widest)-1)
		}
	}
}

// cellsAbove counts, for the first cell of a row, the cells of the rows just above that reach down to its left.
func cellsAbove(cell *Node) (count int) {
	const mostRows, spacing = 30, 8
	row := cell.Parent
	if cell != firstElement(row) || row.Parent == nil || cell.box.x-row.box.x < spacing {
		return 0
	}
	at := slices.Index(row.Parent.Children, row)
	for _, above := range row.Parent.Children[max(0, at-2*mostRows):at] {
		for _, other := range above.Children {
			if other.Has("rowspan") && other.box.x < cell.box.x && sideBySide(other.box, cell.box) {
				count++
			}
		}
	}
	return count
}

func firstElement(parent *Node) *Node {
	return parent.Children[max(0, slices.IndexFunc(parent.Children, func(n *Node) bool { return n.Tag != "" }))]
}

// isTold reports whether a control's name or value has all the text that it shows.
func isTold(n *Node) bool {
	squeeze := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	return strings.Contains(squeeze(tools.Shorten(n.Name, longestName)+n.Value), squeeze(n.Text()))
}

// quote keeps white space as it is, and marks a cut with the ellipsis at which the redactor looks for part of a secret.
func quote(text string, limit int) string { return strconv.Quote(tools.Shorten(text, limit)) }

// Describe returns a node as the page's text has it, such as `[3] textbox "Name" = "Ada"`, and numbers it.
func (p *Page) Describe(n *Node) string {
	words := []string{fmt.Sprintf("[%d]", p.Ref(n)), cmp.Or(n.Role, "text")}
	switch {
	case n.Name != "":
		words = append(words, quote(n.Name, longestName))
	case n.Role == "" && n.Text() != "":
		words = append(words, quote(n.Text(), longestName))
	case n.Text() == "" || n.IsField():
		words = append(words, markup(n))
	}
	if value := n.Shown(); value != "" {
		words = append(words, "=", quote(value, longestValue))
	}
	// With no role, an element can show its state only by a class, as in "seat taken".
	const mostClasses, longestClasses = 3, 40
	if classes := strings.Fields(n.Attribute("class")); n.Role == clickable && n.Name != "" && len(classes) > 1 && len(classes) <= mostClasses {
		words = append(words, tools.Shorten("."+strings.Join(classes[1:], "."), longestClasses))
	}
	if n.secret && n.value != "" {
		words = append(words, "filled")
	}
	if n.Tag == "select" {
		words = append(words, "of", quote(strings.Join(options(n, false), " | "), longestOptions))
	}
	return strings.Join(append(words, n.States...), " ")
}

// Shown returns what a field holds, or "" for a password.
func (n *Node) Shown() string {
	switch {
	case n.secret, n.Role == "checkbox", n.Role == "radio", n.Role == "switch", n.Tag == "input" && !n.IsField():
		return ""
	case n.Tag == "select":
		return strings.Join(options(n, true), " | ")
	case n.Role == "file":
		return strings.TrimPrefix(n.Field().value, `C:\fakepath\`)
	case n.Tag == "input" || n.Tag == "textarea":
		return n.value
	case n.IsEditor():
		var w writer
		for _, child := range n.Children {
			w.write(child, false)
		}
		w.endLine()
		return Join(w.lines)
	}
	return n.Value
}

func options(list *Node, onlyChosen bool) (labels []string) {
	for n := range list.All() {
		if n.Tag != "option" || onlyChosen && !n.checked {
			continue
		}
		var text string
		for below := range n.All() {
			text += below.text
		}
		labels = append(labels, cmp.Or(n.Attribute("label"), oneLine(text)))
	}
	return labels
}

// markup describes a control that has no name by the attributes that may tell what it is for.
func markup(n *Node) string {
	const longest = 60
	words := []string{n.Tag}
	for below := range n.All() {
		for _, name := range []string{"id", "name", "placeholder", "href", "src", "class", "fill", "style"} {
			value := below.Attribute(name)
			if value != "" && len(words) < 3 && !strings.HasPrefix(value, "data:") {
				words = append(words, name+"="+quote(value, longest))
			}
		}
	}
	return "<" + strings.Join(words, " ") + ">"
}
