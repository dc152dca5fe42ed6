package tray

import (
	"context"
	"sync/atomic"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"reins/ui/session"
)

const (
	title = "reins"
	// shortcutMark is written twice in a label to stand for itself.
	shortcutMark = "_"
)

// NeedsBus says that there is no tray without a session bus.
const NeedsBus = true

// Problem says why no icon shows, or "".
func Problem(ctx context.Context, bus *dbus.Conn) string {
	var hosted bool
	if session.Call(ctx, bus.BusObject(), "org.freedesktop.DBus.NameHasOwner", "org.kde.StatusNotifierWatcher").Store(&hosted) != nil || !hosted {
		return "no panel with a status tray is running; the icon appears when one starts"
	}
	return ""
}

func iconFile(png []byte) []byte { return png }

// opened says that this process has shown its icon before, in an earlier session.
var opened atomic.Bool

func openMenu(build func() *menu) *menu {
	start, _ := systray.RunWithExternalLoop(nil, nil) // the process's end takes the icon away
	if !opened.Swap(true) {
		m := build()
		start()
		return m
	}
	// systray uses the process's shared connection, which goes to the present session's bus only once it has been closed.
	if shared, err := dbus.SessionBus(); err == nil {
		_ = shared.Close()
	}
	// It connects first, as systray panics if it sets the icon on a closed connection.
	start()
	systray.ResetMenu()
	return build()
}
