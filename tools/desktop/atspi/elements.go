package atspi

import (
	"context"
	"image"
	"math"
	"slices"
	"strings"
	"time"

	"reins/tools/desktop"
)

const (
	// buildWait is how long a browser gets to build its first tree.
	buildWait = 3 * time.Second
	buildPoll = 30 * time.Millisecond
)

var everywhere = image.Rect(math.MinInt32/2, math.MinInt32/2, math.MaxInt32/2, math.MaxInt32/2)

// view is what a window shows at one moment.
type view struct {
	// window is the root of its parts, without the menus that have popped up.
	window *part
	// listed are the parts that are worth telling of, with those menus, in reading order.
	listed []*part
}

// Elements lists what a window shows.
func (r *Reader) Elements(ctx context.Context, window desktop.Window, menus bool) (desktop.Tree, error) {
	w, end, err := r.begin(ctx)
	if err != nil {
		return desktop.Tree{}, err
	}
	defer end()
	v, err := r.look(w, window, menus)
	if err != nil {
		return desktop.Tree{}, err
	}
	return w.tree(v), nil
}

func (w *walk) tree(v view) desktop.Tree {
	tree := desktop.Tree{Partial: w.visited.Load() > maxNodes, Modal: v.window.state&stateModal != 0}
	for _, p := range v.listed {
		tree.Elements = append(tree.Elements, p.Element)
	}
	return tree
}

// look reads a window. It waits for a browser that has yet to add its first page.
func (r *Reader) look(w *walk, window desktop.Window, menus bool) (view, error) {
	for began := time.Now(); ; time.Sleep(buildPoll) {
		w.visited.Store(0)
		v, err := r.lookOnce(w, window, menus)
		if err != nil {
			return v, err
		}
		_, built := r.built.Load(window.PID)
		hasPage := slices.ContainsFunc(v.listed, func(p *part) bool { return p.Role == rolePage && len(p.children) > 0 })
		if built || hasPage || !w.inBrowser() || time.Since(began) > buildWait {
			r.built.Store(window.PID, true)
			return v, nil
		}
	}
}

func (r *Reader) lookOnce(w *walk, window desktop.Window, menus bool) (view, error) {
	main, popups, err := r.find(w, window)
	if err != nil {
		return view{}, err
	}
	read := func(t topLevel) *part {
		root := &part{node: t.node, state: t.state, Element: desktop.Element{Role: "filler", Bounds: t.Bounds}, children: w.visitChildren(t.node)}
		root.place(main.mapping(window), everywhere, false)
		return root
	}
	v := view{window: read(main)}
	v.listed = v.window.list()
	v.addMenusIn(v.window)
	for _, popup := range popups {
		if menus && popup.Role != "tool tip" {
			root := read(popup)
			v.addMenu(root)
			v.addMenusIn(root)
		}
	}
	r.markCurrentCell(w, main.node, v.listed)
	nameTheNameBox(v.listed)
	return v, w.err()
}

// addMenusIn adds the open menus that a toolkit lists under what opened them.
func (v *view) addMenusIn(parent *part) {
	for _, menu := range parent.outermost((*part).popsUp) {
		v.addMenu(menu)
		v.addMenusIn(menu)
	}
}

// addMenu puts a menu's items first, and takes out what they cover. That includes
// the items themselves, as GTK lists an open menu under its menu bar and as a window.
func (v *view) addMenu(menu *part) {
	items := menu.listInside()
	var area image.Rectangle
	for _, item := range items {
		item.InMenu, area = true, area.Union(item.Bounds)
	}
	v.listed = slices.Concat(items, slices.DeleteFunc(v.listed, func(p *part) bool {
		const maxControlHeight = 64 // what is higher shows around the menu, and is worth listing
		middle := p.Bounds.Min.Add(p.Bounds.Size().Div(2))
		return middle.In(area) && (p.Bounds.Dy() <= maxControlHeight || p.Bounds.In(area))
	}))
}

// markCurrentCell moves the focus from a sheet to its current cell.
func (r *Reader) markCurrentCell(w *walk, window node, listed []*part) {
	at := slices.IndexFunc(listed, func(p *part) bool { return p.Focused && isSheet(p.Role, p.state) })
	if at < 0 || w.skipsCells {
		return
	}
	sheet := listed[at]
	sheet.Focused = false
	if slices.ContainsFunc(listed, func(p *part) bool { return p.Focused && p.Editable }) {
		return // a field or the cell's editor has the keyboard
	}
	last := r.focus.get(window)
	current, ok := w.currentCell(sheet.node, last.cell)
	if !ok {
		sheet.Focused = true
		return
	}
	last.cell = current
	r.focus.set(window, last)
	ref := cellRef(sheet.node, current)
	for _, p := range sheet.children {
		p.Focused = p.Ref == ref
	}
}

// listInside returns all below a part that have something to tell, in reading order.
func (p *part) listInside() []*part {
	branches := make([][]*part, len(p.children))
	for i, child := range p.children {
		branches[i] = child.list()
	}
	return inReadingOrder(branches)
}

// list is listInside with the part itself.
func (p *part) list() []*part {
	inside := p.listInside()
	if p.Role == roleToolBar {
		for _, tool := range inside {
			tool.InToolBar = true
		}
	}
	if p.isCanvas() {
		p.Role = desktop.RoleCanvas
		return []*part{p}
	}
	label := slices.IndexFunc(inside, func(below *part) bool { return below.Role == desktop.RoleLabel })
	if p.nameless && label >= 0 && isOneOf(p.Role, desktop.RoleButton, "list item", "tab", "menu item", "check box", "radio button") {
		p.Name = inside[label].Name
	}
	// A control may have no name but that of what it is wrapped in.
	if p.Name != "" && desktop.IsLayout(p.Role) && len(p.children) == 1 && len(inside) > 0 && inside[0].Name == "" && inside[0].Role != desktop.RoleCanvas {
		inside[0].Name, p.Name = p.Name, ""
	}
	if !p.tells(len(inside) > 0) {
		return inside
	}
	// Browsers and GTK 4 repeat a control's name, or a field's text, in nodes below it.
	inside = slices.DeleteFunc(inside, func(below *part) bool {
		repeats := p.Role == desktop.RoleField || strings.Contains(p.Name+p.text, below.Name)
		return below.Role == desktop.RoleLabel && repeats && !desktop.IsLayout(p.Role) && !isDocument(p.Role)
	})
	return append([]*part{p}, inside...)
}

// tells reports whether a part is worth listing.
func (p *part) tells(holdsOthers bool) bool {
	switch {
	case p.Bounds.Empty() || p.Role == "separator":
		return false
	case p.Name != "" || p.Value != "":
		return true
	case desktop.IsLayout(p.Role) || p.Role == desktop.RoleCell && (holdsOthers || !p.Editable):
		return false
	}
	return p.takesInput()
}

// isCanvas reports whether a part is a large area that the application draws by itself, and tells nothing of.
func (p *part) isCanvas() bool {
	const minSide = 100
	draws := isOneOf(p.Role, "canvas", "drawing area") || p.state&stateFocusable != 0 && isOneOf(p.Role, "panel", "filler", "unknown", "layered pane")
	return draws && len(p.children) == 0 && p.Bounds.Dx() >= minSide && p.Bounds.Dy() >= minSide
}
