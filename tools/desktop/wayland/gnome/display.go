//go:build linux

// Package gnome is the desktop back end for GNOME on Wayland. Input goes through
// the RemoteDesktop portal. For the ring, the chords, windows and the layout GNOME
// has no interface, so a small extension of its shell supplies them.
package gnome

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
	"golang.org/x/image/draw"

	"reins/tools/desktop"
	"reins/tools/desktop/wayland"
	"reins/tools/desktop/wayland/portal"
)

const (
	shellName  = "org.gnome.Shell"
	shellPath  = "/org/gnome/Shell"
	helperPath = "/org/reins/Helper"
	helperName = "org.reins.Helper"
)

// Display is a desktop.Desktop, a desktop.Watcher and a desktop.Guarded.
type Display struct {
	*portal.Remote
	wayland.Buffered
	monitors atomic.Pointer[monitors]
	socket   string
	person   person
	ring     bool // it is shown; the gate guards it

	capturing sync.Mutex
	screen    desktop.Frame
	paints    uint32 // how many the shell had made when screen was taken

	mu     sync.Mutex
	chords [][]desktop.Key
}

type monitors struct {
	list    []image.Rectangle
	box     image.Rectangle
	changes uint64
}

var (
	_ desktop.Desktop = (*Display)(nil)
	_ desktop.Watcher = (*Display)(nil)
	_ desktop.Guarded = (*Display)(nil)
)

// Open connects to the shell's extension. tokenFile is where the portal's permission is kept.
func Open(waylandSocket, tokenFile string) (*Display, error) {
	bus, err := portal.Connect()
	if err != nil {
		return nil, err
	}
	const finestStep = 1.0 / 64
	d := &Display{socket: waylandSocket, Remote: &portal.Remote{Bus: bus, TokenFile: tokenFile, Step: finestStep}}
	d.Where = d.where
	d.monitors.Store(&monitors{})
	bus.Listen(helperPath, helperName+".Monitors", func([]any) { _, _ = d.Monitors() }) // a loss shows in the next call
	bus.Listen(helperPath, helperName+".Ended", func([]any) { d.Close() })
	err = errors.Join(bus.CloseWith(shellName), d.attach())
	if err == nil {
		_, err = d.Monitors()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Display) helper() dbus.BusObject { return d.Bus.Object(shellName, helperPath) }

// ask calls one of the extension's functions.
func ask[T any](ctx context.Context, d *Display, function string, args ...any) (answer T, err error) {
	sent, _ := json.Marshal(append([]any{}, args...)) // plain data cannot fail
	var data string
	if err := d.helper().CallWithContext(ctx, helperName+".Call", dbus.FlagNoAutoStart, function, string(sent)).Store(&data); err != nil {
		return answer, fmt.Errorf("GNOME's shell: %w", err)
	}
	return answer, json.Unmarshal([]byte(data), &answer)
}

func (d *Display) call(function string, args ...any) error {
	_, err := ask[json.RawMessage](context.Background(), d, function, args...)
	return err
}

// Gone is closed when the shell, the extension or the portal's session has ended.
func (d *Display) Gone() <-chan struct{} { return d.Bus.Gone() }

// Close leaves the bus, at which the extension and the portal undo all that reins did.
func (d *Display) Close() { _ = d.Bus.Close() }

// Monitors returns each monitor's part of the screen, which on GNOME begins at 0,0.
func (d *Display) Monitors() ([]image.Rectangle, error) {
	told, err := ask[struct {
		List    []wayland.Box
		Changes uint64
	}](context.Background(), d, "monitors")
	if err != nil {
		return nil, err
	}
	now := &monitors{changes: told.Changes}
	for _, monitor := range told.List {
		now.list, now.box = append(now.list, monitor.Rectangle()), now.box.Union(monitor.Rectangle())
	}
	d.monitors.Store(now)
	return now.list, nil
}

// Bounds returns the box around all monitors.
func (d *Display) Bounds() image.Rectangle { return d.monitors.Load().box }

// Layout counts the changes of monitors.
func (d *Display) Layout() uint64 { return 1 + d.monitors.Load().changes }

// KeepAwake is left to the screen saver's own interface.
func (*Display) KeepAwake() {}

// Capture asks the extension. The Screenshot portal would flash the screen, and write each picture into the person's folder.
func (d *Display) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	d.capturing.Lock()
	defer d.capturing.Unlock()
	if d.screen.Area != d.Bounds() {
		d.paints = 0 // the last picture was fitted to other monitors
	}
	var file []byte
	if err := d.helper().Call(helperName+".Capture", dbus.FlagNoAutoStart, d.paints).Store(&d.paints, &file); err != nil {
		return fmt.Errorf("GNOME's shell: %w", err)
	}
	if len(file) > 0 { // or else nothing has been painted since the last
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			return err
		}
		d.screen = logical(picture, d.Bounds())
	}
	if area.Empty() || !area.In(d.screen.Area) {
		return fmt.Errorf("the area %v is not on the screen", area)
	}
	if area == d.screen.Area {
		use(d.screen)
	} else {
		use(d.screen.Crop(area))
	}
	return nil
}

// logical brings a scaled monitor's picture to the size that its coordinates have.
func logical(picture image.Image, screen image.Rectangle) desktop.Frame {
	canvas := image.NewRGBA(screen)
	if picture.Bounds() == screen {
		draw.Draw(canvas, screen, picture, image.Point{}, draw.Src)
	} else {
		draw.ApproxBiLinear.Scale(canvas, screen, picture, picture.Bounds(), draw.Src, nil)
	}
	return desktop.FrameOf(canvas)
}

// ShowRing returns once the shell has painted the ring.
func (d *Display) ShowRing(center image.Point) error {
	d.ring = true
	return d.call("showRing", center.X, center.Y, desktop.RingSize, desktop.RingBands)
}

// RaiseRing puts the ring above a menu of the shell's own.
func (d *Display) RaiseRing() error { return d.call("raiseRing") }

// HideRing takes it away.
func (d *Display) HideRing() error {
	if !d.ring {
		return nil
	}
	d.ring = false
	return d.call("hideRing")
}

// ReadClipboard returns the clipboard's text.
func (d *Display) ReadClipboard(ctx context.Context) (string, error) {
	text, err := ask[string](ctx, d, "readClipboard")
	if len(text) > desktop.LongestClipboard {
		return "", desktop.ErrClipboardTooLong
	}
	return text, err
}

// WriteClipboard replaces it.
func (d *Display) WriteClipboard(text string) error { return d.call("writeClipboard", text) }
