package atspi

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

// Relay waits for the keys that Qt sends through the accessibility registry. While anything listens on that bus,
// Qt holds each key back until the registry has seen it. Meanwhile it answers pings, and acts on later shortcuts.
// The zero value is ready, and finds no application until it is passed to WatchFocus.
type Relay struct {
	bus     atomic.Pointer[dbus.Conn]
	reports atomic.Pointer[subscription]

	mu      sync.Mutex
	peers   map[string]peer // by their names, which one bus never uses again
	peersOn *dbus.Conn      // the bus that they are on
}

type peer struct {
	pid         int
	asked, isQt bool
}

// Of returns a wait for all keys that a process has read to reach its controls, or nil if they do so at once.
func (r *Relay) Of(ctx context.Context, pid int) func(context.Context) {
	bus := r.bus.Load()
	if bus == nil || pid == 0 {
		return nil
	}
	app := r.findQt(ctx, bus, pid)
	if app == "" {
		return nil
	}
	return func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, callLimit)
		defer cancel()
		// Each round trip waits for one stage: the keys going to the registry, its replies, the keys being queued again, and their delivery.
		for _, stage := range []string{app, registry.Sender, app, app} {
			_, _ = toolkitOf(ctx, bus, stage) // a refusal is an answer too
		}
	}
}

func toolkitOf(ctx context.Context, bus *dbus.Conn, name string) (toolkit string, err error) {
	err = bus.Object(name, registry.Path).CallWithContext(ctx, property, dbus.FlagNoAutoStart, "org.a11y.atspi.Application", "ToolkitName").Store(&toolkit)
	return toolkit, err
}

func (r *Relay) findQt(ctx context.Context, bus *dbus.Conn, pid int) (app string) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var names []string
	if bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListNames", 0).Store(&names) != nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.peersOn != bus {
		r.peers, r.peersOn = nil, bus
	}
	present := map[string]peer{}
	for _, name := range names {
		if !strings.HasPrefix(name, ":") {
			continue
		}
		p := r.peers[name]
		if p.pid <= 0 {
			p.pid = processOf(ctx, bus, name)
		}
		if p.pid == pid && !p.asked {
			toolkit, err := toolkitOf(ctx, bus, name)
			_, refused := errors.AsType[dbus.Error](err)
			p.asked, p.isQt = err == nil || refused, toolkit == "Qt"
		}
		present[name] = p
		if p.pid == pid && p.isQt {
			app = name
		}
	}
	r.peers = present
	return app
}
