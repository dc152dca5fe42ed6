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
	machine             desktop.Machine
	sessionAddress      string
	lifetime            context.Context
	cancel              context.CancelFunc
	built               sync.Map // the processes whose trees have been read
	processes, toolkits sync.Map // by the names on the bus, which are never used again
	links               sync.Map // likewise, each application's *link; nil if it offers none
	woken               sync.Map // for each process that was asked to join the bus, a channel that closes after that
	focus               focusMemory

	mu  sync.Mutex
	bus *dbus.Conn
}

var _ desktop.Inspector = (*Reader)(nil)

// NewReader returns the reader for the desktop whose programs have an environment.
func NewReader(environ []string) *Reader { return NewReaderOn(desktop.Local, environ) }

// NewReaderOn is NewReader for a desktop that may be in a sandbox.
func NewReaderOn(machine desktop.Machine, environ []string) *Reader {
	r := &Reader{machine: machine, sessionAddress: fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())}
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
	r.processes.Clear()
	r.toolkits.Clear()
	r.links.Clear()
	setupCtx, cancel := context.WithTimeout(r.lifetime, 2*callLimit)
	defer cancel()
	bus, err := r.dialBus(r.lifetime)
	if err != nil {
		return nil, err
	}
	r.bus = bus
	// Qt joins the registry only once somebody else has started it.
	const started = 1
	var outcome uint32
	if r.bus.BusObject().CallWithContext(setupCtx, "org.freedesktop.DBus.StartServiceByName", 0, registry.Sender, uint32(0)).Store(&outcome) == nil && outcome == started {
		time.Sleep(joinWait)
	}
	return r.bus, nil
}

// dialBus returns a new connection to the accessibility bus, which closes with ctx.
func (r *Reader) dialBus(ctx context.Context) (*dbus.Conn, error) {
	setupCtx, cancel := context.WithTimeout(ctx, 2*callLimit)
	defer cancel() // closes the session bus
	session, err := dial(r.machine, r.sessionAddress, dbus.WithContext(setupCtx))
	if err != nil {
		return nil, errors.New("there is no D-Bus session")
	}
	return connect(ctx, r.machine, session)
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
	roots := r.rootsOf(w, window.PID)
	if len(roots) == 0 && r.wake(w, window.PID) {
		roots = r.rootsOf(w, window.PID)
	}
	var own []topLevel
	for _, root := range roots {
		for _, t := range w.topLevels(root, r.toolkitOf(w, root.Sender)) {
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
	w.toolkit, w.link = main.toolkit, r.linkTo(w, main.Sender)
	if w.toolkit == toolkitChromium {
		w.related(main.node, labelledBy) // it builds its tree only for a reader who asks for more than names
	}
	return main, menus, nil
}

// processOf and toolkitOf ask only once, as neither ever changes.
func (r *Reader) processOf(w *walk, sender string) int {
	known, _ := r.processes.Load(sender)
	pid, _ := known.(int)
	if pid <= 0 {
		pid = r.machine.HostPID(processOf(w.ctx, w.bus, sender))
		r.processes.Store(sender, pid)
	}
	return pid
}

func (r *Reader) toolkitOf(w *walk, sender string) string {
	known, _ := r.toolkits.Load(sender)
	toolkit, _ := known.(string)
	if toolkit == "" {
		w.call(node{sender, registry.Path}, property, &toolkit, "org.a11y.atspi.Application", "ToolkitName")
		r.toolkits.Store(sender, toolkit)
	}
	return toolkit
}
