//go:build linux

package wayland

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"reins/tools/desktop"
)

// textTypes are the names that UTF-8 text goes by, the best first.
var textTypes = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"}

// Clipboard is a desktop.Clipboard, by data control.
type Clipboard struct {
	conn            *Conn
	manager, device object

	mu     sync.Mutex
	offers map[object][]string // what each can be had as
	held   object              // 0 if it is empty
}

// NewClipboard fails on a compositor that has no data control.
func (c *Conn) NewClipboard() (*Clipboard, error) {
	// The same protocol has two names.
	ids, err := c.bind("ext_data_control_manager_v1", "wl_seat")
	if err != nil {
		ids, err = c.bind("zwlr_data_control_manager_v1", "wl_seat")
	}
	if err != nil {
		return nil, err
	}
	const getDevice = 1
	b := &Clipboard{conn: c, manager: ids[0], offers: map[object][]string{}}
	b.device = c.create(b.manager, getDevice, b.handle, newID, number(ids[1]))
	return b, nil
}

func (b *Clipboard) handle(opcode uint16, event *message) {
	const offered, selected, destroyOffer = 0, 1, 1
	b.mu.Lock()
	defer b.mu.Unlock()
	switch opcode {
	case offered:
		offer := event.number()
		b.conn.setHandler(offer, func(_ uint16, event *message) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.offers[offer] = append(b.offers[offer], event.text())
		})
	case selected:
		if b.held != 0 {
			b.conn.setHandler(b.held, nil)
			delete(b.offers, b.held)
			b.conn.send(b.held, destroyOffer)
		}
		b.held = event.number()
	}
}

// ReadClipboard asks the clipboard's owner for its text.
func (b *Clipboard) ReadClipboard(ctx context.Context) (string, error) {
	if err := b.conn.Sync(); err != nil {
		return "", err
	}
	in, out, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer in.Close()
	b.mu.Lock()
	if at := slices.IndexFunc(textTypes, func(kind string) bool { return slices.Contains(b.offers[b.held], kind) }); at >= 0 {
		b.conn.send(b.held, 0, text(textTypes[at]), argument{file: out})
	}
	b.mu.Unlock()
	_ = out.Close() // the owner has its own
	_ = in.SetReadDeadline(time.Now().Add(answerWait))
	defer context.AfterFunc(ctx, func() { _ = in.Close() })()
	data, err := io.ReadAll(io.LimitReader(in, desktop.LongestClipboard+1))
	switch {
	case err != nil:
		return "", errors.New("the application that holds the clipboard does not answer")
	case len(data) > desktop.LongestClipboard:
		return "", desktop.ErrClipboardTooLong
	}
	return strings.ToValidUTF8(string(data), "\uFFFD"), nil
}

// WriteClipboard makes reins the clipboard's owner, until another program copies something.
func (b *Clipboard) WriteClipboard(content string) error {
	const wanted, destroySource = 0, 1
	created := make(chan object, 1)
	source := b.conn.create(b.manager, 0, func(opcode uint16, event *message) {
		if opcode != wanted {
			b.conn.send(<-created, destroySource)
			return
		}
		reader := event.file()
		go func() {
			defer reader.Close()
			_, _ = reader.WriteString(content) // a reader may leave early
		}()
	}, newID)
	created <- source
	for _, kind := range textTypes {
		b.conn.send(source, 0, text(kind))
	}
	b.conn.send(b.device, 0, number(source))
	return b.conn.Sync()
}
