//go:build linux

package x11

import (
	"cmp"
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"reins/tools/desktop"
)

// focusCache saves a walk up the tree for each typed character.
type focusCache struct {
	holder xproto.Window
	top    desktop.WindowID
}

// List returns the managed windows or, with no window manager, the mapped ones.
func (d *Display) List() ([]desktop.Window, error) {
	managed, err := d.HasWindowManager()
	if err != nil {
		return nil, err
	}
	ids, err := d.stack(managed)
	if err != nil {
		return nil, err
	}
	var windows []desktop.Window
	for _, id := range slices.Backward(ids) {
		// An error means that the window has just closed.
		if window, err := d.Describe(desktop.WindowID(id)); err == nil && (managed || !window.Hidden && window.Title != "") {
			windows = append(windows, window)
		}
	}
	return windows, d.conn.alive()
}

func (d *Display) stack(managed bool) (ids []uint32, err error) {
	if managed {
		return d.conn.uint32s(d.root, "_NET_CLIENT_LIST_STACKING")
	}
	tree, err := xproto.QueryTree(d.conn.Conn, d.root).Reply()
	if err != nil {
		return nil, d.conn.explain(err)
	}
	for _, child := range tree.Children {
		ids = append(ids, uint32(child))
	}
	return ids, nil
}

// Describe returns one window's title, application and place.
func (d *Display) Describe(id desktop.WindowID) (desktop.Window, error) {
	x, window := d.conn.Conn, xproto.Window(id)
	askSize := xproto.GetGeometry(x, xproto.Drawable(window))
	askPlace := xproto.TranslateCoordinates(x, window, d.root, 0, 0)
	askState := xproto.GetWindowAttributes(x, window)
	askTitle, askOldTitle := d.conn.askProperty(window, "_NET_WM_NAME"), d.conn.askProperty(window, "WM_NAME")
	askPID, askClass := d.conn.askProperty(window, "_NET_WM_PID"), d.conn.askProperty(window, "WM_CLASS")
	askTypes := d.conn.askProperty(window, "_NET_WM_WINDOW_TYPE")
	size, sizeErr := askSize.Reply()
	place, placeErr := askPlace.Reply()
	state, stateErr := askState.Reply()
	if errors.Join(sizeErr, placeErr, stateErr) != nil {
		if err := d.conn.alive(); err != nil {
			return desktop.Window{}, err
		}
		return desktop.Window{}, errors.New("the window has closed")
	}
	described := desktop.Window{
		ID:     id,
		Title:  cmp.Or(textOf(askTitle), textOf(askOldTitle)),
		Bounds: image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(place.DstX), int(place.DstY))),
		Hidden: state.MapState != xproto.MapStateViewable,
	}
	if pid, _ := uint32sOf(askPID); len(pid) > 0 {
		described.PID = d.address.machine().HostPID(int(pid[0]))
	}
	if names := strings.Split(textOf(askClass), "\x00"); len(names) > 1 {
		described.App = names[1]
	}
	types, _ := uint32sOf(askTypes) // a window with none is ordinary
	for name, kind := range windowKinds {
		if len(types) > 0 && types[0] == uint32(d.conn.Atom(name)) {
			described.Kind = kind
		}
	}
	return described, nil
}

var windowKinds = map[string]desktop.WindowKind{
	"_NET_WM_WINDOW_TYPE_DIALOG":  desktop.Dialog,
	"_NET_WM_WINDOW_TYPE_SPLASH":  desktop.Splash,
	"_NET_WM_WINDOW_TYPE_TOOLTIP": desktop.Tooltip,
}

func textOf(asked xproto.GetPropertyCookie) string {
	reply, err := asked.Reply()
	if err != nil {
		return ""
	}
	if reply.Type == xproto.AtomString {
		text, _ := charmap.ISO8859_1.NewDecoder().Bytes(reply.Value) // every byte is a character
		return string(text)
	}
	return strings.ToValidUTF8(string(reply.Value), "\uFFFD")
}

// Focused returns the top-level window that keys go to, if there is one.
func (d *Display) Focused() (desktop.WindowID, error) {
	reply, err := xproto.GetInputFocus(d.conn.Conn).Reply()
	if err != nil {
		return 0, d.conn.explain(err)
	}
	switch reply.Focus {
	case xproto.InputFocusNone:
		return desktop.NoWindow, nil
	case xproto.InputFocusPointerRoot, d.root:
		pointer, err := d.Pointer()
		if err != nil {
			return 0, err
		}
		return d.At(pointer)
	}
	if cached := d.focus.Load(); cached != nil && cached.holder == reply.Focus {
		return cached.top, nil
	}
	window := reply.Focus
	for !d.isClient(window) {
		tree, err := xproto.QueryTree(d.conn.Conn, window).Reply()
		if err != nil {
			return 0, d.conn.alive() // the window has just closed
		}
		if tree.Parent == d.root {
			// A window manager parks the focus on a window of its own, off the screen.
			if top, err := d.Describe(desktop.WindowID(window)); err != nil || !top.Bounds.Overlaps(d.Bounds()) {
				return desktop.NoWindow, d.conn.alive()
			}
			return desktop.WindowID(window), nil
		}
		window = tree.Parent
	}
	d.focus.Store(&focusCache{holder: reply.Focus, top: desktop.WindowID(window)})
	return desktop.WindowID(window), nil
}

// isClient tells an application's window from the frame around it.
func (d *Display) isClient(window xproto.Window) bool {
	state, err := d.conn.property(window, "WM_STATE")
	return err == nil && state.Type != 0
}

// At returns the top-level window at a point, if there is one.
func (d *Display) At(point image.Point) (desktop.WindowID, error) {
	var outermost xproto.Window
	for window := d.root; ; {
		reply, err := xproto.TranslateCoordinates(d.conn.Conn, d.root, window, int16(point.X), int16(point.Y)).Reply()
		if err != nil || reply.Child == 0 {
			return desktop.WindowID(outermost), d.conn.alive()
		}
		window = reply.Child
		if outermost == 0 {
			outermost = window
		}
		if d.isClient(window) {
			return desktop.WindowID(window), nil
		}
	}
}

// Activate asks the window manager, if there is one, to raise and focus a window.
func (d *Display) Activate(id desktop.WindowID) error {
	managed, err := d.HasWindowManager()
	if err != nil {
		return err
	}
	x, window := d.conn.Conn, xproto.Window(id)
	if managed {
		const fromPager = 2 // window managers may ignore an application's own request
		d.sendMessage(d.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, window, "_NET_ACTIVE_WINDOW", fromPager)
	} else {
		xproto.ConfigureWindow(x, window, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		xproto.SetInputFocus(x, xproto.InputFocusPointerRoot, window, xproto.TimeCurrentTime)
	}
	return d.Sync()
}

func (d *Display) sendMessage(to xproto.Window, mask uint32, about xproto.Window, name string, data ...uint32) {
	words := make([]uint32, 5)
	copy(words, data)
	message := xproto.ClientMessageEvent{Format: 32, Window: about, Type: d.conn.Atom(name), Data: xproto.ClientMessageDataUnionData32New(words)}
	xproto.SendEvent(d.conn.Conn, false, to, mask, string(message.Bytes()))
}
