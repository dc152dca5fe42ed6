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
	text atomic.Pointer[string]

	mu    sync.Mutex
	owner *selectionWindow // nil until the first write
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
func (d *Display) WriteClipboard(text string) (err error) {
	c := &d.clipboard
	c.mu.Lock()
	owner := c.owner
	c.mu.Unlock()
	if owner == nil {
		owner, err = d.openSelectionWindow()
		if err != nil {
			return err
		}
		c.mu.Lock()
		c.owner = owner
		c.mu.Unlock()
		go c.serve(owner)
	}
	c.text.Store(&text)
	return owner.explain(xproto.SetSelectionOwnerChecked(owner.Conn.Conn, owner.id, owner.Atom("CLIPBOARD"), xproto.TimeCurrentTime).Check())
}

func (c *clipboard) serve(owner *selectionWindow) {
	for {
		select {
		case event := <-owner.events:
			if event[0]&^sentByClient == xproto.SelectionRequest {
				owner.answer(xproto.SelectionRequestEventNew(event).(xproto.SelectionRequestEvent), *c.text.Load())
			}
		case <-owner.gone:
			return
		}
	}
}

func (w *selectionWindow) answer(request xproto.SelectionRequestEvent, text string) {
	x, formats := w.Conn.Conn, []xproto.Atom{w.Atom("TARGETS"), w.Atom("UTF8_STRING"), w.Atom("text/plain;charset=utf-8")}
	notice := xproto.SelectionNotifyEvent{Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target, Property: request.Property}
	switch slices.Index(formats, request.Target) {
	case -1:
		notice.Property = xproto.AtomNone
	case 0:
		var list []byte
		for _, format := range formats {
			list = le.AppendUint32(list, uint32(format))
		}
		xproto.ChangeProperty(x, xproto.PropModeReplace, request.Requestor, request.Property, xproto.AtomAtom, 32, uint32(len(formats)), list)
	default:
		xproto.ChangeProperty(x, xproto.PropModeReplace, request.Requestor, request.Property, request.Target, 8, 0, nil)
		for piece := range slices.Chunk([]byte(text), largestPiece) {
			xproto.ChangeProperty(x, xproto.PropModeAppend, request.Requestor, request.Property, request.Target, 8, uint32(len(piece)), piece)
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
	inbox := w.Atom("REINS_CLIPBOARD")
	xproto.ConvertSelection(w.Conn.Conn, w.id, w.Atom("CLIPBOARD"), w.Atom("UTF8_STRING"), inbox, xproto.TimeCurrentTime)
	piece, err := w.receive(inbox, func(event []byte) bool { return event[0]&^sentByClient == xproto.SelectionNotify })
	if err != nil {
		return "", err
	}
	text := piece.Value
	// A long text comes in pieces, each after the one before was taken. An empty one ends it.
	if piece.Type == w.Atom("INCR") {
		text = nil
		for len(text) <= desktop.LongestClipboard {
			piece, err = w.receive(inbox, func(event []byte) bool {
				return event[0] == xproto.PropertyNotify && event[16] == xproto.PropertyNewValue
			})
			if err != nil {
				return "", err
			}
			if len(piece.Value) == 0 {
				break
			}
			text = append(text, piece.Value...)
		}
	}
	if len(text) > desktop.LongestClipboard {
		return "", desktop.ErrClipboardTooLong
	}
	return strings.ToValidUTF8(string(text), "\uFFFD"), nil
}

// receive takes the inbox's content, once an event says that it has come.
func (w *selectionWindow) receive(inbox xproto.Atom, arrived func(event []byte) bool) (*xproto.GetPropertyReply, error) {
	for late := time.After(ownerWait); ; {
		select {
		case event := <-w.events:
			if arrived(event) {
				reply, err := xproto.GetProperty(w.Conn.Conn, true, w.id, inbox, xproto.GetPropertyTypeAny, 0, desktop.LongestClipboard/4+1).Reply()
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
