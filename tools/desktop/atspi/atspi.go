// Package atspi listens to Linux's accessibility bus, to learn which control
// of an application has the keyboard.
package atspi

import (
	"context"
	"fmt"
	"time"

	"github.com/godbus/dbus/v5"
)

// callLimit bounds every call: a frozen peer would block one for ever.
const callLimit = 2 * time.Second

// WatchFocus calls focused each time that a control gets the keyboard, until
// ctx ends. The control's name is only good for comparing.
func WatchFocus(ctx context.Context, session *dbus.Conn, focused func(pid int, control string)) error {
	setUp, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var address string
	if err := session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(setUp, "org.a11y.Bus.GetAddress", 0).Store(&address); err != nil {
		return fmt.Errorf("there is no accessibility bus: %w", err)
	}
	bus, err := dbus.Connect(address, dbus.WithContext(ctx), dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return err
	}
	defer bus.Close()
	signals := make(chan *dbus.Signal, 64)
	bus.Signal(signals)
	err = bus.AddMatchSignalContext(setUp, dbus.WithMatchInterface("org.a11y.atspi.Event.Object"), dbus.WithMatchMember("StateChanged"), dbus.WithMatchArg(0, "focused"))
	if err != nil {
		return err
	}
	// Applications send only the events that somebody has registered for.
	registry := bus.Object("org.a11y.atspi.Registry", "/org/a11y/atspi/registry")
	if err := registry.CallWithContext(setUp, "org.a11y.atspi.Registry.RegisterEvent", 0, "object:state-changed:focused").Err; err != nil {
		return err
	}
	for signal := range signals {
		if len(signal.Body) < 2 || signal.Body[1] != int32(1) {
			continue
		}
		var pid uint32
		if bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, signal.Sender).Store(&pid) == nil {
			focused(int(pid), signal.Sender+string(signal.Path))
		}
	}
	return nil
}
