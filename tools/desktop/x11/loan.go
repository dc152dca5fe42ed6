//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

const (
	// largestKept bounds the copy of the person's clipboard, in all its formats.
	largestKept = 64 << 20
	// secretHint is the format by which clipboard managers know to leave an offer alone.
	secretHint = "x-kde-passwordManagerHint"
)

// commandTargets ask the clipboard's owner to do something, and are no form of its content.
var commandTargets = []string{"TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_PROPERTY", "INSERT_SELECTION"}

// loan is a desktop.Loan. The clipboard's former owner drops its content, so reins serves a copy of that afterwards.
type loan struct {
	display *Display
	window  *selectionWindow
	pid     int
	kept    []format
	taken   chan struct{}
	take    func()
}

// LendClipboard implements desktop.Lender.
func (d *Display) LendClipboard(ctx context.Context, text string, pid int) (desktop.Loan, error) {
	window, err := d.clipboardWindow()
	if err != nil {
		return nil, err
	}
	l := &loan{display: d, window: window, pid: pid, taken: make(chan struct{})}
	l.take = sync.OnceFunc(func() { close(l.taken) })
	switch current := d.clipboard.offer.Load(); {
	case !window.ownsClipboard():
		l.kept, err = d.copyClipboard(ctx)
	case current.loan != nil:
		l.kept = current.loan.kept
	default:
		l.kept = current.formats
	}
	if err != nil {
		return nil, fmt.Errorf("the clipboard's content could not be put aside: %w", err)
	}
	hint := format{target: d.conn.Atom(secretHint), kind: d.conn.Atom(secretHint), unit: 8, data: []byte("secret")}
	return l, d.putOnClipboard(&offer{formats: append(d.textFormats(text), hint), loan: l})
}

func (w *selectionWindow) ownsClipboard() bool {
	reply, err := xproto.GetSelectionOwner(w.Conn.Conn, w.Atom("CLIPBOARD")).Reply()
	return err == nil && reply.Owner == w.id
}

// copyClipboard fetches every format that the clipboard's owner offers.
func (d *Display) copyClipboard(ctx context.Context) (formats []format, err error) {
	w, err := d.openSelectionWindow()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	defer context.AfterFunc(ctx, w.Close)()
	targets, err := w.fetch(w.Atom("TARGETS"), largestKept)
	if err != nil || targets.unit != 32 {
		return nil, err
	}
	room := largestKept
	for word := range slices.Chunk(targets.data, 4) {
		target := xproto.Atom(le.Uint32(word))
		if slices.ContainsFunc(commandTargets, func(name string) bool { return w.Atom(name) == target }) {
			continue
		}
		f, err := w.fetch(target, room)
		switch {
		case errors.Is(err, desktop.ErrClipboardTooLong):
			return nil, fmt.Errorf("it is larger than %d MiB", largestKept>>20)
		case err != nil:
			return nil, err
		case f.unit != 0:
			formats, room = append(formats, f), room-len(f.data)
		}
	}
	return formats, nil
}

// admits reports whether a request may be answered, and notes if it takes the text.
func (l *loan) admits(request xproto.SelectionRequestEvent) bool {
	if request.Target == l.window.Atom(secretHint) {
		return true
	}
	if l.display.ProcessOf(desktop.WindowID(request.Requestor)) != l.pid {
		return false
	}
	l.take()
	return true
}

func (l *loan) Taken() <-chan struct{} { return l.taken }

func (l *loan) End() {
	offers := &l.display.clipboard.offer
	current := offers.Load()
	if current.loan != l || !offers.CompareAndSwap(current, &offer{formats: l.kept}) || !l.window.ownsClipboard() {
		return
	}
	// The owner is set anew, as applications remember an owner's formats until then.
	owner := l.window.id
	if len(l.kept) == 0 {
		owner = xproto.WindowNone
	}
	_ = l.window.setOwner(owner) // it fails only once the desktop has gone
}
