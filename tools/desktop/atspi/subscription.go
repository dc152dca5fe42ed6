package atspi

import (
	"context"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

// subscription has applications report their focus. While it lasts, GTK and the browsers also report every
// key and wait for the registry's answer. They stop only when the subscriber leaves the bus, so it has a connection of its own.
type subscription struct {
	lifetime context.Context
	// session leads to the accessibility bus, and listener is the connection to that on which the reports are heard.
	session, listener *dbus.Conn

	mu          sync.Mutex
	conn        *dbus.Conn // nil while suspended
	suspensions int
}

func (s *subscription) open() error {
	conn, err := connect(s.lifetime, desktop.Local, s.session)
	if err != nil {
		return err
	}
	s.conn = conn
	ctx, cancel := context.WithTimeout(s.lifetime, callLimit)
	defer cancel()
	return conn.Object(registry.Sender, "/org/a11y/atspi/registry").CallWithContext(ctx, "org.a11y.atspi.Registry.RegisterEvent", 0, "object:state-changed:focused").Err
}

// suspend returns once the bus has announced that the subscriber has left.
func (s *subscription) suspend(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suspensions++
	if s.conn == nil {
		return
	}
	name := s.conn.Names()[0]
	_ = s.conn.Close() // it may have been lost already
	s.conn = nil
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	for processOf(ctx, s.listener, name) > 0 {
		time.Sleep(time.Millisecond)
	}
}

func (s *subscription) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suspensions--
	if s.suspensions == 0 && s.open() != nil {
		_ = s.listener.Close() // which ends the watch, as the loss of the bus does
	}
}

// SuspendReports has applications report neither their keys nor their focus to WatchFocus, until resume is called.
func (r *Relay) SuspendReports(ctx context.Context) (resume func()) {
	reports := r.reports.Load()
	if reports == nil {
		return func() {}
	}
	reports.suspend(ctx)
	return reports.resume
}
