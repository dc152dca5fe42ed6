package rig

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"image"
	"image/color"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
	"reins/tools/desktop/x11"
	"reins/tools/picture"
)

// Screen is an X server that, like a real desktop's, wants a cookie.
type Screen struct {
	Address x11.Address
	Env     []string
	Server  *Process
	Manager *Process
	Bus     *Process // nil until WithBus
	// Conn is the test's own way to look at the server.
	Conn    *x11.Conn
	session *dbus.Conn // nil until WithBus
	t       testing.TB
}

// NewScreen starts a server of 1280x800, with openbox. A benchmark's has a session bus and accessibility too, which slow applications down as on a real desktop.
func NewScreen(t testing.TB) *Screen { return NewScreenOf(t, image.Pt(1280, 800)) }

// NewScreenOf is NewScreen with another size, or more arguments for the server.
func NewScreenOf(t testing.TB, size image.Point, more ...string) *Screen {
	t.Helper()
	s := NewBareScreen(t, size, more...)
	ready := WriteFile(t, "ready", "")
	s.Manager = s.Start("openbox", "--sm-disable", "--startup", fmt.Sprintf(`sh -c 'echo ready > "$0"' %q`, ready))
	Eventually(t, "openbox", func() bool { return ReadFile(ready) != "" })
	if _, measured := t.(*testing.B); measured {
		s.WithAccessibility()
	}
	return s
}

// NewBareScreen starts a server with no window manager.
func NewBareScreen(t testing.TB, size image.Point, more ...string) *Screen {
	t.Helper()
	s := &Screen{t: t, Env: Environ(t)}
	s.Address.Authority = newAuthority(t)
	s.startServer(size, more...)
	s.Env = append(s.Env, "DISPLAY="+s.Address.Display, "XAUTHORITY="+s.Address.Authority)
	return s
}

// NewAbsentScreen is a screen with no server until Restart. Its number is
// high, so that no other server takes it in the meantime.
func NewAbsentScreen(t testing.TB) *Screen {
	s := &Screen{t: t, Address: x11.Address{Display: fmt.Sprint(":", 100_000+mathrand.IntN(900_000)), Authority: newAuthority(t)}}
	s.Env = append(Environ(t), "DISPLAY="+s.Address.Display, "XAUTHORITY="+s.Address.Authority)
	return s
}

// Restart ends the server, if there is one, and starts another at the same address.
func (s *Screen) Restart() {
	s.t.Helper()
	if s.Server != nil {
		s.Server.End()
	}
	s.startServer(image.Pt(640, 480), s.Address.Display)
}

func newAuthority(t testing.TB) string {
	return WriteFile(t, "Xauthority", string(x11.AuthorityFile([]byte(rand.Text()[:16]))))
}

func (s *Screen) startServer(size image.Point, more ...string) {
	t := s.t
	t.Helper()
	number, announce, err := os.Pipe()
	Must(t, err)
	defer number.Close()
	args := []string{"-displayfd", "3", "-auth", s.Address.Authority, "-nolisten", "tcp", "-noreset", "-screen", "0", fmt.Sprintf("%dx%dx24", size.X, size.Y)}
	s.Server = Command(t, s.Env, "Xvfb", append(args, more...)...)
	s.Server.ExtraFiles = []*os.File{announce}
	s.Server.Begin()
	Must(t, announce.Close())
	line, err := bufio.NewReader(number).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb did not start: %s", s.Server.Err)
	}
	s.Address.Display = ":" + strings.TrimSpace(line)
	s.Conn = s.Dial(func([]byte) {})
}

// Dial opens a connection that ends with the test.
func (s *Screen) Dial(handle func([]byte)) *x11.Conn {
	conn, err := x11.Dial(s.Address, handle)
	Must(s.t, err)
	s.t.Cleanup(conn.Close)
	return conn
}

// Open gives the test reins's own back end, to arrange windows and locks with.
func (s *Screen) Open() *x11.Display {
	display, err := x11.Open(s.Address)
	Must(s.t, err)
	s.t.Cleanup(display.Close)
	return display
}

// Start starts a program on the screen.
func (s *Screen) Start(program string, args ...string) *Process {
	s.t.Helper()
	return Command(s.t, s.Env, program, args...).Begin()
}

// Run runs a program on the screen, and returns what it printed.
func (s *Screen) Run(program string, args ...string) string {
	s.t.Helper()
	return s.Start(program, args...).Succeed()
}

// AwaitWindow waits for a window whose title holds part to be shown.
func (s *Screen) AwaitWindow(part string) (found desktop.Window) {
	s.t.Helper()
	display := s.Open()
	Eventually(s.t, "the window "+part, func() bool {
		windows, _ := display.List()
		for _, found = range windows {
			if strings.Contains(found.Title, part) && !found.Hidden {
				return true
			}
		}
		return false
	})
	return found
}

// Titles lists the windows' titles, one to a line.
func (s *Screen) Titles() string {
	windows, err := s.Open().List()
	Must(s.t, err)
	var titles strings.Builder
	for _, window := range windows {
		titles.WriteString(window.Title + "\n")
	}
	return titles.String()
}

// MoveWindow moves a window by about that much.
func (s *Screen) MoveWindow(window desktop.Window, by image.Point) {
	s.MoveWindowTo(window, window.Bounds.Min.Add(by))
}

// MoveWindowTo moves a window to about there.
func (s *Screen) MoveWindowTo(window desktop.Window, to image.Point) {
	xproto.ConfigureWindow(s.Conn.Conn, xproto.Window(window.ID), xproto.ConfigWindowX|xproto.ConfigWindowY, []uint32{uint32(to.X), uint32(to.Y)})
	display := s.Open()
	Eventually(s.t, "the window to move", func() bool {
		now, _ := display.Describe(window.ID)
		return now.Bounds.Min.Sub(to).In(image.Rect(-25, -25, 25, 25))
	})
}

// SetMonitors divides the screen.
func (s *Screen) SetMonitors(monitors ...image.Rectangle) {
	for i, m := range monitors {
		name, output := fmt.Sprint("M", i), "none"
		if i == 0 {
			output = "screen" // in place of the server's own monitor
		}
		s.Start("xrandr", "--delmonitor", name).Code()
		s.Run("xrandr", "--setmonitor", name, fmt.Sprintf("%d/300x%d/200+%d+%d", m.Dx(), m.Dy(), m.Min.X, m.Min.Y), output)
	}
}

// Copy has another program put text on the clipboard, and returns that program.
func (s *Screen) Copy(text string) *Process {
	owner := s.Start("xclip", "-quiet", "-selection", "clipboard", WriteFile(s.t, "copied", text))
	Eventually(s.t, "the clipboard's owner", func() bool { return strings.Contains(owner.Err.String(), "Waiting") })
	return owner
}

// Pixel returns the colour on the screen at a point.
func (s *Screen) Pixel(at image.Point) color.RGBA {
	reply, err := xproto.GetImage(s.Conn.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(s.Conn.Screen.Root), int16(at.X), int16(at.Y), 1, 1, ^uint32(0)).Reply()
	Must(s.t, err)
	return color.RGBA{R: reply.Data[2], G: reply.Data[1], B: reply.Data[0], A: 0xff}
}

// Image returns the whole screen.
func (s *Screen) Image() image.Image {
	root := s.Conn.Screen
	reply, err := xproto.GetImage(s.Conn.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(root.Root), 0, 0, root.WidthInPixels, root.HeightInPixels, ^uint32(0)).Reply()
	Must(s.t, err)
	return picture.Image(desktop.Frame{Area: image.Rect(0, 0, int(root.WidthInPixels), int(root.HeightInPixels)), Pix: reply.Data})
}

// HasRing reports whether the ring's pixels surround a point.
func (s *Screen) HasRing(at image.Point) bool {
	const band = 21
	return s.Pixel(at.Add(image.Pt(band, 0))) == desktop.RingColor && s.Pixel(at.Sub(image.Pt(0, band))) == desktop.RingColor
}

// Shot saves a screenshot into the folder that REINS_SHOTS names, if it is set.
func (s *Screen) Shot(name string) {
	if dir := os.Getenv("REINS_SHOTS"); dir != "" {
		time.Sleep(300 * time.Millisecond) // for windows to draw
		display := s.Open()
		Must(s.t, display.Capture(display.Bounds(), func(frame desktop.Frame) {
			Must(s.t, os.WriteFile(filepath.Join(dir, name+".png"), picture.Encode(frame, frame.Area.Size()).Data, 0o644))
		}))
	}
}

// Noise covers the bare desktop with random pixels, which no encoder can shrink.
func (s *Screen) Noise() {
	const side = 251
	x, root := s.Conn.Conn, s.Conn.Screen.Root
	tile, err := xproto.NewPixmapId(x)
	Must(s.t, err)
	gc, err := xproto.NewGcontextId(x)
	Must(s.t, err)
	pixels := make([]byte, 4*side*side)
	_, _ = rand.Read(pixels) // it never fails
	xproto.CreatePixmap(x, 24, tile, xproto.Drawable(root), side, side)
	xproto.CreateGC(x, gc, xproto.Drawable(tile), 0, nil)
	xproto.PutImage(x, xproto.ImageFormatZPixmap, xproto.Drawable(tile), gc, side, side, 0, 0, 0, 24, pixels)
	xproto.ChangeWindowAttributes(x, root, xproto.CwBackPixmap, []uint32{uint32(tile)})
	Must(s.t, xproto.ClearAreaChecked(x, false, root, 0, 0, 0, 0).Check())
}

// Held lists the keys and buttons that the server has down.
func (s *Screen) Held() (held []string) {
	keys, err := xproto.QueryKeymap(s.Conn.Conn).Reply()
	Must(s.t, err)
	for code := range 256 {
		if keys.Keys[code/8]&(1<<(code%8)) != 0 {
			held = append(held, fmt.Sprint("key ", code))
		}
	}
	pointer, err := xproto.QueryPointer(s.Conn.Conn, s.Conn.Screen.Root).Reply()
	Must(s.t, err)
	for button := range 5 {
		if pointer.Mask&(xproto.KeyButMaskButton1<<button) != 0 {
			held = append(held, fmt.Sprint("button ", button+1))
		}
	}
	return held
}

// Keymap returns the symbols of every key.
func (s *Screen) Keymap() string {
	reply, err := xproto.GetKeyboardMapping(s.Conn.Conn, 8, 248).Reply()
	Must(s.t, err)
	return fmt.Sprint(reply.Keysyms)
}

// Pointer returns where the pointer is.
func (s *Screen) Pointer() image.Point {
	pointer, err := xproto.QueryPointer(s.Conn.Conn, s.Conn.Screen.Root).Reply()
	Must(s.t, err)
	return image.Pt(int(pointer.RootX), int(pointer.RootY))
}

// HasCompositor reports whether one has made itself known.
func (s *Screen) HasCompositor() bool {
	reply, err := xproto.GetSelectionOwner(s.Conn.Conn, s.Conn.Atom("_NET_WM_CM_S0")).Reply()
	Must(s.t, err)
	return reply.Owner != 0
}
