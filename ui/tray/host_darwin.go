//go:build cgo

package tray

import (
	"context"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"reins/tools/desktop/darwin"
)

// A title would stand beside the icon, and labels have no shortcuts.
const title, shortcutMark = "", "\x00"

// NeedsBus says that there is no tray without a session bus.
const NeedsBus = false

// Problem says why no icon shows, or "".
func Problem(context.Context, *dbus.Conn) string { return "" }

func iconFile(png []byte) []byte { return png }

func openMenu(build func() *menu) *menu {
	start, _ := systray.RunWithExternalLoop(nil, nil)
	darwin.OnMain(start)
	return build()
}
