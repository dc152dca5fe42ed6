package atspi

import (
	"net"

	"github.com/godbus/dbus/v5"
)

func connectUnix(socket *net.UnixConn, options ...dbus.ConnOption) (*dbus.Conn, error) {
	return dbus.ConnectUnix(socket, options...)
}
