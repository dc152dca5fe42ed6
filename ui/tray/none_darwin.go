//go:build !cgo

package tray

import (
	"context"

	"github.com/godbus/dbus/v5"
)

// NeedsBus says that there is no tray without a session bus.
const NeedsBus = false

// Problem says why no icon shows.
func Problem(context.Context, *dbus.Conn) string { return "on macOS it needs a build with cgo" }

type menu struct{}

func newMenu(context.Context, Options, *notifier) *menu { return &menu{} }

func openMenu(build func() *menu) *menu { return build() }

func (*menu) show(appearance) {}
