//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"

	"github.com/jezek/xgb/record"
	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// The requests that the tap listens to, by their opcodes.
const (
	requestDestroyWindow         = 4
	requestMapWindow             = 8
	requestUnmapWindow           = 10
	requestSetSelectionOwner     = 22
	requestSetInputFocus         = 42
	requestChangeKeyboardMapping = 100
	requestNoOperation           = 127
	xtestFakeInput               = 2
)

// The kinds of reply that a RECORD context streams.
const (
	recordFromServer = 0
	recordFromClient = 1
	recordStart      = 4
)

// tap follows the input through the RECORD extension, which hands it copies and never makes the server wait. RECORD also
// gives the requests that change what input means, such as a key's new symbol or a change of focus, in order with that input.
type tap struct {
	display *Display
	stream  *Conn
	mark    *mark
	seen    func(desktop.Tapped)
	started chan struct{}

	xtest, xkb byte // the extensions' opcodes

	flushing sync.Mutex
	flushed  chan struct{}

	// The rest is touched by the stream's reader only.
	keyboard tapKeyboard
	buttons  map[desktop.Button]bool
	// opened has the windows that were mapped before the event at hand.
	opened map[desktop.WindowID]bool
	// faked is the type and the detail of the event that reins has just asked for.
	faked [2]byte
}

var _ desktop.Tappable = (*Display)(nil)

// Tap implements desktop.Tappable. The mark is up before the first event is heard.
func (d *Display) Tap(label string, seen func(desktop.Tapped)) (desktop.Tap, error) {
	mark, err := d.showMark(label)
	if err != nil {
		return nil, err
	}
	t := &tap{
		display: d, mark: mark, seen: seen, started: make(chan struct{}), flushed: make(chan struct{}, 1),
		xtest: d.conn.opcode("XTEST"), xkb: d.conn.opcode(xkbName), keyboard: newTapKeyboard(), buttons: map[desktop.Button]bool{}, opened: map[desktop.WindowID]bool{},
	}
	t.stream, err = Dial(d.address, t.handle)
	if err != nil {
		mark.close()
		return nil, err
	}
	if err := t.listen(); err != nil {
		t.Close()
		return nil, err
	}
	// Nothing may be heard once the mark has gone.
	go func() {
		<-mark.conn.gone
		t.stream.Close()
	}()
	return t, nil
}

func (c *Conn) opcode(extension string) byte {
	c.ExtLock.RLock()
	defer c.ExtLock.RUnlock()
	return c.Extensions[extension]
}

func (t *tap) listen() error {
	ranges := []record.Range{{DeviceEvents: record.Range8{First: xproto.KeyPress, Last: xproto.MotionNotify}}}
	for _, opcode := range []byte{requestDestroyWindow, requestMapWindow, requestUnmapWindow, requestSetSelectionOwner, requestSetInputFocus, requestChangeKeyboardMapping, requestNoOperation} {
		ranges = append(ranges, record.Range{CoreRequests: record.Range8{First: opcode, Last: opcode}})
	}
	for _, request := range [][2]byte{{t.xtest, xtestFakeInput}, {t.xkb, xkbSetMap}, {t.xkb, xkbGetKbdByName}} {
		major, minor := request[0], uint16(request[1])
		ranges = append(ranges, record.Range{ExtRequests: record.ExtRange{Major: record.Range8{First: major, Last: major}, Minor: record.Range16{First: minor, Last: minor}}})
	}
	return t.stream.startRecord(ranges, t.started)
}

// startRecord turns the connection into a stream of what all clients and devices do within the ranges.
// The connection's handler must close started when it gets the stream's start.
func (c *Conn) startRecord(ranges []record.Range, started <-chan struct{}) error {
	if err := c.Use("RECORD"); err != nil {
		return err
	}
	id, err := record.NewContextId(c.Conn)
	if err != nil {
		return err
	}
	if err := record.CreateContextChecked(c.Conn, id, 0, 1, uint32(len(ranges)), []record.ClientSpec{record.CsAllClients}, ranges).Check(); err != nil {
		return fmt.Errorf("RECORD: %w", err)
	}
	c.wire.streaming.Store(true)
	record.EnableContext(c.Conn, id)
	select {
	case <-started:
		return nil
	case <-c.gone:
		return errGone
	}
}

func (t *tap) handle(packet []byte) {
	if packet[0] != packetReply {
		return
	}
	data, client, swapped := packet[packetSize:], le.Uint32(packet[12:]), packet[9] != 0
	switch packet[1] {
	case recordStart:
		close(t.started)
	case recordFromServer:
		t.keyboard.layout = nil
		for ; len(data) >= packetSize; data = data[packetSize:] {
			t.event(data)
		}
	case recordFromClient:
		for !swapped && len(data) >= 4 {
			size := 4 * int(le.Uint16(data[2:]))
			if size == 0 || size > len(data) {
				return // none of the requests that matter is in the long form
			}
			t.request(client, data[:size])
			data = data[size:]
		}
	}
}

func (t *tap) request(client uint32, request []byte) {
	d := t.display
	switch major, minor := request[0], request[1]; {
	case major == requestNoOperation && client == t.mark.conn.client():
		select {
		case t.flushed <- struct{}{}:
		default:
		}
	case major == requestMapWindow && len(request) == 8:
		t.opened[desktop.WindowID(le.Uint32(request[4:]))] = true
	case (major == requestUnmapWindow || major == requestDestroyWindow) && len(request) == 8:
		delete(t.opened, desktop.WindowID(le.Uint32(request[4:])))
	case len(request) < 12: // a faulty request is recorded too
	case major == t.xtest && client == d.conn.client():
		t.faked = [2]byte(request[4:])
	case major == requestSetInputFocus:
		t.seen(desktop.Tapped{Kind: desktop.FocusGiven, Window: d.clientAround(xproto.Window(le.Uint32(request[4:])))})
	case major == requestSetSelectionOwner && le.Uint32(request[4:]) != 0 && xproto.Atom(le.Uint32(request[8:])) == d.conn.Atom("CLIPBOARD"):
		t.seen(desktop.Tapped{Kind: desktop.Copied, PID: d.ProcessOf(desktop.WindowID(client))})
	case major == requestChangeKeyboardMapping:
		t.keyboard.changedByCore(request)
	case major == t.xkb && minor == xkbSetMap && client == d.conn.client():
		t.keyboard.changedByXKB(request)
	case major == t.xkb:
		clear(t.keyboard.remapped) // a new layout was loaded
	}
}

// client returns the number by which the server knows the connection.
func (c *Conn) client() uint32 { return xproto.Setup(c.Conn).ResourceIdBase }

// clientAround returns the application's window that a window is part of, or NoWindow.
func (d *Display) clientAround(window xproto.Window) desktop.WindowID {
	for window != 0 && !d.isClient(window) {
		tree, err := xproto.QueryTree(d.conn.Conn, window).Reply()
		if err != nil {
			return desktop.NoWindow
		}
		window = tree.Parent
	}
	return desktop.WindowID(window)
}

func (t *tap) event(event []byte) {
	kind, detail, state := event[0], event[1], le.Uint16(event[28:])
	tapped := desktop.Tapped{
		Time: le.Uint32(event[4:]), At: image.Pt(int(int16(le.Uint16(event[20:]))), int(int16(le.Uint16(event[22:])))),
		Held: t.keyboard.held(state), Own: t.faked == [2]byte{kind, detail},
	}
	t.faked = [2]byte{}
	switch kind {
	case xproto.KeyPress:
		if t.keyboard.layout == nil {
			t.keyboard.layout, _ = t.display.readMapOf(xkbCoreKeyboard) // it fails only once the display has gone
		}
		tapped.Key, tapped.Base = t.keyboard.press(detail, state, tapped.Own)
		if tapped.Key == 0 {
			return
		}
	case xproto.KeyRelease:
		alone := t.keyboard.release(detail)
		if alone == 0 {
			return
		}
		tapped.Key, tapped.Base, tapped.Held = alone, alone, desktop.Held{}
	case xproto.ButtonPress:
		tapped.Kind, tapped.Button, t.buttons[detail], t.keyboard.alone = desktop.ButtonPressed, detail, true, 0
		// What is there now may be the click's own effect, unless it was mapped before.
		if window, _ := t.display.At(tapped.At); t.opened[window] && !t.display.isFrame(window) {
			tapped.Window = window
		}
	case xproto.ButtonRelease:
		tapped.Kind, tapped.Button = desktop.ButtonReleased, detail
		delete(t.buttons, detail)
	default:
		if len(t.buttons) == 0 {
			return
		}
		tapped.Kind = desktop.Dragged
	}
	t.seen(tapped)
}

// Flush sends a request that does nothing, and waits until that comes out of the stream.
func (t *tap) Flush(ctx context.Context) error {
	t.flushing.Lock()
	defer t.flushing.Unlock()
	// The server sends the stream on only when it answers somebody, so the request is a checked one.
	if err := xproto.NoOperationChecked(t.mark.conn.Conn).Check(); err != nil {
		return fmt.Errorf("the recording's mark: %w", t.mark.conn.explain(err))
	}
	select {
	case <-t.flushed:
		return nil
	case <-t.stream.gone:
		return errGone
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *tap) Layers(windows []desktop.Window) (desktop.Layers, error) {
	popups, err := t.display.popups()
	layers := desktop.Layers{Popups: popups, Frames: map[desktop.WindowID]image.Rectangle{}, Panels: map[desktop.WindowID]bool{}}
	for _, window := range windows {
		layers.Frames[window.ID], layers.Panels[window.ID] = t.display.frameOf(window)
	}
	return layers, errors.Join(err, t.mark.raise())
}

func (t *tap) Mark() desktop.Mark { return t.mark.place }

func (t *tap) Gone() <-chan struct{} { return t.stream.gone }

// Close stops listening before it takes the mark away.
func (t *tap) Close() {
	t.stream.Close()
	t.mark.close()
}
