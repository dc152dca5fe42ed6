package atspi

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

const (
	accessible = "org.a11y.atspi.Accessible"
	property   = "org.freedesktop.DBus.Properties.Get"
	// maxNodes bounds a walk: a large table has a node for each cell.
	maxNodes = 8000
	// manyChildren is where asking each child whether it shows gets slow.
	manyChildren = 100

	screenCoordinates = uint32(0)
	rolePage          = "document web"
)

// The bits of a node's state.
const (
	stateChecked   = 1 << 4
	stateEditable  = 1 << 7
	stateFocusable = 1 << 11
	stateFocused   = 1 << 12
	stateSensitive = 1 << 24
	stateShowing   = 1 << 25
	// stateManages is a table's or a list's, whose cells are made only as they are asked for.
	stateManages = 1 << 31
)

// scrolling are the roles that cut off what lies in them.
var scrolling = []string{"scroll pane", "table", "tree table", "tree", "list", "list box", rolePage}

type node struct {
	Sender string
	Path   dbus.ObjectPath
}

type walk struct {
	ctx     context.Context
	bus     *dbus.Conn
	visited atomic.Int64
	// frame is the window in the toolkit's pixels, each of which is scale of the screen's.
	frame image.Rectangle
	scale float64
}

// call reports whether a method call worked. It fails if the node has gone, lacks the method, or ctx has ended.
func (w *walk) call(n node, method string, result any, args ...any) bool {
	return w.ctx.Err() == nil && w.bus.Object(n.Sender, n.Path).CallWithContext(w.ctx, method, dbus.FlagNoAutoStart, args...).Store(result) == nil
}

// concurrentMap works on the items side by side, as every step is a round trip, and keeps their order.
func concurrentMap[T, R any](items []T, work func(T) []R) []R {
	results := make([][]R, len(items))
	for first := 0; first < len(items); first += manyChildren {
		var wg sync.WaitGroup
		for i := first; i < min(first+manyChildren, len(items)); i++ {
			wg.Go(func() { results[i] = work(items[i]) })
		}
		wg.Wait()
	}
	return slices.Concat(results...)
}

func (w *walk) children(n node) (children []node) {
	w.call(n, accessible+".GetChildren", &children)
	return children
}

func (w *walk) state(n node) uint32 {
	var states []uint32
	w.call(n, accessible+".GetState", &states)
	return append(states, 0)[0]
}

func (w *walk) name(n node) (name string) {
	w.call(n, property, &name, accessible, "Name")
	return strings.TrimSpace(name)
}

func (w *walk) role(n node) (role string) {
	w.call(n, accessible+".GetRoleName", &role)
	return desktop.Role(role)
}

func (w *walk) bounds(n node) image.Rectangle {
	var box struct{ X, Y, Width, Height int32 }
	w.call(n, "org.a11y.atspi.Component.GetExtents", &box, screenCoordinates)
	return image.Rect(0, 0, int(max(0, box.Width)), int(max(0, box.Height))).Add(image.Pt(int(box.X), int(box.Y)))
}

func (w *walk) visitChildren(parent node, state uint32) []desktop.Element {
	var count int32
	var children []node
	filtered := false
	w.call(parent, property, &count, accessible, "ChildCount")
	switch {
	case count == 0:
		return nil
	case count > manyChildren && state&stateManages != 0:
		return w.cells(parent, count)
	case count > manyChildren:
		children, filtered = w.visibleChildren(parent)
	}
	if !filtered {
		children = w.children(parent)
	}
	branches := concurrentMap(children, func(child node) [][]desktop.Element { return [][]desktop.Element{w.visit(child)} })
	branches = slices.DeleteFunc(branches, func(branch []desktop.Element) bool { return len(branch) == 0 })
	// A grid lists its children in any order.
	const lineHeight = 8
	slices.SortStableFunc(branches, func(a, b []desktop.Element) int {
		return cmp.Or(a[0].Bounds.Min.Y/lineHeight-b[0].Bounds.Min.Y/lineHeight, a[0].Bounds.Min.X-b[0].Bounds.Min.X)
	})
	return slices.Concat(branches...)
}

// matchRule is the argument of a Collection's query.
type matchRule struct {
	States         []int32
	StateMatch     int32
	Attributes     map[string]string
	AttributeMatch int32
	Roles          []int32
	RoleMatch      int32
	Interfaces     []string
	InterfaceMatch int32
	Invert         bool
}

// visibleChildren has the application pick the children that show. Qt cannot.
func (w *walk) visibleChildren(parent node) (children []node, filtered bool) {
	const all, inOrder, noLimit, descend = 1, uint32(1), int32(0), false
	rule := matchRule{States: []int32{stateShowing, 0}, StateMatch: all, AttributeMatch: all, Roles: make([]int32, 4), RoleMatch: all, InterfaceMatch: all}
	filtered = w.call(parent, "org.a11y.atspi.Collection.GetMatches", &children, rule, inOrder, noLimit, descend)
	return children, filtered
}

// cells reads a long table from the first cell in view, until no more show.
func (w *walk) cells(table node, count int32) (found []desktop.Element) {
	const belowHeader, batch = 48, 32
	var first int32
	var cell node
	view := w.bounds(table)
	corner := view.Min.Add(image.Pt(4, belowHeader))
	if w.call(table, "org.a11y.atspi.Component.GetAccessibleAtPoint", &cell, int32(corner.X), int32(corner.Y), screenCoordinates) {
		w.call(cell, accessible+".GetIndexInParent", &first)
	}
	indexes := make([]int32, batch)
	for from := max(0, first-batch/2); from < count; from += batch {
		for i := range indexes {
			indexes[i] = from + int32(i)
		}
		more := concurrentMap(indexes[:min(batch, count-from)], func(index int32) []desktop.Element {
			var child node
			// GTK says of every cell that it shows.
			if !w.call(table, accessible+".GetChildAtIndex", &child, index) || !w.bounds(child).Overlaps(view) {
				return nil
			}
			return w.visit(child)
		})
		found = append(found, more...)
		if len(more) == 0 {
			break
		}
	}
	return found
}

func (w *walk) visit(n node) []desktop.Element {
	if w.visited.Add(1) > maxNodes {
		return nil
	}
	state := w.state(n)
	if state&stateShowing == 0 {
		return nil // its bounds are nonsense, and nothing below it shows
	}
	var inside []desktop.Element
	var wg sync.WaitGroup
	wg.Go(func() { inside = w.visitChildren(n, state) })
	e, listed := w.read(n, state)
	wg.Wait()
	if !listed {
		return inside
	}
	// Browsers repeat a control's name, or a field's text, in a node below it.
	inside = slices.DeleteFunc(inside, func(part desktop.Element) bool {
		return e.Role == desktop.RolePassword || part.Role == desktop.RoleLabel && (part.Name == e.Name || e.Role == desktop.RoleField)
	})
	if slices.Contains(scrolling, e.Role) {
		for i := range inside {
			inside[i].Bounds = inside[i].Bounds.Intersect(e.Bounds)
		}
	}
	all := append([]desktop.Element{e}, inside...)
	// On a scaled screen Chromium gives a page in real pixels, and the window around it in its own.
	if e.Role == rolePage && w.scale > 1 && !e.Bounds.In(w.frame.Inset(-2)) {
		for i := range all {
			all[i].Bounds = scaleRect(all[i].Bounds, 1/w.scale)
		}
	}
	return all
}

// read describes one node. listed is false for a container with no name that takes no input.
func (w *walk) read(n node, state uint32) (e desktop.Element, listed bool) {
	e.Name = w.name(n)
	if e.Name == "" && state&(stateFocusable|stateEditable) == 0 {
		return e, false
	}
	e.Ref, e.Role, e.Bounds = n.Sender+string(n.Path), w.role(n), w.bounds(n)
	e.Focused, e.Checked, e.Disabled = state&stateFocused != 0, state&stateChecked != 0, state&stateSensitive == 0
	if e.Name == "" || state&stateEditable != 0 {
		if label := w.label(n); label != "" {
			e.Name = label
		}
	}
	// Qt gives a password field the name of a plain one, and only its number tells.
	const passwordText = 40
	var number uint32
	if e.Role == desktop.RoleField && w.call(n, accessible+".GetRole", &number) && number == passwordText {
		e.Role = desktop.RolePassword
	} else if e.Role == desktop.RoleField && state&stateEditable == 0 && state&stateFocusable == 0 {
		e.Role = desktop.RoleLabel
	}
	if state&stateEditable != 0 && e.Role != desktop.RolePassword {
		var length int32
		w.call(n, property, &length, "org.a11y.atspi.Text", "CharacterCount")
		// One character more than is kept shows whether there is a cut to mark.
		w.call(n, "org.a11y.atspi.Text.GetText", &e.Value, int32(0), min(length, desktop.MaxValueLength+1))
		e.Value = desktop.ShortenValue(e.Value)
	}
	return e, true
}

// label returns the text of the label that stands for a control.
func (w *walk) label(n node) string {
	const labelledBy = 2
	var relations []struct {
		Kind    uint32
		Targets []node
	}
	w.call(n, accessible+".GetRelationSet", &relations)
	for _, relation := range relations {
		if relation.Kind == labelledBy && len(relation.Targets) > 0 {
			return w.name(relation.Targets[0])
		}
	}
	return ""
}
