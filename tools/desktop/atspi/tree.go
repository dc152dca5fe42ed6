package atspi

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

const (
	accessible = "org.a11y.atspi.Accessible"
	// mostNodes bounds a walk: a large table has a node for each cell.
	mostNodes    = 3000
	longestValue = 500
)

// The bits of a node's state.
const (
	stateChecked   = 1 << 4
	stateEditable  = 1 << 7
	stateFocusable = 1 << 11
	stateFocused   = 1 << 12
	stateSensitive = 1 << 24
	stateShowing   = 1 << 25
)

// ErrNoTree says that an application tells the accessibility bus nothing.
var ErrNoTree = errors.New("this application offers no accessibility tree")

// Element is something in a window that can be read or worked.
type Element struct {
	Role, Name, Value          string
	Bounds                     image.Rectangle
	Focused, Checked, Disabled bool
}

type node struct {
	Sender string
	Path   dbus.ObjectPath
}

type walk struct {
	ctx     context.Context
	bus     *dbus.Conn
	visited atomic.Int64
}

// Elements lists what a process shows, in reading order. whole is false if
// there was too much to list.
func Elements(ctx context.Context, sessionAddress string, pid int) (elements []Element, whole bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*callLimit, errors.New("the application does not answer"))
	defer cancel() // closes both connections
	session, err := dbus.Connect(sessionAddress, dbus.WithContext(ctx))
	if err != nil {
		return nil, false, fmt.Errorf("there is no D-Bus session, and so no accessibility bus: %w", err)
	}
	bus, err := connect(ctx, session)
	if err != nil {
		return nil, false, err
	}
	w := &walk{ctx: ctx, bus: bus}
	err = ErrNoTree
	for _, app := range w.children(node{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}) {
		if processOf(ctx, bus, app.Sender) == pid {
			elements, err = append(elements, w.below(app)...), nil
		}
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return elements, w.visited.Load() <= mostNodes, err
}

// call ignores a failure: the node has gone or lacks the method, or ctx will tell.
func (w *walk) call(n node, method string, result any, args ...any) {
	_ = w.bus.Object(n.Sender, n.Path).CallWithContext(w.ctx, method, 0, args...).Store(result)
}

func (w *walk) children(n node) (children []node) {
	w.call(n, accessible+".GetChildren", &children)
	return children
}

// below walks the children side by side, as each step is a round trip.
func (w *walk) below(parent node) []Element {
	children := w.children(parent)
	found := make([][]Element, len(children))
	var wg sync.WaitGroup
	for i, child := range children {
		if w.visited.Add(1) > mostNodes {
			break
		}
		wg.Go(func() { found[i] = w.visit(child) })
	}
	wg.Wait()
	return slices.Concat(found...)
}

func (w *walk) visit(n node) []Element {
	var states []uint32
	// Hidden nodes have nonsense bounds.
	if w.call(n, accessible+".GetState", &states); len(states) == 0 || states[0]&stateShowing == 0 {
		return nil
	}
	state := states[0]
	e := Element{Focused: state&stateFocused != 0, Checked: state&stateChecked != 0, Disabled: state&stateSensitive == 0}
	w.call(n, "org.freedesktop.DBus.Properties.Get", &e.Name, accessible, "Name")
	if e.Name = strings.TrimSpace(e.Name); e.Name == "" && state&(stateFocusable|stateEditable) == 0 {
		return w.below(n) // a mere container
	}
	w.call(n, accessible+".GetRoleName", &e.Role)
	if state&stateEditable != 0 && e.Role != "password text" {
		var length int32
		w.call(n, "org.freedesktop.DBus.Properties.Get", &length, "org.a11y.atspi.Text", "CharacterCount")
		w.call(n, "org.a11y.atspi.Text.GetText", &e.Value, int32(0), min(length, longestValue))
	}
	const screenCoordinates = uint32(0)
	var box struct{ X, Y, Width, Height int32 }
	w.call(n, "org.a11y.atspi.Component.GetExtents", &box, screenCoordinates)
	e.Bounds = image.Rect(0, 0, int(max(0, box.Width)), int(max(0, box.Height))).Add(image.Pt(int(box.X), int(box.Y)))
	return append([]Element{e}, w.below(n)...)
}
