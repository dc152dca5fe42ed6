package atspi

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	accessible = "org.a11y.atspi.Accessible"
	component  = "org.a11y.atspi.Component"
	// Properties are asked for one by one, as GetAll crashes Qt 5.
	property = "org.freedesktop.DBus.Properties.Get"

	screenCoordinates = uint32(0)
	// maxPending bounds the calls that await an answer. The bus refuses a client that has too many.
	maxPending = 100
)

// The bits of a node's state.
const (
	stateChecked    = 1 << 4
	stateEditable   = 1 << 7
	stateEnabled    = 1 << 8
	stateFocusable  = 1 << 11
	stateFocused    = 1 << 12
	stateHorizontal = 1 << 14
	stateModal      = 1 << 16
	statePressed    = 1 << 20
	stateSelectable = 1 << 22
	stateSelected   = 1 << 23
	stateSensitive  = 1 << 24
	stateShowing    = 1 << 25
	stateSingleLine = 1 << 26
	stateVertical   = 1 << 29
	stateVisible    = 1 << 30
	// stateManages is a table's or a list's, whose cells are made only as they are asked for.
	stateManages = 1 << 31
)

var errFrozen = fmt.Errorf("its application has not answered for %s", callLimit)

type node struct {
	Sender string
	Path   dbus.ObjectPath
}

// ref is the node as a desktop.Element names it.
func (n node) ref() string { return n.Sender + string(n.Path) }

// exists is false for what a call returns in place of a node.
func (n node) exists() bool { return n.Path != "" && n.Path != "/org/a11y/atspi/null" }

// walk is a series of calls that serve one request. Its ctx ends with errFrozen once nothing has answered for callLimit.
type walk struct {
	ctx     context.Context
	bus     *dbus.Conn
	silence *time.Timer
	pending chan struct{}
	visited atomic.Int64
	// toolkit is that of the application which is being read, once it is known.
	toolkit string
	// link reaches that application directly. It is nil if there is none.
	link *link
	// skipsCells leaves out those of a sheet, for a caller that reads the sheet whole.
	skipsCells bool
}

func newWalk(ctx context.Context, bus *dbus.Conn) (w *walk, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	w = &walk{ctx: ctx, bus: bus, pending: make(chan struct{}, maxPending), silence: time.AfterFunc(callLimit, func() { cancel(errFrozen) })}
	return w, func() {
		w.silence.Stop()
		cancel(nil)
	}
}

// err says why calls have begun to fail, if they have.
func (w *walk) err() error { return context.Cause(w.ctx) }

// call reports whether a method call worked. It fails if the node has gone, lacks the method, or ctx has ended.
func (w *walk) call(n node, method string, result any, args ...any) bool {
	return w.callFor(n, method, []any{result}, args...)
}

// callFor is call for a method with several results.
func (w *walk) callFor(n node, method string, results []any, args ...any) bool {
	if !n.exists() || w.ctx.Err() != nil {
		return false
	}
	w.pending <- struct{}{}
	defer func() {
		<-w.pending
		w.silence.Reset(callLimit)
	}()
	if w.link.carries(n, results, args) {
		return w.link.call(w.ctx, n, method, results, args)
	}
	return w.bus.Object(n.Sender, n.Path).CallWithContext(w.ctx, method, dbus.FlagNoAutoStart, args...).Store(results...) == nil
}

// concurrentMap works on the items side by side, as every step is a round trip, and keeps their order.
func concurrentMap[T, R any](items []T, work func(T) []R) []R {
	if len(items) == 1 {
		return work(items[0])
	}
	results := make([][]R, len(items))
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(len(items), maxPending) {
		wg.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				results[i] = work(items[i])
			}
		})
	}
	wg.Wait()
	return slices.Concat(results...)
}

// numbers returns those from first up to, but without, end.
func numbers(first, end int32) []int32 {
	var all []int32
	for n := first; n < end; n++ {
		all = append(all, n)
	}
	return all
}

func (w *walk) children(n node) (children []node) {
	w.call(n, accessible+".GetChildren", &children)
	return children
}

func (w *walk) parent(n node) (parent node) {
	w.call(n, property, &parent, accessible, "Parent")
	return parent
}

// number returns a property that is an integer, or 0.
func (w *walk) number(n node, iface, name string) (number int32) {
	w.call(n, property, &number, iface, name)
	return number
}

func (w *walk) state(n node) uint32 {
	var states []uint32
	w.call(n, accessible+".GetState", &states)
	state := append(states, 0)[0]
	// GTK 4 says only of its windows that they show. It leaves hidden widgets out of the tree.
	if w.toolkit == toolkitGTK4 && state&stateVisible != 0 {
		state |= stateShowing
	}
	// In Qt the current tab or item claims the focus, wherever the keyboard is.
	if w.toolkit == toolkitQt && state&stateFocused != 0 && isOneOf(w.role(n), "tab", "list item", "tree item", "table cell") {
		state &^= stateFocused &^ w.state(w.parent(n))
	}
	return state
}

func (w *walk) name(n node) (name string) {
	w.call(n, property, &name, accessible, "Name")
	if w.toolkit == toolkitGTK4 {
		name = withoutTypeName(name)
	}
	return strings.TrimSpace(name)
}

func (w *walk) bounds(n node) image.Rectangle {
	var b box
	w.call(n, component+".GetExtents", &b, screenCoordinates)
	return rectangle(b.X, b.Y, b.Width, b.Height)
}

func rectangle(x, y, width, height int32) image.Rectangle {
	return image.Rect(0, 0, int(max(0, width)), int(max(0, height))).Add(image.Pt(int(x), int(y)))
}

// The kinds of relation between nodes.
const (
	labelledBy = 2
	flowsTo    = 10
	flowsFrom  = 11
)

type relation struct {
	Kind    uint32
	Targets []node
}

// related returns the first node that n has a relation to.
func (w *walk) related(n node, kind uint32) node {
	var relations []relation
	w.call(n, accessible+".GetRelationSet", &relations)
	for _, r := range relations {
		if r.Kind == kind && len(r.Targets) > 0 {
			return r.Targets[0]
		}
	}
	return node{}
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

// collect has the application pick up to limit nodes that are in a state, or all with a limit of 0. Qt and GTK 4 cannot.
func (w *walk) collect(parent node, state, limit int32, descend bool) (found []node, ok bool) {
	const all, inOrder = 1, uint32(1)
	rule := matchRule{States: []int32{state, 0}, StateMatch: all, AttributeMatch: all, Roles: make([]int32, 4), RoleMatch: all, InterfaceMatch: all}
	ok = w.call(parent, "org.a11y.atspi.Collection.GetMatches", &found, rule, inOrder, limit, descend)
	return found, ok
}

// manyChildren is where asking each child whether it shows gets slow.
const manyChildren = 100

// childrenInView may also return children that do not show.
func (w *walk) childrenInView(parent node) []node {
	count := w.number(parent, accessible, "ChildCount")
	if count == 0 {
		return nil
	}
	if count > manyChildren {
		if showing, ok := w.collect(parent, stateShowing, 0, false); ok {
			return showing
		}
	}
	return w.children(parent)
}
