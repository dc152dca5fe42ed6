// Package session ties reins to the person's login session: its bus, its
// screen lock, its sleep, its browser and its autostart.
package session

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/control"
	"reins/control/proc"
	"reins/store/config"
)

// CallLimit bounds each call on a bus.
const CallLimit = time.Second

// Connect returns the session bus, which closes with ctx.
func Connect(ctx context.Context) (*dbus.Conn, error) {
	if !config.HasSessionBus() {
		return nil, errors.New("there is no D-Bus session")
	}
	bus, err := connect(ctx, dbus.ConnectSessionBus)
	if err != nil {
		return nil, fmt.Errorf("the D-Bus session does not answer: %w", err)
	}
	return bus, nil
}

func connect(ctx context.Context, dial func(...dbus.ConnOption) (*dbus.Conn, error)) (*dbus.Conn, error) {
	patience, cancel := context.WithTimeout(ctx, CallLimit)
	defer cancel()
	return control.Abandonable(patience, func() (*dbus.Conn, error) {
		return dial(dbus.WithContext(ctx), dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	})
}

// Call makes a call that cannot hang, and starts no service for it.
func Call(ctx context.Context, object dbus.BusObject, method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(ctx, CallLimit)
	defer cancel()
	return object.CallWithContext(ctx, method, dbus.FlagNoAutoStart, args...)
}

// OpenURL shows a page in the person's browser, which gets environ as its whole environment.
func OpenURL(url string, environ []string) error {
	opener := map[string][]string{"linux": {"xdg-open"}, "darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[runtime.GOOS]
	process, err := proc.Child{Program: opener[0], Args: append(opener[1:], url), Env: environ}.Start()
	if err != nil {
		return err
	}
	// xdg-open may last as long as the browser, so only a quick failure can be seen.
	select {
	case <-process.Reaped:
		return process.Wait()
	case <-time.After(500 * time.Millisecond):
		return nil
	}
}
