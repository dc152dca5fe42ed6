package atspi

import (
	"fmt"
	"net"
	"strings"

	"github.com/godbus/dbus/v5"

	"reins/tools/desktop"
)

// dial connects to a bus of the machine. A sandbox's programs choose the address of its
// accessibility bus, so that address must never be looked up outside.
func dial(machine desktop.Machine, address string, options ...dbus.ConnOption) (*dbus.Conn, error) {
	if machine == desktop.Local {
		return dbus.Connect(address, options...)
	}
	socket, err := socketOf(address)
	if err != nil {
		return nil, err
	}
	conn, err := machine.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	local, isLocal := conn.(*net.UnixConn)
	if !isLocal {
		_ = conn.Close()
		return nil, fmt.Errorf("%s is not a Unix socket", socket)
	}
	return connectUnix(local, options...)
}

// socketOf finds the Unix socket in a bus's address.
func socketOf(address string) (string, error) {
	first, _, _ := strings.Cut(address, ";")
	settings, isUnix := strings.CutPrefix(first, "unix:")
	for setting := range strings.SplitSeq(settings, ",") {
		switch key, value, _ := strings.Cut(setting, "="); {
		case isUnix && key == "path":
			return dbus.UnescapeBusAddressValue(value)
		case isUnix && key == "abstract":
			return dbus.UnescapeBusAddressValue("@" + value)
		}
	}
	return "", fmt.Errorf("the bus address %q names no Unix socket", address)
}
