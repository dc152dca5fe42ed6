package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

// Variables make Qt and Chromium offer their trees, which GTK always does.
var Variables = []string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "ACCESSIBILITY_ENABLED=1"}

const (
	// joinWait is how long applications get to notice a new registry.
	joinWait = 200 * time.Millisecond
	// buildWait is how long a browser gets to build its first tree.
	buildWait = 3 * time.Second
	buildPoll = 30 * time.Millisecond
)

var registry = node{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}

var errFrozen = fmt.Errorf("its application has not answered for %s", callLimit)

// Reader is a desktop.Accessibility. It connects at its first use, and again after a loss.
type Reader struct {
	sessionAddress string
	lifetime       context.Context
	cancel         context.CancelFunc
	built          sync.Map // the processes whose trees have been read

	mu  sync.Mutex
	bus *dbus.Conn
}

// NewReader returns the reader for the desktop whose programs have an environment.
func NewReader(environ []string) *Reader {
	r := &Reader{sessionAddress: fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())}
	for _, entry := range environ {
		if address, found := strings.CutPrefix(entry, "DBUS_SESSION_BUS_ADDRESS="); found {
			r.sessionAddress = address
		}
	}
	r.lifetime, r.cancel = context.WithCancel(context.Background())
	return r
}

// Close ends the connection.
func (r *Reader) Close() { r.cancel() }

func (r *Reader) connection() (*dbus.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bus != nil && r.bus.Connected() {
		return r.bus, nil
	}
	setupCtx, cancel := context.WithTimeout(r.lifetime, 2*callLimit)
	defer cancel() // closes the session bus
	session, err := dbus.Connect(r.sessionAddress, dbus.WithContext(setupCtx))
	if err != nil {
		return nil, errors.New("there is no D-Bus session")
	}
	r.bus, err = connect(r.lifetime, session)
	if err != nil {
		return nil, err
	}
	// Qt joins the registry only once somebody else has started it.
	const started = 1
	var outcome uint32
	if r.bus.BusObject().CallWithContext(setupCtx, "org.freedesktop.DBus.StartServiceByName", 0, registry.Sender, uint32(0)).Store(&outcome) == nil && outcome == started {
		time.Sleep(joinWait)
	}
	return r.bus, nil
}

// Elements lists what a window shows.
func (r *Reader) Elements(ctx context.Context, window desktop.Window, menus bool) (desktop.Tree, error) {
	for began := time.Now(); ; time.Sleep(buildPoll) {
		tree, building, err := r.read(ctx, window, menus)
		if err != nil {
			return tree, err
		}
		if !building || time.Since(began) > buildWait {
			r.built.Store(window.PID, true)
			return tree, nil
		}
	}
}

// read also reports whether the tree is that of a browser which has yet to add its first page.
func (r *Reader) read(ctx context.Context, window desktop.Window, menus bool) (tree desktop.Tree, building bool, err error) {
	if window.PID == 0 {
		return tree, false, desktop.ErrNoTree
	}
	bus, err := r.connection()
	if err != nil {
		return tree, false, fmt.Errorf("%w, as %w", desktop.ErrNoTree, err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, errFrozen)
	defer cancel()
	w := &walk{ctx: ctx, bus: bus}
	var topLevels []topLevel
	var toolkit string
	for _, app := range w.children(registry) {
		if processOf(ctx, bus, app.Sender) == window.PID {
			topLevels = append(topLevels, w.topLevels(app)...)
			w.call(app, property, &toolkit, "org.a11y.atspi.Application", "ToolkitName")
		}
	}
	own := slices.DeleteFunc(slices.Clone(topLevels), topLevel.isMenu)
	if len(own) == 0 {
		return tree, false, cmp.Or(context.Cause(ctx), desktop.ErrNoTree)
	}
	main := slices.MinFunc(own, func(a, b topLevel) int { return a.distance(window) - b.distance(window) })
	w.frame, w.scale = main.Bounds, main.scale(window)
	w.label(main.node) // Chromium builds its tree only for a reader who asks for more than names
	for _, t := range topLevels {
		if t.node == main.node || menus && t.isMenu() {
			tree.Elements = append(tree.Elements, w.visitChildren(t.node, 0)...)
		}
	}
	// GTK lists an open menu under its menu bar, and again as a window.
	seen := map[string]bool{}
	tree.Elements = slices.DeleteFunc(tree.Elements, func(e desktop.Element) bool {
		twice := seen[e.Ref]
		seen[e.Ref] = true
		return twice || e.Bounds.Empty()
	})
	for i := range tree.Elements {
		tree.Elements[i].Bounds = main.place(tree.Elements[i].Bounds, window)
	}
	tree.Partial = w.visited.Load() > maxNodes
	page := slices.IndexFunc(tree.Elements, func(e desktop.Element) bool { return e.Role == rolePage })
	_, built := r.built.Load(window.PID)
	return tree, toolkit == "Chromium" && !built && (page < 0 || page == len(tree.Elements)-1), context.Cause(ctx)
}

// topLevel is one of an application's windows, as its tree has it.
type topLevel struct {
	node
	desktop.Element
}

func (w *walk) topLevels(app node) []topLevel {
	return concurrentMap(w.children(app), func(n node) []topLevel {
		if w.state(n)&stateShowing == 0 {
			return nil
		}
		return []topLevel{{node: n, Element: desktop.Element{Name: w.name(n), Role: w.role(n), Bounds: w.bounds(n)}}}
	})
}

func (t topLevel) isMenu() bool {
	return t.Role == "window" || t.Role == "menu" || t.Role == "popup menu" || t.Role == "menu bar" || t.Role == "list"
}

// scale is how many of the screen's pixels make one of the toolkit's.
func (t topLevel) scale(window desktop.Window) float64 {
	const stepsPerUnit = 4
	return max(1, math.Round(stepsPerUnit*float64(window.Bounds.Dx())/float64(max(1, t.Bounds.Dx())))/stepsPerUnit)
}

// distance says how far it differs from the window in place, size and title. The closest is taken for that window.
func (t topLevel) distance(window desktop.Window) int {
	const otherTitle = 200
	scaled := scaleRect(t.Bounds, t.scale(window))
	corner, size := scaled.Min.Sub(window.Bounds.Min), scaled.Size().Sub(window.Bounds.Size())
	distance := int(math.Hypot(float64(corner.X), float64(corner.Y)) + math.Hypot(float64(size.X), float64(size.Y)))
	if t.Name != window.Title {
		distance += otherTitle
	}
	return distance
}

// place turns an element's bounds into screen pixels.
func (t topLevel) place(bounds image.Rectangle, window desktop.Window) image.Rectangle {
	scale := t.scale(window)
	bounds, whole := scaleRect(bounds, scale), scaleRect(t.Bounds, scale)
	// GTK 4, and every toolkit on Wayland, counts from the window's own corner.
	if whole.Min == (image.Point{}) && !window.Bounds.In(whole) {
		shadow := whole.Size().Sub(window.Bounds.Size()).Div(2)
		return bounds.Add(window.Bounds.Min.Sub(shadow))
	}
	return bounds
}

func scaleRect(r image.Rectangle, factor float64) image.Rectangle {
	by := func(n int) int { return int(math.Round(float64(n) * factor)) }
	return image.Rect(by(r.Min.X), by(r.Min.Y), by(r.Max.X), by(r.Max.Y))
}
