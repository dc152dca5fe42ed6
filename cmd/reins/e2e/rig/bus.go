package rig

import (
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// StartBus starts a message bus, and returns its address and a connection to it.
func StartBus(t testing.TB, env []string) (string, *dbus.Conn) {
	_, address, conn := startBus(t, env)
	return address, conn
}

func startBus(t testing.TB, env []string) (*Process, string, *dbus.Conn) {
	daemon := Command(t, env, "dbus-daemon", "--session", "--nofork", "--print-address").Begin()
	Eventually(t, "the bus", func() bool { return strings.HasSuffix(daemon.Out.String(), "\n") })
	address := strings.TrimSpace(daemon.Out.String())
	conn, err := dbus.Connect(address)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return daemon, address, conn
}

// WithBus gives the screen's later programs a session bus.
func (s *Screen) WithBus() *dbus.Conn {
	s.Env = append(s.Env, "XDG_RUNTIME_DIR="+ShortTempDir(s.t))
	daemon, address, conn := startBus(s.t, s.Env)
	s.Bus, s.Env = daemon, append(s.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	return conn
}

// AwaitName waits until a service is on the bus.
func AwaitName(t testing.TB, bus *dbus.Conn, name string) {
	t.Helper()
	Eventually(t, name, func() (owned bool) {
		return bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned) == nil && owned
	})
}
