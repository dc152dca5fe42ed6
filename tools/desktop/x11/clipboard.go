//go:build linux

package x11

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

const (
	// ownerWait is how long the clipboard's owner gets for each piece of its text.
	ownerWait = 2 * time.Second
	// largestPiece keeps a request under the core protocol's limit.
	largestPiece = 1 << 17
)

// clipboard is the CLIPBOARD selection. X keeps no copy: whoever has set it must hand it to each reader.
type clipboard struct {
	offer atomic.Pointer[offer]

	mu    sync.Mutex
	owner *selectionWindow // nil until the first write
}

// offer is what reins has put on the clipboard.
type offer struct {
	formats []format
	// loan is nil unless the offer is for one paste.
	loan *loan
}

// format is the clipboard's content in one form.
type format struct {
	target, kind xproto.Atom
	// unit is 8, 16 or 32 bits.
	unit byte
	data []byte
}

func (d *Display) textFormats(text string) (formats []format) {
	data := []byte(text)
	for _, name := range []string{"UTF8_STRING", "text/plain;charset=utf-8"} {
		formats = append(formats, format{target: d.conn.Atom(name), kind: d.conn.Atom(name), unit: 8, data: data})
	}
	return formats
}

// selectionWindow is an unseen window on a connection of its own, whose events may be answered.
type selectionWindow struct {
	*Conn
	id     xproto.Window
	events chan []byte
}

func (d *Display) openSelectionWindow() (w *selectionWindow, err error) {
	events := make(chan []byte, 256)
	conn, err := Dial(d.address, func(event []byte) {
		select {
		case events <- slices.Clone(event):
		default: // a flood of readers goes unanswered
		}
	})
	if err != nil {
		return nil, err
	}
	w = &selectionWindow{Conn: conn, events: events}
	w.id, err = xproto.NewWindowId(conn.Conn)
	if err != nil {
		conn.Close()
		return nil, conn.explain(err)
	}
	xproto.CreateWindow(conn.Conn, 0, w.id, d.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	return w, nil
}

// WriteClipboard makes reins the clipboard's owner, until another program copies something.
func (d *Display) WriteClipboard(text string) error {
	return d.putOnClipboard(&offer{formats: d.textFormats(text)})
}

func (d *Display) putOnClipboard(o *offer) error {
	owner, err := d.clipboardWindow()
	if err != nil {
		return err
	}
	d.clipboard.offer.Store(o)
	return owner.setOwner(owner.id)
}

// clipboardWindow returns the window through which reins owns the clipboard. Its callers come one at a time, through the gate.
func (d *Display) clipboardWindow() (owner *selectionWindow, err error) {
	c := &d.clipboard
	c.mu.Lock()
	owner = c.owner
	c.mu.Unlock()
	if owner != nil {
		return owner, nil
	}
	owner, err = d.openSelectionWindow()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.owner = owner
	c.mu.Unlock()
	go c.serve(owner)
	return owner, nil
}

func (w *selectionWindow) setOwner(owner xproto.Window) error {
	return w.explain(xproto.SetSelectionOwnerChecked(w.Conn.Conn, owner, w.Atom("CLIPBOARD"), xproto.TimeCurrentTime).Check())
}

func (c *clipboard) serve(owner *selectionWindow) {
	for {
		select {
		case event := <-owner.events:
			if event[0]&^sentByClient == xproto.SelectionRequest {
				owner.answer(xproto.SelectionRequestEventNew(event).(xproto.SelectionRequestEvent), c.offer.Load())
			}
		case <-owner.gone:
			return
		}
	}
}

func (w *selectionWindow) answer(request xproto.SelectionRequestEvent, o *offer) {
	targets := format{target: w.Atom("TARGETS"), kind: xproto.AtomAtom, unit: 32}
	formats := append([]format{targets}, o.formats...)
	for _, f := range formats {
		formats[0].data = le.AppendUint32(formats[0].data, uint32(f.target))
	}
	at := slices.IndexFunc(formats, func(f format) bool { return f.target == request.Target })
	x := w.Conn.Conn
	notice := xproto.SelectionNotifyEvent{Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target}
	if at == 0 || at > 0 && (o.loan == nil || o.loan.admits(request)) {
		f := formats[at]
		notice.Property = request.Property
		xproto.ChangeProperty(x, xproto.PropModeReplace, request.Requestor, request.Property, f.kind, f.unit, 0, nil)
		for piece := range slices.Chunk(f.data, largestPiece) {
			xproto.ChangeProperty(x, xproto.PropModeAppend, request.Requestor, request.Property, f.kind, f.unit, uint32(len(piece)*8/int(f.unit)), piece)
		}
	}
	xproto.SendEvent(x, false, request.Requestor, 0, string(notice.Bytes()))
}

// ReadClipboard asks the clipboard's owner for its text.
func (d *Display) ReadClipboard(ctx context.Context) (string, error) {
	w, err := d.openSelectionWindow()
	if err != nil {
		return "", err
	}
	defer w.Close()
	defer context.AfterFunc(ctx, w.Close)()
	text, err := w.fetch(w.Atom("UTF8_STRING"), desktop.LongestClipboard)
	return strings.ToValidUTF8(string(text.data), "\uFFFD"), err
}

// fetch asks the clipboard's owner for one format. Its unit is 0 if the owner does not have it.
func (w *selectionWindow) fetch(target xproto.Atom, limit int) (format, error) {
	inbox := w.Atom("REINS_CLIPBOARD")
	xproto.ConvertSelection(w.Conn.Conn, w.id, w.Atom("CLIPBOARD"), target, inbox, xproto.TimeCurrentTime)
	piece, err := w.receive(inbox, limit, func(event []byte) bool { return event[0]&^sentByClient == xproto.SelectionNotify })
	if err != nil {
		return format{}, err
	}
	f := format{target: target, kind: piece.Type, unit: piece.Format, data: piece.Value}
	// Long content comes in pieces, each after the one before was taken. An empty one ends it.
	if piece.Type == w.Atom("INCR") {
		f.data = nil
		for more := true; more && len(f.data) <= limit; more = len(piece.Value) > 0 {
			piece, err = w.receive(inbox, limit, func(event []byte) bool {
				return event[0] == xproto.PropertyNotify && event[16] == xproto.PropertyNewValue
			})
			if err != nil {
				return format{}, err
			}
			f.kind, f.unit, f.data = piece.Type, piece.Format, append(f.data, piece.Value...)
		}
	}
	if len(f.data) > limit {
		return format{}, desktop.ErrClipboardTooLong
	}
	return f, nil
}

// receive takes the inbox's content, once an event says that it has come.
func (w *selectionWindow) receive(inbox xproto.Atom, limit int, arrived func(event []byte) bool) (*xproto.GetPropertyReply, error) {
	for late := time.After(ownerWait); ; {
		select {
		case event := <-w.events:
			if arrived(event) {
				reply, err := xproto.GetProperty(w.Conn.Conn, true, w.id, inbox, xproto.GetPropertyTypeAny, 0, uint32(limit/4+1)).Reply()
				return reply, w.explain(err)
			}
		case <-late:
			return nil, errors.New("the application that holds the clipboard does not answer")
		case <-w.gone:
			return nil, errGone
		}
	}
}

func (c *clipboard) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owner != nil {
		c.owner.Close()
	}
}
