//go:build linux

package wayland

import (
	"errors"
	"image"
	"os"
	"slices"

	"reins/tools/desktop"
)

// Ring is a desktop.Overlay: a surface on the topmost layer, with an empty input region.
type Ring struct {
	conn               *Conn
	compositor, shell  object
	buffer             object
	kind               string
	surface, placement object // 0 while it is hidden
}

// NewRing fails on a compositor that has no layer shell. kind is what its surface says that it is.
func (c *Conn) NewRing(kind string) (*Ring, error) {
	ids, err := c.bind("wl_compositor", "zwlr_layer_shell_v1", "wl_shm")
	if err != nil {
		return nil, err
	}
	pixels, err := memoryFile(desktop.RingFrame().Pix)
	if err != nil {
		return nil, err
	}
	defer pixels.Close()
	const withAlpha = 0
	size := image.Pt(desktop.RingSize, desktop.RingSize)
	return &Ring{conn: c, kind: kind, compositor: ids[0], shell: ids[1], buffer: c.share(ids[2], pixels, bufferShape{withAlpha, size, 4 * size.X})}, nil
}

type bufferShape struct {
	format uint32
	size   image.Point
	stride int
}

// share makes a buffer of a file's memory.
func (c *Conn) share(shm object, memory *os.File, shape bufferShape) object {
	const destroyPool = 1
	pool := c.create(shm, 0, nil, newID, argument{file: memory}, number(shape.stride*shape.size.Y))
	defer c.send(pool, destroyPool)
	return c.create(pool, 0, nil, newID, number(0), number(shape.size.X), number(shape.size.Y), number(shape.stride), number(shape.format))
}

// ShowRing returns once the compositor has drawn the ring.
func (r *Ring) ShowRing(center image.Point) error {
	const (
		createRegion, attach, damage, frame, setInputRegion, commit = 1, 1, 2, 3, 5, 6
		setSize, setAnchor, setZone, setMargin, acknowledge         = 0, 1, 2, 3, 6
		overlay, topLeft, overPanels                                = 3, 1 | 4, -1
	)
	c, size := r.conn, number(desktop.RingSize)
	monitors, _ := c.outputs.snapshot()
	on := slices.IndexFunc(monitors, func(o output) bool { return center.In(o.area) })
	if on < 0 {
		return errors.New("no monitor shows that point")
	}
	corner := center.Sub(monitors[on].area.Min).Sub(image.Pt(desktop.RingSize/2, desktop.RingSize/2))
	r.destroy()
	r.surface = c.create(r.compositor, 0, nil, newID)
	nowhere := c.create(r.compositor, createRegion, nil, newID)
	c.send(r.surface, setInputRegion, number(nowhere))
	c.send(nowhere, 0)
	configured := make(chan uint32, 1)
	r.placement = c.create(r.shell, 0, func(opcode uint16, event *message) {
		if opcode == 0 && len(configured) == 0 {
			configured <- event.number()
		}
	}, newID, number(r.surface), number(monitors[on].id), number(overlay), text(r.kind))
	c.send(r.placement, setSize, size, size)
	c.send(r.placement, setAnchor, number(topLeft))
	c.send(r.placement, setZone, number(overPanels))
	c.send(r.placement, setMargin, number(corner.Y), number(0), number(0), number(corner.X))
	c.send(r.surface, commit)
	serial, err := await(c, configured, "place the ring")
	if err != nil {
		return err
	}
	handle, drawn := signal()
	c.send(r.placement, acknowledge, number(serial))
	c.send(r.surface, attach, number(r.buffer), number(0), number(0))
	c.send(r.surface, damage, number(0), number(0), size, size)
	c.create(r.surface, frame, handle, newID)
	c.send(r.surface, commit)
	_, err = await(c, drawn, "draw the ring")
	return err
}

// RaiseRing has nothing to do: menus lie below the ring's layer.
func (r *Ring) RaiseRing() error { return r.conn.alive() }

// HideRing takes the ring away.
func (r *Ring) HideRing() error {
	r.destroy()
	return r.conn.alive()
}

func (r *Ring) destroy() {
	const destroyPlacement = 7
	if r.surface != 0 {
		r.conn.send(r.placement, destroyPlacement)
		r.conn.send(r.surface, 0)
		r.surface = 0
	}
}
