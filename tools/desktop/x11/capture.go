//go:build linux

package x11

import (
	"errors"
	"fmt"
	"image"
	"sync"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xinerama"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"reins/tools/desktop"
)

const allPlanes = ^uint32(0)

// capture is the memory that is shared with the server, kept from one capture
// to the next.
type capture struct {
	mu          sync.Mutex
	segment     shm.Seg
	memory      []byte // nil until the first capture
	release     func(memory []byte) error
	unavailable bool
}

// Capture reads an area of the screen.
func (d *Display) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	if err := d.checkFormat(); err != nil {
		return err
	}
	if area.Empty() || !area.In(d.Bounds()) {
		return fmt.Errorf("the area %v is not on the screen", area)
	}
	c := &d.capture
	c.mu.Lock()
	defer c.mu.Unlock()
	if whole := 4 * d.Bounds().Dx() * d.Bounds().Dy(); len(c.memory) < whole && !c.unavailable {
		c.unavailable = c.share(d.conn, whole, d.address.machine()) != nil
	}
	x, y, width, height := int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy())
	frame := desktop.Frame{Area: area}
	if c.unavailable {
		reply, err := xproto.GetImage(d.conn.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), x, y, width, height, allPlanes).Reply()
		if err != nil {
			return d.conn.explain(err)
		}
		frame.Pix = reply.Data
	} else {
		_, err := shm.GetImage(d.conn.Conn, xproto.Drawable(d.root), x, y, width, height, allPlanes, xproto.ImageFormatZPixmap, c.segment, 0).Reply()
		if err != nil {
			return d.conn.explain(err)
		}
		frame.Pix = c.memory[:4*area.Dx()*area.Dy()]
	}
	use(frame)
	return nil
}

func (d *Display) checkFormat() error {
	if depth := d.conn.Screen.RootDepth; depth != 24 && depth != 32 {
		return fmt.Errorf("the X server has %d bits of colour, and reins needs 24", depth)
	}
	return nil
}

// share replaces the segment with one of the given size.
func (c *capture) share(conn *Conn, size int, machine desktop.Machine) error {
	if !conn.local {
		return errors.New("the server is on another machine")
	}
	if err := conn.Use("MIT-SHM"); err != nil {
		return err
	}
	if c.memory != nil {
		shm.Detach(conn.Conn, c.segment)
		c.detach()
	}
	if machine != desktop.Local {
		return c.shareFile(conn, size)
	}
	c.release = unix.SysvShmDetach
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	// Marked for removal, the segment goes with its last user, also after a crash.
	defer func() { _, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) }()
	c.memory, err = unix.SysvShmAttach(id, 0, 0)
	if err != nil {
		return err
	}
	c.segment, err = shm.NewSegId(conn.Conn)
	if err != nil {
		return err
	}
	if err := shm.AttachChecked(conn.Conn, c.segment, uint32(id), false).Check(); err != nil {
		return err
	}
	// From inside a container, the same ID names some other segment.
	var status unix.SysvShmDesc
	if _, err := unix.SysvShmCtl(id, unix.IPC_STAT, &status); err != nil || status.Nattch < 2 {
		shm.Detach(conn.Conn, c.segment)
		return errors.New("the server sees other shared memory")
	}
	return nil
}

func (c *capture) detach() {
	if c.memory != nil {
		_ = c.release(c.memory) // fails only for memory that is not attached
		c.memory = nil
	}
}

func (c *capture) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.detach()
	c.unavailable = true
}

// Monitors returns each monitor's part of the screen.
func (d *Display) Monitors() (monitors []image.Rectangle, err error) {
	if d.conn.Use("XINERAMA") == nil {
		reply, err := xinerama.QueryScreens(d.conn.Conn).Reply()
		if err != nil {
			return nil, d.conn.explain(err)
		}
		for _, m := range reply.ScreenInfo {
			monitors = append(monitors, image.Rect(0, 0, int(m.Width), int(m.Height)).Add(image.Pt(int(m.XOrg), int(m.YOrg))))
		}
	}
	if len(monitors) == 0 {
		monitors = append(monitors, d.Bounds())
	}
	return monitors, d.conn.alive()
}
