package rig

import (
	"encoding/binary"
	"image"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop/x11"
)

// Received is one event that reached a Recorder.
type Received struct {
	Type  byte // such as xproto.KeyPress
	Code  byte
	State uint16
	At    image.Point // on the screen
	Text  string      // what a key press types, if anything
	When  time.Time   // when the window got round to it
	// ServerTime is in milliseconds.
	ServerTime uint32
}

// RecorderOptions say what sort of application a Recorder is.
type RecorderOptions struct {
	Title, App string
	Bounds     image.Rectangle
	// PerKey is how long it takes over each key press.
	PerKey time.Duration
	// Mute answers no ping, like xterm.
	Mute bool
	// Popup makes it a menu: unmanaged, on top, and grabbing the keyboard and pointer.
	Popup bool
}

// Recorder is an application of its own that notes all the input that it gets.
type Recorder struct {
	RecorderOptions
	Window xproto.Window
	screen *Screen
	conn   *x11.Conn
	events chan []byte

	// Read when a key needs it, as a toolkit does, so that a remap which comes too soon shows.
	keymap *xproto.GetKeyboardMappingReply

	flushing sync.Mutex

	mu       sync.Mutex
	received []Received
	flushed  chan struct{}
	onClick  func()
}

// Paper is a Recorder's colour.
const Paper = 0xe8f0e0

// Recorder opens a window over most of the screen, and waits until it has the focus.
func (s *Screen) Recorder() *Recorder {
	return s.RecorderWith(RecorderOptions{Title: "Recorder", Bounds: image.Rect(40, 60, 840, 660)})
}

// RecorderWith is Recorder with other options.
func (s *Screen) RecorderWith(options RecorderOptions) *Recorder {
	s.t.Helper()
	r := &Recorder{RecorderOptions: options, screen: s, events: make(chan []byte, 1<<18), flushed: make(chan struct{}, 1)}
	done := make(chan struct{})
	s.t.Cleanup(func() { close(done) })
	r.conn = s.Dial(func(event []byte) { r.events <- slices.Clone(event) })
	r.create()
	go func() {
		for {
			select {
			case event := <-r.events:
				r.handle(event)
			case <-done:
				return
			}
		}
	}()
	x := r.conn.Conn
	Must(s.t, xproto.MapWindowChecked(x, r.Window).Check())
	switch {
	case options.Popup:
		_, err := xproto.GrabKeyboard(x, false, r.Window, 0, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
		Must(s.t, err)
		_, err = xproto.GrabPointer(x, false, r.Window, xproto.EventMaskButtonPress|xproto.EventMaskButtonRelease, xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0, 0).Reply()
		Must(s.t, err)
	case s.Manager != nil:
		Eventually(s.t, "the focus", r.Focused)
	}
	return r
}

func (r *Recorder) create() {
	x, b := r.conn.Conn, r.Bounds
	var err error
	r.Window, err = xproto.NewWindowId(x)
	Must(r.screen.t, err)
	var popup uint32
	if r.Popup {
		popup = 1
	}
	xproto.CreateWindow(x, 0, r.Window, r.conn.Screen.Root, int16(b.Min.X), int16(b.Min.Y), uint16(b.Dx()), uint16(b.Dy()), 0, xproto.WindowClassInputOutput, 0,
		xproto.CwBackPixel|xproto.CwOverrideRedirect|xproto.CwEventMask, []uint32{Paper, popup,
			xproto.EventMaskKeyPress | xproto.EventMaskKeyRelease | xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskPointerMotion})
	words := func(property, kind xproto.Atom, values ...uint32) {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		xproto.ChangeProperty(x, xproto.PropModeReplace, r.Window, property, kind, 32, uint32(len(values)), data)
	}
	xproto.ChangeProperty(x, xproto.PropModeReplace, r.Window, r.conn.Atom("_NET_WM_NAME"), r.conn.Atom("UTF8_STRING"), 8, uint32(len(r.Title)), []byte(r.Title))
	if class := r.App + "\x00" + r.App + "\x00"; r.App != "" {
		xproto.ChangeProperty(x, xproto.PropModeReplace, r.Window, xproto.AtomWmClass, xproto.AtomString, 8, uint32(len(class)), []byte(class))
	}
	// The window manager is to leave the inside of the window exactly at Bounds.
	const userPosition, hasGravity = 1, 512
	hints := make([]uint32, 18)
	hints[0], hints[17] = userPosition|hasGravity, xproto.GravityStatic
	words(xproto.AtomWmNormalHints, xproto.AtomWmSizeHints, hints...)
	if !r.Mute {
		words(r.conn.Atom("WM_PROTOCOLS"), xproto.AtomAtom, uint32(r.conn.Atom("_NET_WM_PING")))
	}
}

func (r *Recorder) handle(event []byte) {
	switch kind := event[0] &^ 0x80; kind {
	case xproto.MappingNotify:
		r.keymap = nil
	case xproto.ClientMessage:
		message := xproto.ClientMessageEventNew(event).(xproto.ClientMessageEvent)
		if message.Type == xproto.AtomNotice {
			r.flushed <- struct{}{}
			return
		}
		message.Window = r.conn.Screen.Root
		xproto.SendEvent(r.conn.Conn, false, message.Window, xproto.EventMaskSubstructureNotify|xproto.EventMaskSubstructureRedirect, string(message.Bytes()))
	case xproto.KeyPress, xproto.KeyRelease, xproto.ButtonPress, xproto.ButtonRelease, xproto.MotionNotify:
		e := xproto.KeyPressEventNew(event).(xproto.KeyPressEvent) // all five have its layout
		got := Received{Type: kind, Code: byte(e.Detail), State: e.State, At: image.Pt(int(e.RootX), int(e.RootY)), ServerTime: uint32(e.Time)}
		if kind == xproto.KeyPress {
			work(r.PerKey)
			got.Text = r.translate(got)
		}
		got.When = time.Now()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.received = append(r.received, got)
		if kind == xproto.ButtonRelease && r.onClick != nil {
			r.onClick()
		}
	}
}

// work takes d. The runtime would round a shorter sleep up to a millisecond.
func work(d time.Duration) {
	until := time.Now().Add(d)
	for time.Sleep(d - time.Millisecond); time.Now().Before(until); {
		runtime.Gosched()
	}
}

func (r *Recorder) translate(press Received) string {
	if r.keymap == nil {
		r.keymap, _ = xproto.GetKeyboardMapping(r.conn.Conn, 8, 248).Reply()
	}
	if r.keymap == nil {
		return ""
	}
	symbols := r.keymap.Keysyms[int(press.Code-8)*int(r.keymap.KeysymsPerKeycode):]
	symbol := symbols[0]
	if press.State&xproto.ModMaskShift != 0 && symbols[1] != 0 {
		symbol = symbols[1]
	}
	var text string
	switch {
	case symbol == 0xff0d:
		text = "\n"
	case symbol == 0xff09:
		text = "\t"
	case symbol == 0:
		text = "\uFFFD"
	case symbol < 0x100 || symbol>>24 == 1:
		text = string(rune(symbol & 0xffffff))
	}
	switch {
	case text != "" && press.State&(xproto.ModMaskControl|xproto.ModMask1) != 0:
		return "^" + text
	case press.State&xproto.ModMaskLock != 0:
		return strings.ToUpper(text)
	}
	return text
}

// Flush returns once the window has handled all that the server has for it.
func (r *Recorder) Flush() {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	notice := xproto.ClientMessageEvent{Format: 32, Window: r.Window, Type: xproto.AtomNotice, Data: xproto.ClientMessageDataUnionData32New(make([]uint32, 5))}
	xproto.SendEvent(r.conn.Conn, false, r.Window, 0, string(notice.Bytes()))
	select {
	case <-r.flushed:
	case <-time.After(Patience):
		r.screen.t.Fatal("the recorder has not caught up")
	}
}

// Got returns the events of the given types so far.
func (r *Recorder) Got(types ...byte) (got []Received) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range r.received {
		if slices.Contains(types, event.Type) {
			got = append(got, event)
		}
	}
	return got
}

// Clicks returns the button presses so far.
func (r *Recorder) Clicks() []Received { return r.Got(xproto.ButtonPress) }

// Text returns what has been typed so far. A shortcut shows as ^ and its key.
func (r *Recorder) Text() string {
	var text strings.Builder
	for _, press := range r.Got(xproto.KeyPress) {
		text.WriteString(press.Text)
	}
	return text.String()
}

// Forget empties the record.
func (r *Recorder) Forget() {
	r.Flush()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.received = nil
}

// Focused reports whether the window has the keyboard.
func (r *Recorder) Focused() bool {
	focus, err := xproto.GetInputFocus(r.conn.Conn).Reply()
	return err == nil && focus.Focus == r.Window
}

// Ungrabbed reports whether no other program has a grab on the window's keys. The server refuses a second grab of the same key.
func (r *Recorder) Ungrabbed() bool {
	x := r.conn.Conn
	refused := xproto.GrabKeyChecked(x, false, r.Window, xproto.ModMaskAny, xproto.GrabAny, xproto.GrabModeAsync, xproto.GrabModeAsync).Check()
	Must(r.screen.t, xproto.UngrabKeyChecked(x, xproto.GrabAny, r.Window, xproto.ModMaskAny).Check())
	return refused == nil
}

// Place returns where the window's corner is now.
func (r *Recorder) Place() image.Point {
	place, err := xproto.TranslateCoordinates(r.conn.Conn, r.Window, r.conn.Screen.Root, 0, 0).Reply()
	Must(r.screen.t, err)
	return image.Pt(int(place.DstX), int(place.DstY))
}

// MoveBy moves the window.
func (r *Recorder) MoveBy(by image.Point) {
	to := r.Place().Add(by)
	xproto.ConfigureWindow(r.conn.Conn, r.Window, xproto.ConfigWindowX|xproto.ConfigWindowY, []uint32{uint32(to.X), uint32(to.Y)})
	Eventually(r.screen.t, "the window to move", func() bool { return r.Place() == to })
}

// Paint fills the window with a colour.
func (r *Recorder) Paint(colour uint32) {
	xproto.ChangeWindowAttributes(r.conn.Conn, r.Window, xproto.CwBackPixel, []uint32{colour})
	Must(r.screen.t, xproto.ClearAreaChecked(r.conn.Conn, false, r.Window, 0, 0, 0, 0).Check())
}

// Fill paints a part of the window, until it is next uncovered.
func (r *Recorder) Fill(area image.Rectangle, colour uint32) {
	x := r.conn.Conn
	pen, err := xproto.NewGcontextId(x)
	Must(r.screen.t, err)
	xproto.CreateGC(x, pen, xproto.Drawable(r.Window), xproto.GcForeground, []uint32{colour})
	xproto.PolyFillRectangle(x, xproto.Drawable(r.Window), pen, []xproto.Rectangle{{X: int16(area.Min.X), Y: int16(area.Min.Y), Width: uint16(area.Dx()), Height: uint16(area.Dy())}})
	Must(r.screen.t, xproto.FreeGCChecked(x, pen).Check())
}

// OnClick has the window call react, which must not wait, at each button's release.
func (r *Recorder) OnClick(react func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onClick = react
}

// NeverRepaint makes it a busy application: what another window leaves on it stays.
func (r *Recorder) NeverRepaint() {
	Must(r.screen.t, xproto.ChangeWindowAttributesChecked(r.conn.Conn, r.Window, xproto.CwBackPixmap, []uint32{xproto.BackPixmapNone}).Check())
}
