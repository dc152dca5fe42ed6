//go:build linux

package wayland

import (
	"errors"
	"fmt"
	"image"
	"sync"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/sys/unix"

	"reins/tools/desktop"
)

// Capturer reads the screen by wlroots's screencopy.
type Capturer struct {
	conn         *Conn
	manager, shm object

	mu      sync.Mutex
	buffers map[uint32]*copyBuffer // by the monitor's name
	pixels  []byte
}

type copyBuffer struct {
	bufferShape
	id     object
	memory []byte
}

// NewCapturer fails on a compositor that has no screencopy.
func (c *Conn) NewCapturer() (*Capturer, error) {
	ids, err := c.bind("zwlr_screencopy_manager_v1", "wl_shm")
	if err != nil {
		return nil, err
	}
	return &Capturer{conn: c, manager: ids[0], shm: ids[1], buffers: map[uint32]*copyBuffer{}}, nil
}

// Capture reads an area in logical pixels, whatever each monitor's scale and rotation.
func (p *Capturer) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if area.Empty() || !area.In(p.conn.Bounds()) {
		return fmt.Errorf("the area %v is not on the screen", area)
	}
	p.pixels = append(p.pixels[:0], make([]byte, 4*area.Dx()*area.Dy())...)
	// The standard library's drawing does not mind which byte is red.
	canvas := &image.RGBA{Pix: p.pixels, Stride: 4 * area.Dx(), Rect: area}
	monitors, _ := p.conn.outputs.snapshot()
	for _, monitor := range monitors {
		if monitor.area.Overlaps(area) {
			if err := p.copy(monitor, canvas.SubImage(monitor.area).(*image.RGBA)); err != nil {
				return err
			}
		}
	}
	use(desktop.Frame{Area: area, Pix: p.pixels})
	return nil
}

func (p *Capturer) copy(monitor output, into *image.RGBA) error {
	const describe, flags, ready, failed, destroy = 0, 1, 2, 3, 1
	c, shapes, outcome := p.conn, make(chan bufferShape, 1), make(chan bool, 1)
	upsideDown := false
	frame := c.create(p.manager, 0, func(opcode uint16, event *message) {
		switch opcode {
		case describe:
			shapes <- bufferShape{event.number(), image.Pt(int(event.number()), int(event.number())), int(event.number())}
		case flags:
			upsideDown = event.number()&1 != 0
		case ready, failed:
			outcome <- opcode == ready
		}
	}, newID, number(0), number(monitor.id))
	defer c.send(frame, destroy)
	shape, err := await(c, shapes, "offer a picture")
	if err != nil {
		return err
	}
	buffer, err := p.bufferFor(monitor.name, shape)
	if err != nil {
		return err
	}
	c.send(frame, 0, number(buffer.id))
	if copied, err := await(c, outcome, "take a picture"); err != nil || !copied {
		return errors.Join(errors.New("the compositor gave no picture of a monitor"), err)
	}
	return buffer.drawOn(into, monitor, upsideDown)
}

func (p *Capturer) bufferFor(monitor uint32, shape bufferShape) (*copyBuffer, error) {
	if old := p.buffers[monitor]; old != nil && old.bufferShape == shape {
		return old, nil
	} else if old != nil {
		p.conn.send(old.id, 0)
		_ = unix.Munmap(old.memory) // it was mapped here
		delete(p.buffers, monitor)
	}
	file, err := memoryFile(nil)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b := &copyBuffer{bufferShape: shape}
	err = file.Truncate(int64(shape.stride * shape.size.Y))
	if err == nil {
		b.memory, err = unix.Mmap(int(file.Fd()), 0, shape.stride*shape.size.Y, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		return nil, err
	}
	b.id, p.buffers[monitor] = p.conn.share(p.shm, file, shape), b
	return b, nil
}

// rotations take a point of a monitor's own memory, counted from its middle, to where it shows. There is one for each quarter turn.
var rotations = [4][4]float64{{1, 0, 0, 1}, {0, -1, 1, 0}, {-1, 0, 0, -1}, {0, 1, -1, 0}}

func (b *copyBuffer) drawOn(into *image.RGBA, monitor output, upsideDown bool) error {
	const alphaBlueFirst, blueFirst, alphaRedFirst, redFirst = 0, 1, 0x34324241, 0x34324258
	source := &image.RGBA{Pix: b.memory, Stride: b.stride, Rect: image.Rectangle{Max: b.size}}
	switch b.format {
	case alphaBlueFirst, blueFirst:
	case alphaRedFirst, redFirst:
		desktop.FrameOf(source)
	default:
		return fmt.Errorf("a monitor has the pixel format %#x, and reins needs 8 bits a colour", b.format)
	}
	if monitor.transform == 0 && !upsideDown && b.size == monitor.area.Size() {
		draw.Draw(into, monitor.area, source, image.Point{}, draw.Src)
		return nil
	}
	m, shown := rotations[monitor.transform%4], monitor.area.Size()
	if mirrored := monitor.transform >= 4; mirrored {
		m[0], m[1] = -m[0], -m[1]
	}
	if upsideDown {
		m[1], m[3] = -m[1], -m[3]
	}
	scale := float64(max(shown.X, shown.Y)) / float64(max(b.size.X, b.size.Y))
	place := f64.Aff3{scale * m[0], scale * m[1], 0, scale * m[2], scale * m[3], 0}
	for row, middle := range []int{monitor.area.Min.X + monitor.area.Max.X, monitor.area.Min.Y + monitor.area.Max.Y} {
		place[3*row+2] = (float64(middle) - place[3*row]*float64(b.size.X) - place[3*row+1]*float64(b.size.Y)) / 2
	}
	draw.ApproxBiLinear.Transform(into, place, source, source.Rect, draw.Src, nil)
	return nil
}
