package atspi

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"reins/tools/desktop"
)

// lastFocus is where a window's focus was last found, and so where to look first.
type lastFocus struct {
	node node
	// sheet is the last that had the focus, if any, and cell its current cell.
	sheet node
	cell  cell
	// fields are those that showed when the whole window was last searched.
	fields []node
}

// focusMemory holds a lastFocus for each window.
type focusMemory struct {
	mu       sync.Mutex
	byWindow map[node]lastFocus
}

func (m *focusMemory) get(window node) lastFocus {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byWindow[window]
}

func (m *focusMemory) set(window node, focus lastFocus) {
	const maxWindows = 256 // entries outlive their windows
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byWindow == nil || len(m.byWindow) >= maxWindows {
		m.byWindow = map[node]lastFocus{}
	}
	m.byWindow[window] = focus
}

// FocusedElement implements desktop.Inspector. It leaves the element's Bounds empty.
func (r *Reader) FocusedElement(ctx context.Context, window desktop.Window) (desktop.Element, error) {
	w, end, err := r.begin(ctx)
	if err != nil {
		return desktop.Element{}, err
	}
	defer end()
	main, _, err := r.find(w, window)
	if err != nil {
		return desktop.Element{}, err
	}
	last := r.focus.get(main.node)
	n := w.findFocus(main.node, &last)
	if !n.exists() {
		return desktop.Element{}, cmp.Or(w.err(), desktop.ErrNoFocus)
	}
	last.node = n
	p := w.describe(n, w.state(n))
	if isSheet(p.Role, p.state) {
		last.sheet = n
		if current, ok := w.currentCell(n, last.cell); ok {
			last.cell, p = current, w.sheetCell(n, current)
			p.Focused = true
		}
	}
	if p.Role == roleParagraph && p.Name == "" {
		p.Name = w.name(w.parent(n)) // the document, or the cell that is being edited
	}
	r.focus.set(main.node, last)
	return p.Element, w.err()
}

func (w *walk) findFocus(window node, last *lastFocus) node {
	if w.inBrowser() {
		// A page may have a million nodes. Elsewhere this query would make the application create every cell of its tables.
		// The first is the right one, as a page goes on claiming the focus while the address bar has it.
		if found, ok := w.collect(window, stateFocused, 1, true); ok {
			return lastOf(found)
		}
	}
	// LibreOffice's document goes on claiming the focus while a field in a tool bar has it.
	if field := lastOf(concurrentMap(last.fields, w.ifFocused)); field.exists() {
		return field
	}
	if w.ifFocused(last.sheet) != nil {
		// A sheet also keeps it while a cell is edited, and the editor is its sibling.
		return innermost(w.candidatesIn(w.parent(last.sheet)))
	}
	if w.ifFocused(last.node) != nil && w.number(last.node, accessible, "ChildCount") == 0 {
		return last.node
	}
	candidates := w.candidatesIn(window)
	last.fields = nil
	for _, c := range candidates {
		if isField(c.state) {
			last.fields = append(last.fields, c.node)
		}
	}
	return innermost(candidates)
}

func (w *walk) ifFocused(n node) []node {
	if state := w.state(n); state&stateFocused == 0 || !w.shows(n, state) {
		return nil
	}
	return []node{n}
}

// shows takes the paragraph with the caret to show, as Writer stops saying so once several pages have been deleted.
func (w *walk) shows(n node, state uint32) bool {
	return state&stateShowing != 0 || state&stateFocused != 0 && w.role(n) == roleParagraph
}

// candidate is a node that claims the focus, or a field, which may do so later.
type candidate struct {
	node
	state uint32
}

func isField(state uint32) bool { return state&stateEditable != 0 && state&stateSingleLine != 0 }

// innermost returns the field that claims the focus, or else the last node that does.
func innermost(candidates []candidate) (found node) {
	for _, c := range candidates {
		// Qt's editor shares the claim with the viewport inside it, which cannot take the focus.
		if c.state&stateFocused == 0 || c.state&stateFocusable == 0 && found.exists() {
			continue
		}
		if isField(c.state) {
			return c.node
		}
		found = c.node
	}
	return found
}

// candidatesIn returns those below a node, outermost first.
func (w *walk) candidatesIn(parent node) []candidate {
	return concurrentMap(w.childrenInView(parent), func(n node) (found []candidate) {
		state := w.state(n)
		if !w.shows(n, state) || w.visited.Add(1) > maxNodes {
			return nil
		}
		if state&stateFocused != 0 || isField(state) {
			found = []candidate{{n, state}}
		}
		if w.isLongTable(n, state) || w.isClosedMenu(n, state) {
			return found
		}
		return slices.Concat(found, w.candidatesIn(n))
	})
}

// isLongTable reports whether a node has too many children to ask for all of them.
func (w *walk) isLongTable(n node, state uint32) bool {
	return state&stateManages != 0 && w.number(n, accessible, "ChildCount") > manyChildren && !isDocument(w.role(n))
}

// isClosedMenu spares asking each item of a menu bar's menus whether it shows.
func (w *walk) isClosedMenu(n node, state uint32) bool {
	return w.toolkit == toolkitGTK3 && state&stateSelectable != 0 && state&stateSelected == 0 && w.role(n) == "menu"
}

func lastOf(nodes []node) node {
	if len(nodes) == 0 {
		return node{}
	}
	return nodes[len(nodes)-1]
}
