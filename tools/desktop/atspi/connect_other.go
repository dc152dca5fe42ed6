//go:build !linux

package atspi

import (
	"errors"
	"net"

	"github.com/godbus/dbus/v5"
)

// connectUnix is needed only for a sandbox, which only Linux has.
func connectUnix(socket *net.UnixConn, _ ...dbus.ConnOption) (*dbus.Conn, error) {
	return nil, errors.Join(errors.ErrUnsupported, socket.Close())
}
