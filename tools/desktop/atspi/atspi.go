// Package atspi reads Linux's accessibility bus: what an application shows,
// and which of its controls has the keyboard.
package atspi

import (
	"context"
	"fmt"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

// callLimit bounds every call: a frozen peer would block one for ever.
const callLimit = 2 * time.Second

// WatchFocus calls focused each time that a control gets the keyboard, until
// ctx ends. The control's name is only good for comparing. It lends its connection to relay.
func WatchFocus(ctx context.Context, session *dbus.Conn, relay *Relay, focused func(pid int, control string)) error {
	setUp, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	bus, err := connect(ctx, desktop.Local, session)
	if err != nil {
		return err
	}
	defer bus.Close()
	relay.bus.Store(bus)
	defer relay.bus.CompareAndSwap(bus, nil)
	signals := make(chan *dbus.Signal, 64)
	bus.Signal(signals)
	err = bus.AddMatchSignalContext(setUp, dbus.WithMatchInterface("org.a11y.atspi.Event.Object"), dbus.WithMatchMember("StateChanged"), dbus.WithMatchArg(0, "focused"))
	if err != nil {
		return err
	}
	// Applications send only the events that somebody has registered for.
	lifetime, end := context.WithCancel(ctx)
	defer end()
	reports := &subscription{lifetime: lifetime, session: session, listener: bus}
	if err := reports.open(); err != nil {
		return err
	}
	relay.reports.Store(reports)
	defer relay.reports.CompareAndSwap(reports, nil)
	for signal := range signals {
		if len(signal.Body) < 2 || signal.Body[1] != int32(1) {
			continue
		}
		focused(processOf(ctx, bus, signal.Sender), signal.Sender+string(signal.Path))
	}
	return nil
}

// connect returns the accessibility bus, which closes with ctx.
func connect(ctx context.Context, machine desktop.Machine, session *dbus.Conn) (*dbus.Conn, error) {
	callCtx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var address string
	if err := session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(callCtx, "org.a11y.Bus.GetAddress", 0).Store(&address); err != nil {
		return nil, fmt.Errorf("there is no accessibility bus (is at-spi2-core installed?): %w", err)
	}
	return dial(machine, address, dbus.WithContext(ctx), dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
}

// processOf returns -1 for a sender that has gone.
func processOf(ctx context.Context, bus *dbus.Conn, sender string) int {
	var pid uint32
	if bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, sender).Store(&pid) != nil {
		return -1
	}
	return int(pid)
}
