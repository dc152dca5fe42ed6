package tray

import (
	"context"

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

func openMenu(build func() *menu) *menu {
	m := build()
	start, _ := systray.RunWithExternalLoop(nil, nil) // the process's end takes the icon away
	start()
	return m
}
