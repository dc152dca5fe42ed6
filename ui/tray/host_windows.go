package tray

import (
	"context"
	"encoding/binary"
	"runtime"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"
)

const (
	title = "reins"
	// shortcutMark is written twice in a label to stand for itself.
	shortcutMark = "&"
)

// NeedsBus says that there is no tray without a session bus.
const NeedsBus = false

// Problem says why no icon shows, or "".
func Problem(context.Context, *dbus.Conn) string { return "" }

// iconFile wraps a PNG in an ICO's directory of one entry.
func iconFile(png []byte) []byte {
	const headerSize = 22
	file := []byte{0, 0, 1, 0, 1, 0, iconSize, iconSize, 0, 0, 1, 0, 32, 0}
	return append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(file, uint32(len(png))), headerSize), png...)
}

// openMenu gives the icon a thread of its own: only the one that made a window gets its messages.
func openMenu(build func() *menu) *menu {
	built := make(chan *menu)
	go func() {
		runtime.LockOSThread()
		systray.Run(func() { built <- build() }, nil)
	}()
	return <-built
}
