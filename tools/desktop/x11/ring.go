//go:build linux

package x11

import (
	"errors"
	"fmt"
	"image"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// ring is an override-redirect window with an empty input shape: it needs no
// compositor, takes no focus, and leaves menus open. Its calls come through
// the gate, one at a time.
type ring struct {
	window xproto.Window // 0 until the first ring
	gc     xproto.Gcontext
	face   xproto.Pixmap
	under  xproto.Pixmap // what the ring covers
	shown  bool
	// composited says that a compositor ran when the ring was last shown.
	composited bool
}

const (
	ringSize = desktop.RingSize
	// offScreen is a coordinate so far to the left or above that not even a shadow shows.
	offScreen = 1<<32 - 10*ringSize
)

func (d *Display) createRing() error {
	if err := d.checkFormat(); err != nil {
		return err
	}
	x, root, depth := d.conn.Conn, xproto.Drawable(d.root), d.conn.Screen.RootDepth
	window, windowErr := xproto.NewWindowId(x)
	gc, gcErr := xproto.NewGcontextId(x)
	face, faceErr := xproto.NewPixmapId(x)
	under, underErr := xproto.NewPixmapId(x)
	if err := errors.Join(windowErr, gcErr, faceErr, underErr); err != nil {
		return d.conn.explain(err)
	}
	pixels := desktop.RingFrame().Pix
	var outline []xproto.Rectangle
	for i := range ringSize * ringSize {
		if pixels[4*i+3] != 0 {
			outline = append(outline, xproto.Rectangle{X: int16(i % ringSize), Y: int16(i / ringSize), Width: 1, Height: 1})
		}
	}
	xproto.CreateGC(x, gc, root, xproto.GcSubwindowMode|xproto.GcGraphicsExposures, []uint32{xproto.SubwindowModeIncludeInferiors, 0})
	xproto.CreatePixmap(x, depth, face, root, ringSize, ringSize)
	xproto.CreatePixmap(x, depth, under, root, ringSize, ringSize)
	xproto.PutImage(x, xproto.ImageFormatZPixmap, xproto.Drawable(face), gc, ringSize, ringSize, 0, 0, 0, depth, pixels)
	xproto.CreateWindow(x, depth, window, d.root, 0, 0, ringSize, ringSize, 0, xproto.WindowClassInputOutput, 0, xproto.CwOverrideRedirect, []uint32{1})
	const class = "reins-ring\x00reins\x00"
	xproto.ChangeProperty(x, xproto.PropModeReplace, window, xproto.AtomWmClass, xproto.AtomString, 8, uint32(len(class)), []byte(class))
	shape.Rectangles(x, shape.SoSet, shape.SkBounding, xproto.ClipOrderingUnsorted, window, 0, 0, outline)
	if err := shape.RectanglesChecked(x, shape.SoSet, shape.SkInput, xproto.ClipOrderingUnsorted, window, 0, 0, nil).Check(); err != nil {
		return fmt.Errorf("create the ring: %w", d.conn.explain(err))
	}
	d.ring = ring{window: window, gc: gc, face: face, under: under}
	return nil
}

// ShowRing puts the ring around a point.
func (d *Display) ShowRing(center image.Point) error {
	if d.ring.window == 0 {
		if err := d.createRing(); err != nil {
			return err
		}
	}
	x, r := d.conn.Conn, &d.ring
	corner := center.Sub(image.Pt(ringSize/2, ringSize/2))
	xproto.CopyArea(x, xproto.Drawable(d.root), xproto.Drawable(r.under), r.gc, int16(corner.X), int16(corner.Y), 0, 0, ringSize, ringSize)
	xproto.ChangeWindowAttributes(x, r.window, xproto.CwBackPixmap, []uint32{uint32(r.face)})
	xproto.ConfigureWindow(x, r.window, xproto.ConfigWindowX|xproto.ConfigWindowY|xproto.ConfigWindowStackMode,
		[]uint32{uint32(int32(corner.X)), uint32(int32(corner.Y)), xproto.StackModeAbove})
	r.shown, r.composited = true, d.compositor() != 0
	if err := xproto.MapWindowChecked(x, r.window).Check(); err != nil {
		return fmt.Errorf("show the ring: %w", d.conn.explain(err))
	}
	return nil
}

// RaiseRing puts the ring above a menu that has opened since.
func (d *Display) RaiseRing() error {
	xproto.ConfigureWindow(d.conn.Conn, d.ring.window, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	return d.conn.alive()
}

// HideRing paints the ring with what it covers before it unmaps it. Otherwise
// its pixels would stay until the application repaints, which a busy one does not.
// A compositor would fade an unmapped ring out, so there it is moved off the screen instead.
func (d *Display) HideRing() error {
	x, r := d.conn.Conn, &d.ring
	if !r.shown {
		return d.conn.alive()
	}
	r.shown = false
	if r.composited {
		xproto.ConfigureWindow(x, r.window, xproto.ConfigWindowX|xproto.ConfigWindowY, []uint32{offScreen, offScreen})
		return d.conn.alive()
	}
	xproto.ChangeWindowAttributes(x, r.window, xproto.CwBackPixmap, []uint32{uint32(r.under)})
	xproto.ClearArea(x, false, r.window, 0, 0, 0, 0)
	xproto.UnmapWindow(x, r.window)
	return d.conn.alive()
}

// compositor returns the window by which a compositor makes itself known, or 0 if none runs.
func (d *Display) compositor() xproto.Window {
	reply, err := xproto.GetSelectionOwner(d.conn.Conn, d.conn.Atom(fmt.Sprint("_NET_WM_CM_S", d.conn.DefaultScreen))).Reply()
	if err != nil {
		return 0
	}
	return reply.Owner
}
