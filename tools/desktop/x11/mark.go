//go:build linux

package x11

import (
	"errors"
	"fmt"
	"image"
	"image/color"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"reins/tools/desktop"
)

const (
	markColour = 0xe01b24
	markInk    = 0xffffff
	markBorder = 3
	// markScaleStep is the height of screen for which the mark grows by its own size.
	markScaleStep = 1400
)

// mark tells the person that they are being recorded. Like the ring it takes no input and no focus.
// It has a connection of its own, so that the server removes it however the recording ends.
type mark struct {
	conn   *Conn
	root   xproto.Window
	window xproto.Window
	place  desktop.Mark
}

func (d *Display) showMark(label string) (*mark, error) {
	monitors, err := d.Monitors()
	if err := errors.Join(err, d.checkFormat()); err != nil {
		return nil, err
	}
	conn, err := Dial(d.address, func([]byte) {})
	if err != nil {
		return nil, err
	}
	m := &mark{conn: conn, root: d.root}
	if err := m.create(d.Bounds(), monitors[0], label); err != nil {
		conn.Close()
		return nil, fmt.Errorf("show the recording's mark: %w", conn.explain(err))
	}
	return m, nil
}

// create makes one shaped window for the border, and inside it one for the label, whose background is the text.
func (m *mark) create(screen, monitor image.Rectangle, label string) error {
	x := m.conn.Conn
	window, windowErr := xproto.NewWindowId(x)
	sign, signErr := xproto.NewWindowId(x)
	face, faceErr := xproto.NewPixmapId(x)
	gc, gcErr := xproto.NewGcontextId(x)
	if err := errors.Join(windowErr, signErr, faceErr, gcErr, m.conn.Use("SHAPE")); err != nil {
		return err
	}
	scale := 1 + monitor.Dy()/markScaleStep
	size, ink := lettersOf(label, scale)
	corner := image.Pt(monitor.Min.X+(monitor.Dx()-size.X)/2, monitor.Min.Y)
	m.window, m.place = window, desktop.Mark{Inside: screen.Inset(markBorder * scale), Label: image.Rectangle{Min: corner, Max: corner.Add(size)}}

	whole, box := rectangleOf(screen), rectangleOf(m.place.Label)
	xproto.CreatePixmap(x, m.conn.Screen.RootDepth, face, xproto.Drawable(m.root), box.Width, box.Height)
	xproto.CreateGC(x, gc, xproto.Drawable(face), xproto.GcForeground, []uint32{markColour})
	xproto.PolyFillRectangle(x, xproto.Drawable(face), gc, []xproto.Rectangle{{Width: box.Width, Height: box.Height}})
	xproto.ChangeGC(x, gc, xproto.GcForeground, []uint32{markInk})
	xproto.PolyFillRectangle(x, xproto.Drawable(face), gc, ink)
	xproto.CreateWindow(x, 0, window, m.root, 0, 0, whole.Width, whole.Height, 0, xproto.WindowClassInputOutput, 0, xproto.CwBackPixel|xproto.CwOverrideRedirect, []uint32{markColour, 1})
	xproto.CreateWindow(x, 0, sign, window, box.X, box.Y, box.Width, box.Height, 0, xproto.WindowClassInputOutput, 0, xproto.CwBackPixmap, []uint32{uint32(face)})
	const class = "reins-recording\x00" + ownClass + "\x00"
	xproto.ChangeProperty(x, xproto.PropModeReplace, window, xproto.AtomWmClass, xproto.AtomString, 8, uint32(len(class)), []byte(class))
	// A compositor would draw a shadow of the window's whole rectangle, unless it is of this type.
	xproto.ChangeProperty(x, xproto.PropModeReplace, window, m.conn.Atom("_NET_WM_WINDOW_TYPE"), xproto.AtomAtom, 32, 1, le.AppendUint32(nil, uint32(m.conn.Atom("_NET_WM_WINDOW_TYPE_DND"))))
	shape.Rectangles(x, shape.SoSubtract, shape.SkBounding, xproto.ClipOrderingUnsorted, window, 0, 0, []xproto.Rectangle{rectangleOf(m.place.Inside)})
	shape.Rectangles(x, shape.SoUnion, shape.SkBounding, xproto.ClipOrderingUnsorted, window, 0, 0, []xproto.Rectangle{box})
	shape.Rectangles(x, shape.SoSet, shape.SkInput, xproto.ClipOrderingUnsorted, window, 0, 0, nil)
	xproto.MapWindow(x, sign)
	return xproto.MapWindowChecked(x, window).Check()
}

// lettersOf returns the size of a label, and the dots of its text.
func lettersOf(label string, scale int) (size image.Point, ink []xproto.Rectangle) {
	const margin, height, baseline = 8, 18, 13
	face := basicfont.Face7x13
	picture := image.NewAlpha(image.Rect(0, 0, font.MeasureString(face, label).Ceil()+2*margin, height))
	drawer := font.Drawer{Dst: picture, Src: image.NewUniform(color.Opaque), Face: face, Dot: fixed.P(margin, baseline)}
	drawer.DrawString(label)
	for i, alpha := range picture.Pix {
		if alpha != 0 {
			dot := image.Pt(i%picture.Stride, i/picture.Stride).Mul(scale)
			ink = append(ink, rectangleOf(image.Rectangle{Min: dot, Max: dot.Add(image.Pt(scale, scale))}))
		}
	}
	return picture.Rect.Size().Mul(scale), ink
}

func rectangleOf(r image.Rectangle) xproto.Rectangle {
	return xproto.Rectangle{X: int16(r.Min.X), Y: int16(r.Min.Y), Width: uint16(r.Dx()), Height: uint16(r.Dy())}
}

// raise puts the mark above what has opened since. It fails if another program has destroyed the mark.
func (m *mark) raise() error {
	xproto.MapWindow(m.conn.Conn, m.window)
	return m.conn.explain(xproto.ConfigureWindowChecked(m.conn.Conn, m.window, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove}).Check())
}

func (m *mark) close() { m.conn.Close() }
