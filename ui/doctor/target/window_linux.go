package target

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/jezek/xgb/xproto"

	"reins/store/config"
	"reins/tools/desktop/x11"
)

func (r *Record) save(path string) error {
	data, err := json.Marshal(r)
	return errors.Join(err, config.WriteFile(path, data))
}

// choose puts the square right of the middle, where a model that counts in another way misses it by far.
func choose(screen image.Point) Record {
	side := min(screen.X, screen.Y) / 10
	corner := image.Pt(screen.X*(60+rand.N(12))/100, screen.Y*(15+rand.N(50))/100)
	names := slices.Collect(maps.Keys(Colours))
	return Record{Screen: screen, Square: image.Rect(0, 0, side, side).Add(corner), Colour: names[rand.N(len(names))], FunctionKey: 2 + rand.N(8)}
}

// Show covers the screen with the window, and keeps its record at path until ctx or the desktop ends.
func Show(ctx context.Context, path string) error {
	events := make(chan []byte, 64)
	conn, err := x11.Dial(x11.AddressFromEnv(), func(event []byte) {
		select {
		case events <- slices.Clone(event):
		default: // far more than one tiny task sends
		}
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	record := choose(image.Pt(int(conn.Screen.WidthInPixels), int(conn.Screen.HeightInPixels)))
	if err := errors.Join(record.save(path), open(conn, record)); err != nil {
		return err
	}
	for {
		var event []byte
		select {
		case event = <-events:
		case <-ctx.Done():
			return nil
		}
		switch event[0] &^ 0x80 {
		case xproto.ClientMessage: // the window manager asks it to close
			return nil
		case xproto.ButtonPress:
			press := xproto.ButtonPressEventNew(event).(xproto.ButtonPressEvent)
			record.Clicks = append(record.Clicks, image.Pt(int(press.RootX), int(press.RootY)))
		case xproto.KeyPress:
			const keysymF1 = 0xffbe
			keys, err := xproto.GetKeyboardMapping(conn.Conn, xproto.KeyPressEventNew(event).(xproto.KeyPressEvent).Detail, 1).Reply()
			record.KeyPressed = record.KeyPressed || err == nil && int(keys.Keysyms[0]) == keysymF1+record.FunctionKey-1
		}
		if err := record.save(path); err != nil {
			return err
		}
	}
}

// open maps the window. The square is a window inside it, so that the server paints both.
func open(conn *x11.Conn, record Record) error {
	x := conn.Conn
	create := func(parent xproto.Window, area image.Rectangle, colour, events uint32) (xproto.Window, error) {
		window, err := xproto.NewWindowId(x)
		xproto.CreateWindow(x, 0, window, parent, int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), 0,
			xproto.WindowClassInputOutput, 0, xproto.CwBackPixel|xproto.CwEventMask, []uint32{colour, events})
		return window, err
	}
	window, err := create(conn.Screen.Root, image.Rectangle{Max: record.Screen}, 0xffffff, xproto.EventMaskButtonPress|xproto.EventMaskKeyPress)
	if err != nil {
		return err
	}
	square, err := create(window, record.Square, Colours[record.Colour], 0)
	if err != nil {
		return err
	}
	title := fmt.Sprint(TitlePrefix, record.FunctionKey)
	xproto.ChangeProperty(x, xproto.PropModeReplace, window, xproto.AtomWmName, xproto.AtomString, 8, uint32(len(title)), []byte(title))
	for property, value := range map[string]string{"_NET_WM_STATE": "_NET_WM_STATE_FULLSCREEN", "WM_PROTOCOLS": "WM_DELETE_WINDOW"} {
		xproto.ChangeProperty(x, xproto.PropModeReplace, window, conn.Atom(property), xproto.AtomAtom, 32, 1, binary.LittleEndian.AppendUint32(nil, uint32(conn.Atom(value))))
	}
	xproto.MapWindow(x, square)
	return xproto.MapWindowChecked(x, window).Check()
}
