//go:build linux

package x11

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/jezek/xgb/record"
	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// watcher turns the server's reports into desktop.Activity. Key grabs would
// miss a chord while a menu is open or reins holds Shift; raw events do not.
type watcher struct {
	display    *Display
	seen       func(desktop.Activity)
	activeAtom xproto.Atom
	active     desktop.WindowID // touched by the raw connection's reader only
	locker     xproto.Window    // likewise; 0 unless a locker covers the screen
	saverEvent atomic.Uint32
	baseKeys   atomic.Pointer[baseKeys]
	stale      atomic.Bool
}

// baseKeys says what each key code gives with no modifier.
type baseKeys [256]desktop.Key

var rawKinds = map[uint16]desktop.ActivityKind{
	xiRawKeyPress: desktop.KeyDown, xiRawKeyRelease: desktop.KeyUp,
	xiRawButtonPress: desktop.ButtonDown, xiRawButtonRelease: desktop.ButtonUp, xiRawMotion: desktop.Motion,
	xiRawTouchBegin: desktop.ButtonDown, xiRawTouchEnd: desktop.ButtonUp, xiRawTouchUpdate: desktop.Motion,
}

// Watch reports all activity, on connections of its own.
func (d *Display) Watch(seen func(desktop.Activity)) error {
	w := &watcher{display: d, seen: seen, activeAtom: d.conn.Atom("_NET_ACTIVE_WINDOW")}
	known, err := d.readBaseKeys()
	if err != nil {
		return err
	}
	w.baseKeys.Store(known)
	w.readActive()
	raw, err := d.dialWatcher(w.handleRaw)
	if err != nil {
		return err
	}
	err = raw.Use(xinputName)
	if err == nil {
		err = useXInput(raw)
	}
	if err != nil {
		return err
	}
	d.sent.start()
	xproto.ChangeWindowAttributes(raw.Conn, d.root, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange | xproto.EventMaskSubstructureNotify})
	w.watchSaver(raw)
	if err := selectRawEvents(raw, d.root); err != nil {
		return err
	}
	// RECORD only adds the case of a frozen keyboard, and some servers leave it out.
	if d.conn.Use("RECORD") == nil {
		return w.record()
	}
	return nil
}

// dialWatcher ties a connection to the display's life: a display that is no
// longer watched must not be driven either.
func (d *Display) dialWatcher(handle func([]byte)) (*Conn, error) {
	conn, err := Dial(d.address, handle)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.watchers = append(d.watchers, conn)
	go func() {
		<-conn.gone
		d.conn.Close()
	}()
	return conn, nil
}

func (w *watcher) handleRaw(event []byte) {
	switch event[0] {
	case xproto.MappingNotify:
		w.stale.Store(true)
	case xproto.PropertyNotify:
		if xproto.Atom(le.Uint32(event[8:])) == w.activeAtom {
			w.readActive()
		}
	case packetGeneric:
		kind, known := rawKinds[le.Uint16(event[8:])]
		if !known {
			return
		}
		d, source := w.display, le.Uint16(event[20:])
		activity := desktop.Activity{Kind: kind, Device: int(source), Time: le.Uint32(event[12:]), Code: le.Uint32(event[16:]), Focus: w.active}
		if le.Uint16(event[8:]) >= xiRawTouchBegin {
			activity.Code = uint32(desktop.Left) // in place of the touch's serial number
		}
		if source == d.devices.keyboard || source == d.devices.pointer {
			activity.Own = d.sent.claim(kind, activity.Code)
		}
		if kind == desktop.KeyDown || kind == desktop.KeyUp {
			activity.Key = w.baseKey(byte(activity.Code))
		}
		w.seen(activity)
	default:
		w.handleLock(event)
	}
}

func (w *watcher) readActive() {
	if active, _ := w.display.conn.uint32s(w.display.root, "_NET_ACTIVE_WINDOW"); len(active) > 0 {
		w.active = desktop.WindowID(active[0])
	}
}

func (w *watcher) baseKey(code byte) desktop.Key {
	if w.stale.Swap(false) {
		if fresh, err := w.display.readBaseKeys(); err == nil {
			w.baseKeys.Store(fresh)
		}
	}
	return w.baseKeys.Load()[code]
}

func (w *watcher) record() error {
	started := make(chan struct{})
	conn, err := w.display.dialWatcher(func(packet []byte) {
		switch {
		case packet[0] != packetReply:
		case packet[1] == recordStart:
			close(started)
		case packet[1] == recordFromServer:
			for event := range slices.Chunk(packet[packetSize:], packetSize) {
				w.echo(event)
			}
		}
	})
	if err != nil {
		return err
	}
	return conn.startRecord([]record.Range{{DeviceEvents: record.Range8{First: xproto.KeyPress, Last: xproto.KeyRelease}}}, started)
}

func (w *watcher) echo(event []byte) {
	kind := desktop.KeyDown
	if event[0] == xproto.KeyRelease {
		kind = desktop.KeyUp
	}
	w.seen(desktop.Activity{Kind: kind, Code: uint32(event[1]), Key: w.baseKey(event[1]), Time: le.Uint32(event[4:]), Echo: true})
}

func (d *Display) readBaseKeys() (*baseKeys, error) {
	setup := xproto.Setup(d.conn.Conn)
	reply, err := xproto.GetKeyboardMapping(d.conn.Conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return nil, d.conn.explain(err)
	}
	var known baseKeys
	code := int(setup.MinKeycode)
	for symbols := range slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)) {
		known[code] = desktop.Key(symbols[0])
		// With Russian first and English second, a chord's letter is in the second group.
		if len(symbols) > 2 && symbols[0] > 0xff && symbols[2] >= 'a' && symbols[2] <= 'z' {
			known[code] = desktop.Key(symbols[2])
		}
		code++
	}
	return &known, nil
}

var modifierMasks = map[desktop.Key]uint16{
	desktop.Shift: xproto.ModMaskShift, desktop.Ctrl: xproto.ModMaskControl, desktop.Alt: xproto.ModMask1, desktop.Super: xproto.ModMask4,
}

// lockMasks are the states of CapsLock and NumLock; a grab must name each.
var lockMasks = []uint16{0, xproto.ModMaskLock, xproto.ModMask2, xproto.ModMaskLock | xproto.ModMask2}

// Reserve grabs the chord, whose last key is the one that is no modifier.
func (d *Display) Reserve(chord []desktop.Key) (owned bool, err error) {
	known, err := d.readBaseKeys()
	if err != nil {
		return false, err
	}
	var mask uint16
	for _, modifier := range chord[:len(chord)-1] {
		if !slices.ContainsFunc(known[:], func(key desktop.Key) bool { return key.Modifier() == modifier.Modifier() }) {
			return false, errors.New("the keyboard layout lacks one of its modifiers")
		}
		mask |= modifierMasks[modifier.Modifier()]
	}
	code := slices.Index(known[:], chord[len(chord)-1])
	if code < 0 {
		return false, errors.New("the keyboard layout lacks its last key")
	}
	d.reserved.Store(true)
	for _, locks := range lockMasks {
		err := xproto.GrabKeyChecked(d.conn.Conn, false, d.root, mask|locks, xproto.Keycode(code), xproto.GrabModeAsync, xproto.GrabModeAsync).Check()
		owned = owned || errors.As(err, new(xproto.AccessError))
	}
	return owned, d.conn.alive()
}
