package rig

import (
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"reins/tools/desktop/x11"
)

// The key codes that the tests' person presses.
const (
	Esc        = 9
	Backspace  = 22
	KeyA       = 38
	Ctrl       = 37
	Shift      = 50
	RightShift = 62
	Alt        = 64
	CapsLock   = 66
	NumLock    = 77
	ScrollLock = 78
	RightCtrl  = 105
	RightAlt   = 108
)

// Person works the screen's own keyboard and mouse, as hardware would.
type Person struct {
	// Remote sends through XTEST in their place, as a VNC server does.
	Remote bool

	screen          *Screen
	conn            *x11.Conn
	keyboard, mouse byte
	firstEvent      byte
}

// Person sits somebody down at the screen.
func (s *Screen) Person() *Person {
	p := &Person{screen: s, conn: s.Dial(func([]byte) {})}
	Must(s.t, p.conn.Use("XTEST"))
	devices, err := x11.Devices(p.conn)
	Must(s.t, err)
	const name = "XInputExtension"
	extension, err := xproto.QueryExtension(p.conn.Conn, uint16(len(name)), name).Reply()
	Must(s.t, err)
	p.keyboard, p.mouse, p.firstEvent = byte(devices["Xvfb keyboard"]), byte(devices["Xvfb mouse"]), extension.FirstEvent
	return p
}

func (p *Person) send(coreType, detail, device byte) {
	if p.Remote {
		device = 0
	} else {
		coreType += p.firstEvent - 1 // a device's events follow DeviceValuator in the core order
	}
	Must(p.screen.t, xtest.FakeInputChecked(p.conn.Conn, coreType, detail, 0, 0, 0, 0, device).Check())
}

// Down presses keys, in order.
func (p *Person) Down(codes ...byte) {
	for _, code := range codes {
		p.send(xproto.KeyPress, code, p.keyboard)
	}
}

// Up releases keys, the last first.
func (p *Person) Up(codes ...byte) {
	for _, code := range slices.Backward(codes) {
		p.send(xproto.KeyRelease, code, p.keyboard)
	}
}

// Tap holds keys for 20 ms.
func (p *Person) Tap(codes ...byte) {
	p.Down(codes...)
	time.Sleep(20 * time.Millisecond)
	p.Up(codes...)
}

// Chord taps Ctrl+Alt+Esc.
func (p *Person) Chord() { p.Tap(Ctrl, Alt, Esc) }

// Click clicks a button at a point.
func (p *Person) Click(at image.Point, button byte) {
	Must(p.screen.t, xproto.WarpPointerChecked(p.conn.Conn, 0, p.conn.Screen.Root, 0, 0, 0, 0, int16(at.X), int16(at.Y)).Check())
	p.send(xproto.ButtonPress, button, p.mouse)
	p.send(xproto.ButtonRelease, button, p.mouse)
}
