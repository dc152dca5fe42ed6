package atspi

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"sync"

	"reins/tools/desktop"
)

const (
	// maxNodes bounds a walk of what shows.
	maxNodes = 8000
	// maxShownText is how many characters are fetched of a node's text. A terminal's whole screen fits.
	maxShownText = 64 << 10
)

// part is a node that shows, with all that shows below it.
type part struct {
	node
	desktop.Element
	state uint32
	// text is the node's own, as the toolkit gives it.
	text     string
	children []*part
	// nameless says that it takes input, and that Name is at best its tool tip.
	nameless bool

	// The rest is set by place, which turns Bounds into screen pixels with mapping.
	mapping mapping
	parent  *part
	inPage  bool
}

// mayHoldText is false for the roles that hold none, or only their name again.
func mayHoldText(role string) bool {
	return !desktop.IsLayout(role) && !isOneOf(role, desktop.RolePassword, desktop.RoleButton, "menu", "menu item", "check menu item",
		"radio menu item", "check box", "radio button", "tab", "icon", "image", "table", "table row", "list", "frame", "dialog")
}

// describe reads all of a node but its bounds and its children.
func (w *walk) describe(n node, state uint32) *part {
	p := &part{node: n, state: state, Element: desktop.Element{
		Ref: n.ref(), Role: w.role(n), Name: w.name(n),
		Focused: state&stateFocused != 0, Checked: state&(stateChecked|statePressed) != 0, Selected: state&stateSelected != 0,
		Editable: state&stateEditable != 0, Disabled: state&(stateSensitive|stateEnabled) == 0,
	}}
	if p.Role == desktop.RoleField && state&(stateEditable|stateFocusable) == 0 {
		p.Role = desktop.RoleLabel
	}
	if w.toolkit == toolkitChromium && strings.HasSuffix(p.Role, "menu item") {
		p.Name = shortcut.ReplaceAllString(p.Name, "")
	}
	if mayHoldText(p.Role) {
		p.text, _ = w.textOf(n, maxShownText)
	}
	text := strings.ReplaceAll(unpadded(p.text), embedded, "")
	switch {
	case p.Role == desktop.RoleTerminal:
		p.Value = lastLines(text)
	case p.Role == "combo box" && !p.Editable:
		p.Value = desktop.ShortenValue(w.choice(n))
		p.text = "" // it may be the name again, or stand for the list
	case p.Editable && p.Role != desktop.RoleLabel || isOneOf(p.Role, desktop.RoleField, "spin button"):
		p.Value = desktop.ShortenValue(text)
	case isDocument(p.Role):
	case p.Name == "" || strings.Contains(p.text, embedded) && p.Role == desktop.RoleLabel:
		// Firefox adds to a label's name what the field inside it holds.
		p.Name = desktop.ShortenValue(strings.TrimSpace(text))
	}
	w.findName(p)
	return p
}

func (p *part) takesInput() bool {
	return p.state&(stateFocusable|stateEditable) != 0 && !desktop.IsLayout(p.Role) || isOneOf(p.Role, desktop.RoleButton, "check box", "radio button", "combo box")
}

// findName gives a control the name of its label, or failing that of its tool tip.
func (w *walk) findName(p *part) {
	// A browser has already worked out the name from the label, and without what the field holds.
	if p.takesInput() && (p.Name == "" || p.Editable && !w.inBrowser()) && !isOneOf(p.Role, roleParagraph, desktop.RoleCell) {
		p.Name = cmp.Or(w.name(w.related(p.node, labelledBy)), p.Name)
		if p.Name == "" {
			p.Name, p.nameless = w.toolTip(p), true
		}
	}
}

// toolTip returns a control's description, where GTK puts that. A tool bar's button has it on the item around it.
func (w *walk) toolTip(p *part) (tip string) {
	w.call(p.node, property, &tip, accessible, "Description")
	if tip == "" && p.Role == desktop.RoleButton && w.toolkit == toolkitGTK3 {
		w.call(w.parent(p.node), property, &tip, accessible, "Description")
	}
	return tip
}

// lastLines shortens a terminal's text, of which the end matters most. It cuts between lines, so that a secret stays whole for the redactor.
func lastLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, " \n"), "\n")
	first, length := len(lines)-1, len(lines[len(lines)-1])
	for first > 0 && length+1+len(lines[first-1]) <= desktop.MaxValueLength {
		first--
		length += 1 + len(lines[first])
	}
	return desktop.ShortenValue(strings.Join(lines[first:], "\n"))
}

// visit reads a node and all below it. It returns nothing for one that does not show.
func (w *walk) visit(n node) []*part {
	state := w.state(n)
	if state&stateShowing == 0 || w.visited.Add(1) > maxNodes {
		return nil // its bounds are nonsense, and nothing below it shows
	}
	var bounds image.Rectangle
	var wg sync.WaitGroup
	wg.Go(func() { bounds = w.bounds(n) })
	p := w.describe(n, state)
	wg.Wait()
	p.Bounds = bounds
	switch {
	case p.Role == roleMenuBar && bounds.Empty():
		return nil // LibreOffice keeps its own, with no height, behind GTK's
	case isOneOf(p.Role, desktop.RolePassword, roleScrollBar, "separator") || p.Role == "menu" && w.isClosedMenu(n, state):
	case isSheet(p.Role, state) && w.skipsCells:
	case isSheet(p.Role, state):
		p.children = w.sheetCells(n)
	case w.isLongTable(n, state):
		p.children = w.rowsInView(n, bounds)
	default:
		p.children = w.visitChildren(n)
	}
	return []*part{p}
}

func (w *walk) visitChildren(parent node) []*part {
	return concurrentMap(w.childrenInView(parent), w.visit)
}

// rowsInView reads a long table's headers, and its cells around one in view until no more show.
func (w *walk) rowsInView(table node, view image.Rectangle) []*part {
	const belowHeader, maxColumns, batch = 36, 200, 8
	visit := func(n node) []*part {
		// GTK says of every cell that it shows.
		if !w.bounds(n).Overlaps(view) {
			return nil
		}
		return w.visit(n)
	}
	columns := numbers(0, min(w.number(table, tableInterface, "NColumns"), maxColumns))
	rowCount := w.number(table, tableInterface, "NRows")
	if len(columns) == 0 {
		showing, _ := w.collect(table, stateShowing, 0, false) // it is no table, and this is the one other way
		return concurrentMap(showing, visit)
	}
	found := concurrentMap(columns, func(column int32) []*part { return visit(w.header(table, column)) })
	var index, inView int32
	for _, y := range []int{view.Dy() / 2, belowHeader} {
		// A header, or the room beside the last column, is no row.
		for _, x := range []int{view.Dx() / 2, view.Dx() / 5} {
			if inView <= 0 && w.call(w.nodeAt(table, view.Min.Add(image.Pt(x, y))), accessible+".GetIndexInParent", &index) {
				w.call(table, tableInterface+".GetRowAtIndex", &inView, index)
			}
		}
	}
	addRows := func(from int32) bool {
		more := concurrentMap(numbers(max(0, from), min(from+batch, rowCount)), func(row int32) []*part {
			return concurrentMap(columns, func(column int32) []*part { return visit(w.cellAt(table, cell{row, column})) })
		})
		found = append(found, more...)
		return len(more) > 0
	}
	below, above := max(0, inView), max(0, inView)-batch
	for addRows(below) {
		below += batch
	}
	for addRows(above) {
		above -= batch
	}
	return found
}

// sheetCells returns a sheet's cells in view. There are many, so each is asked only for its text.
func (w *walk) sheetCells(sheet node) []*part {
	rows, columns := w.linesInView(sheet)
	return concurrentMap(rows, func(row line) (cells []*part) {
		for _, column := range columns {
			p := w.sheetCell(sheet, cell{row.index, column.index})
			p.Bounds = image.Rect(column.bounds.Min.X, row.bounds.Min.Y, column.bounds.Max.X, row.bounds.Max.Y)
			cells = append(cells, p)
		}
		return cells
	})
}

func (w *walk) sheetCell(sheet node, c cell) *part {
	n := w.cellAt(sheet, c)
	text := w.allText(n)
	return &part{node: n, text: text, Element: desktop.Element{
		Ref: cellRef(sheet, c), Role: desktop.RoleCell, Name: c.address(), Value: desktop.ShortenValue(text), Editable: true,
	}}
}

// inReadingOrder sorts branches by where each begins, as a grid lists its children in any order.
func inReadingOrder(branches [][]*part) []*part {
	branches = slices.DeleteFunc(branches, func(branch []*part) bool { return len(branch) == 0 })
	lines := desktop.Lines(branches, func(branch []*part) image.Rectangle { return branch[0].Bounds })
	return slices.Concat(slices.Concat(lines...)...)
}
