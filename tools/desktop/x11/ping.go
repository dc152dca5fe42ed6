//go:build linux

package x11

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/tools/desktop"
)

// pingRecheck is how often a silent window is checked for having closed.
const pingRecheck = 20 * time.Millisecond

// pings are the _NET_WM_PING messages that wait for an answer. An application
// answers in the order of its events, so an answer shows that it has caught up.
type pings struct {
	atom xproto.Atom

	mu      sync.Mutex
	serial  uint32
	waiting map[uint32]chan struct{}
}

func (p *pings) open() (serial uint32, answer <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		p.waiting = map[uint32]chan struct{}{}
	}
	p.serial++
	p.waiting[p.serial] = make(chan struct{})
	return p.serial, p.waiting[p.serial]
}

func (p *pings) finish(serial uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if answer, open := p.waiting[serial]; open {
		close(answer)
		delete(p.waiting, serial)
	}
}

func (p *pings) answered(message []byte) {
	if xproto.Atom(le.Uint32(message[12:])) == p.atom {
		p.finish(le.Uint32(message[16:]))
	}
}

// CatchUp pings the window and waits for its answer.
func (d *Display) CatchUp(ctx context.Context, id desktop.WindowID) (told bool, err error) {
	window := xproto.Window(id)
	answers := func() bool {
		protocols, _ := d.conn.uint32s(window, "WM_PROTOCOLS") // a closed window has none
		return slices.Contains(protocols, uint32(d.pings.atom))
	}
	if window == 0 || !answers() {
		return false, d.conn.alive()
	}
	serial, answer := d.pings.open()
	defer d.pings.finish(serial)
	d.sendMessage(window, 0, window, "WM_PROTOCOLS", uint32(d.pings.atom), serial, uint32(window))
	for {
		select {
		case <-answer:
			return true, nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(pingRecheck):
			if !answers() {
				return false, d.conn.alive()
			}
		}
	}
}
