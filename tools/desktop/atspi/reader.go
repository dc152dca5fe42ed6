package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

// Variables make Qt, Chromium and Firefox offer their trees, which GTK always does.
var Variables = []string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1"}

// joinWait is how long applications get to notice a new registry.
const joinWait = 200 * time.Millisecond

var registry = node{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}

// Reader is a desktop.Accessibility. It connects at its first use, and again after a loss.
type Reader struct {
	sessionAddress string
	lifetime       context.Context
	cancel         context.CancelFunc
	built          sync.Map // the processes whose trees have been read
	applications   sync.Map // an application for each name on the bus, which is never used again
	focus          focusMemory

	mu  sync.Mutex
	bus *dbus.Conn
}

var _ desktop.Inspector = (*Reader)(nil)

// application is what never changes about a program on the bus.
type application struct {
	pid int
	// toolkit is asked for only when the program is read, as it may be frozen.
	toolkit string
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
	r.applications.Clear()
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

// begin starts a walk, which the caller must end.
func (r *Reader) begin(ctx context.Context) (w *walk, end func(), err error) {
	bus, err := r.connection()
	if err != nil {
		return nil, nil, fmt.Errorf("%w, as %w", desktop.ErrNoTree, err)
	}
	w, end = newWalk(ctx, bus)
	return w, end, nil
}

// find returns a window as its application's tree has it, and the menus that this has popped up. It tells w the toolkit.
func (r *Reader) find(w *walk, window desktop.Window) (main topLevel, menus []topLevel, err error) {
	if window.PID == 0 {
		return main, nil, desktop.ErrNoTree
	}
	var own []topLevel
	for _, root := range w.children(registry) {
		toolkit, ok := r.toolkitIfOf(w, root, window.PID)
		if !ok {
			continue
		}
		for _, t := range w.topLevels(root, toolkit) {
			if t.isMenu() {
				menus = append(menus, t)
			} else {
				own = append(own, t)
			}
		}
	}
	if len(own) == 0 {
		return main, nil, cmp.Or(w.err(), desktop.ErrNoTree)
	}
	main = slices.MinFunc(own, func(a, b topLevel) int { return a.distance(window) - b.distance(window) })
	w.toolkit = main.toolkit
	if w.toolkit == toolkitChromium {
		w.related(main.node, labelledBy) // it builds its tree only for a reader who asks for more than names
	}
	return main, menus, nil
}

// toolkitIfOf returns an application's toolkit, if it is that process.
func (r *Reader) toolkitIfOf(w *walk, root node, pid int) (toolkit string, ok bool) {
	known, _ := r.applications.Load(root.Sender)
	app, _ := known.(application)
	if app.pid <= 0 {
		app.pid = processOf(w.ctx, w.bus, root.Sender)
	}
	if app.pid == pid && app.toolkit == "" {
		w.call(root, property, &app.toolkit, "org.a11y.atspi.Application", "ToolkitName")
	}
	r.applications.Store(root.Sender, app)
	return app.toolkit, app.pid == pid
}
