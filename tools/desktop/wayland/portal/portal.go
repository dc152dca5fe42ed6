//go:build linux

// Package portal speaks to the desktop portals, by which GNOME and KDE let a
// program send input, see the screen and have a shortcut.
package portal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const prefix = "org.freedesktop.portal."

// Path is the portal's object, and that of each desktop's part of it.
const Path = "/org/freedesktop/portal/desktop"

// options are a call's, or its results.
type options = map[string]dbus.Variant

var errDeclined = errors.New("it was declined in the desktop's own dialog")

// Bus is a connection to the session bus, with a way to listen on it.
type Bus struct {
	*dbus.Conn

	mu        sync.Mutex
	listeners map[topic]func(body []any)
}

type topic struct {
	path dbus.ObjectPath
	name string
}

// Connect returns the session bus.
func Connect() (*Bus, error) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err == nil {
		err = conn.Auth(nil)
	}
	if err == nil {
		err = conn.Hello()
	}
	if err != nil {
		return nil, fmt.Errorf("there is no D-Bus session: %w", err)
	}
	b, signals := &Bus{Conn: conn, listeners: map[topic]func([]any){}}, make(chan *dbus.Signal, 16)
	conn.Signal(signals)
	go func() {
		for signal := range signals {
			b.mu.Lock()
			handle := b.listeners[topic{signal.Path, signal.Name}]
			b.mu.Unlock()
			if handle != nil {
				handle(signal.Body)
			}
		}
	}()
	return b, nil
}

// Listen has hear called for a signal that is addressed to this connection, or that it has a match for.
func (b *Bus) Listen(path dbus.ObjectPath, name string, handle func(body []any)) (stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners[topic{path, name}] = handle
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.listeners, topic{path, name})
	}
}

// Gone is closed when the connection is lost or closed.
func (b *Bus) Gone() <-chan struct{} { return b.Context().Done() }

// CloseWith ends the connection when a service leaves the bus.
func (b *Bus) CloseWith(service string) error {
	b.Listen("/org/freedesktop/DBus", "org.freedesktop.DBus.NameOwnerChanged", func(body []any) {
		if len(body) == 3 && body[1] != "" {
			_ = b.Close()
		}
	})
	return b.AddMatchSignal(dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, service))
}

func (b *Bus) portal() dbus.BusObject { return b.Object(prefix+"Desktop", Path) }

// request makes a call whose answer comes later, perhaps after a dialog. The end of ctx closes that dialog.
func (b *Bus) request(ctx context.Context, method string, given options, args ...any) (options, error) {
	token := "reins" + rand.Text()
	handle := dbus.ObjectPath(Path + "/request/" + strings.NewReplacer(":", "", ".", "_").Replace(b.Names()[0]) + "/" + token)
	answers := make(chan []any, 1)
	defer b.Listen(handle, prefix+"Request.Response", func(body []any) { answers <- body })()
	all := options{"handle_token": dbus.MakeVariant(token), "session_handle_token": dbus.MakeVariant(token)}
	maps.Copy(all, given)
	if err := b.portal().CallWithContext(ctx, prefix+method, 0, append(args, all)...).Err; err != nil {
		return nil, fmt.Errorf("the portal's %s failed (is xdg-desktop-portal installed, with this desktop's part?): %w", method, err)
	}
	select {
	case body := <-answers:
		const declined = 1
		var code uint32
		var results options
		if err := dbus.Store(body, &code, &results); err != nil || code == 0 {
			return results, err
		}
		if code == declined {
			return nil, errDeclined
		}
		return nil, fmt.Errorf("the desktop's portal did not carry out %s", method)
	case <-ctx.Done():
		b.Object(prefix+"Desktop", handle).Go(prefix+"Request.Close", dbus.FlagNoReplyExpected, nil)
		return nil, context.Cause(ctx)
	case <-b.Gone():
		return nil, dbus.ErrClosed
	}
}

func (b *Bus) createSession(ctx context.Context, portal string) (dbus.ObjectPath, error) {
	created, err := b.request(ctx, portal+".CreateSession", nil)
	return dbus.ObjectPath(fmt.Sprint(created["session_handle"].Value())), err
}
