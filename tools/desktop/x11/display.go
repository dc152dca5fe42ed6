//go:build linux

// Package x11 is the desktop back end for the X Window System, in pure Go.
package x11

import (
	"errors"
	"image"
	"os"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"reins/tools/desktop"
)

// Display is a desktop.Desktop and a desktop.Watcher.
type Display struct {
	address Address
	conn    *Conn
	root    xproto.Window
	size    atomic.Pointer[image.Point]
	changes atomic.Uint64 // of the monitors
	devices devices
	// knowsProcesses says that the server has the X-Resource extension.
	knowsProcesses bool
	// knowsCursor says that it has the XFIXES extension.
	knowsCursor bool

	sent      sentLog
	pings     pings
	capture   capture
	ring      ring
	clipboard clipboard
	focus     atomic.Pointer[focusCache]
	shield    shield
	grabbed   atomic.Bool // a grab of ours may be holding the keyboard
	reserved  atomic.Bool // a chord's grab could start at any moment

	mu       sync.Mutex
	watchers []*Conn
}

var (
	_ desktop.Desktop = (*Display)(nil)
	_ desktop.Watcher = (*Display)(nil)
)

// Open connects to an X server.
func Open(address Address) (*Display, error) {
	d := &Display{address: address}
	ready := make(chan struct{})
	conn, err := Dial(address, func(event []byte) {
		select {
		case <-ready:
			d.handle(event)
		default: // only keymap changes come unasked
		}
	})
	if err != nil {
		return nil, err
	}
	d.conn, d.root = conn, conn.Screen.Root
	d.size.Store(&image.Point{X: int(conn.Screen.WidthInPixels), Y: int(conn.Screen.HeightInPixels)})
	d.pings.atom = conn.Atom("_NET_WM_PING")
	close(ready)
	if err := d.setUp(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// OpenPatiently is Open, but keeps trying for as long as the server is frozen.
func OpenPatiently(address Address) (*Display, error) {
	for {
		if d, err := Open(address); !errors.Is(err, os.ErrDeadlineExceeded) {
			return d, err
		}
	}
}

func (d *Display) setUp() error {
	if d.conn.Use("XWAYLAND") == nil {
		return errors.New("this is Xwayland, where reins can neither see the stop chord nor reach Wayland windows")
	}
	for _, extension := range []string{"XTEST", "SHAPE", xkbName, xinputName} {
		if err := d.conn.Use(extension); err != nil {
			return err
		}
	}
	if _, err := d.conn.Request(xkbName, xkbUseExtension, []byte{1, 0, 0, 0}, true); err != nil {
		return err
	}
	d.knowsProcesses = d.conn.Use(resourceName) == nil
	d.knowsCursor = d.useFixes() == nil
	var err error
	d.devices, err = findDevices(d.conn)
	if err != nil {
		return err
	}
	// Releases must get through while another client has grabbed the server.
	xtest.GrabControl(d.conn.Conn, true)
	// For the answers to pings, and for a change of the screen's size.
	return d.conn.explain(xproto.ChangeWindowAttributesChecked(d.conn.Conn, d.root, xproto.CwEventMask,
		[]uint32{xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify}).Check())
}

func (d *Display) handle(event []byte) {
	switch event[0] {
	case xproto.ClientMessage | sentByClient:
		d.pings.answered(event)
	case xproto.ConfigureNotify:
		if xproto.Window(le.Uint32(event[8:])) == d.root {
			d.size.Store(&image.Point{X: int(le.Uint16(event[20:])), Y: int(le.Uint16(event[22:]))})
			d.changes.Add(1)
		}
	case xproto.KeyPress:
		d.grabbed.Store(true)
		d.shield.caught[event[1]].Store(true)
	}
}

// Bounds returns the whole screen.
func (d *Display) Bounds() image.Rectangle { return image.Rectangle{Max: *d.size.Load()} }

// Layout counts the changes of monitors. RandR reports each one to the root window.
func (d *Display) Layout() uint64 { return 1 + d.changes.Load() }

// Gone is closed when any of the connections has ended.
func (d *Display) Gone() <-chan struct{} { return d.conn.gone }

// Close ends the connections. It does not wait for the server.
func (d *Display) Close() {
	d.conn.Close()
	d.mu.Lock()
	watchers := d.watchers
	d.mu.Unlock()
	for _, conn := range watchers {
		conn.Close()
	}
	d.clipboard.close()
	d.capture.close()
}

// HasWindowManager reports whether a window manager is at work.
func (d *Display) HasWindowManager() (bool, error) {
	check, err := d.conn.uint32s(d.root, "_NET_SUPPORTING_WM_CHECK")
	if err != nil || len(check) == 0 {
		return false, err
	}
	// A manager that died leaves the property behind, but not the window.
	_, err = d.conn.property(xproto.Window(check[0]), "_NET_SUPPORTING_WM_CHECK")
	return err == nil, d.conn.alive()
}

// ManagerProcesses returns the window manager's process and the compositor's.
func (d *Display) ManagerProcesses() (manager, compositor int) {
	if check, _ := d.conn.uint32s(d.root, "_NET_SUPPORTING_WM_CHECK"); len(check) > 0 {
		manager = d.ProcessOf(desktop.WindowID(check[0]))
	}
	return manager, d.ProcessOf(desktop.WindowID(d.compositor()))
}
