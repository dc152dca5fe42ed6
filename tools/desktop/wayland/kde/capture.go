//go:build linux

package kde

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"reins/tools/desktop"
)

const (
	captureName = "org.kde.KWin.ScreenShot2"
	// captureWait is for a monitor that is off, on which KWin never paints.
	captureWait = 10 * time.Second
)

type capturer struct {
	mu     sync.Mutex
	pixels []byte
}

// Capture asks KWin. The Screenshot portal would write each picture into the person's folder.
func (d *Display) Capture(area image.Rectangle, use func(desktop.Frame)) error {
	if area.Empty() || !area.In(d.Bounds()) {
		return fmt.Errorf("the area %v is not on the screen", area)
	}
	c := &d.capturer
	c.mu.Lock()
	defer c.mu.Unlock()
	in, out, err := os.Pipe()
	if err != nil {
		return err
	}
	defer in.Close()
	_, _ = unix.FcntlInt(out.Fd(), unix.F_SETPIPE_SZ, 1<<20) // a small one is only slower
	redFirst, err := d.requestPicture(area, out)
	err = errors.Join(err, out.Close(), in.SetReadDeadline(time.Now().Add(captureWait)))
	if err != nil {
		return err
	}
	size := 4 * area.Dx() * area.Dy()
	c.pixels = slices.Grow(c.pixels[:0], size)[:size]
	if _, err := io.ReadFull(in, c.pixels); err != nil {
		return fmt.Errorf("KWin's picture broke off: %w", err)
	}
	if redFirst {
		desktop.FrameOf(&image.RGBA{Pix: c.pixels})
	}
	use(desktop.Frame{Area: area, Pix: c.pixels})
	return nil
}

// checkEntry asks for an empty picture. KWin looks for the desktop entry before it looks at the area.
func (d *Display) checkEntry() error {
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer nowhere.Close()
	if _, err := d.requestPicture(image.Rectangle{}, nowhere); errors.Is(err, ErrNoEntry) {
		return err
	}
	return nil
}

// requestPicture has KWin write an area's logical pixels into a pipe.
func (d *Display) requestPicture(area image.Rectangle, pipe *os.File) (redFirst bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), captureWait)
	defer cancel()
	var told map[string]dbus.Variant
	corner := area.Min.Add(d.Origin())
	err = d.bus.Object(kwinName, "/org/kde/KWin/ScreenShot2").CallWithContext(ctx, captureName+".CaptureArea", dbus.FlagNoAutoStart,
		int32(corner.X), int32(corner.Y), uint32(area.Dx()), uint32(area.Dy()), map[string]dbus.Variant{}, dbus.UnixFD(pipe.Fd())).Store(&told)
	switch refusal, _ := errors.AsType[dbus.Error](err); {
	case refusal.Name == captureName+".Error.NoAuthorized":
		return false, fmt.Errorf("%w, after `reins quit` if reins has been upgraded", ErrNoEntry)
	case refusal.Name == "org.freedesktop.DBus.Error.UnknownObject", refusal.Name == captureName+".Error.Cancelled":
		return false, errors.New("KWin takes no pictures, as it draws without OpenGL or its screenshot plugin is off: " +
			"install a graphics driver (in a virtual machine, turn on 3D acceleration), or use `--desktop private`")
	case ctx.Err() != nil:
		return false, errors.New("KWin took no picture: is the monitor off?")
	case err != nil:
		return false, kwinError(err)
	}
	number := func(name string) int { value, _ := told[name].Value().(uint32); return int(value) }
	// These are QImage's numbers for its three formats of each byte order.
	format := number("format")
	blueFirst, redFirst := format >= 4 && format <= 6, format >= 16 && format <= 18
	if !blueFirst && !redFirst || number("stride") != 4*area.Dx() || number("height") != area.Dy() {
		return false, fmt.Errorf("KWin gave a picture of %dx%d in format %d for an area of %dx%d", number("width"), number("height"), format, area.Dx(), area.Dy())
	}
	return redFirst, nil
}
