//go:build linux

package x11

import (
	"slices"
	"sync"

	"reins/tools/desktop"
)

// sentLog tells reins's input from that of other XTEST clients, such as a VNC
// server: all of them share one device. It lists what was sent and not yet seen.
type sentLog struct {
	mu      sync.Mutex
	watched bool
	// Keys, buttons and motion keep their order only among themselves.
	keys, buttons, motions []sentEvent
}

type sentEvent struct {
	kind desktop.ActivityKind
	code uint32
}

func (l *sentLog) list(kind desktop.ActivityKind) *[]sentEvent {
	switch kind {
	case desktop.KeyDown, desktop.KeyUp:
		return &l.keys
	case desktop.Motion:
		return &l.motions
	default:
		return &l.buttons
	}
}

func (l *sentLog) start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watched = true
}

func (l *sentLog) add(kind desktop.ActivityKind, code uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if list := l.list(kind); l.watched {
		*list = append(*list, sentEvent{kind, code})
	}
}

// claim reports whether reins sent the event. It drops older entries, which the
// server swallowed: it does so with a press of a modifier that is already down.
func (l *sentLog) claim(kind desktop.ActivityKind, code uint32) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := l.list(kind)
	at := slices.Index(*list, sentEvent{kind, code})
	*list = (*list)[at+1:]
	return at >= 0
}
