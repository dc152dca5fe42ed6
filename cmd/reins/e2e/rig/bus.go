package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// StartBus starts a message bus, and returns its address and a connection to it.
func StartBus(t testing.TB, env []string) (string, *dbus.Conn) {
	_, address, conn := startBus(t, env, "--session")
	return address, conn
}

// StartBusOf is StartBus for a bus that can start only the named services.
func StartBusOf(t testing.TB, env []string, services ...string) (string, *dbus.Conn) {
	dir := ShortTempDir(t)
	for _, name := range services {
		Must(t, os.Symlink("/usr/share/dbus-1/services/"+name+".service", filepath.Join(dir, name+".service")))
	}
	settings := WriteFile(t, "bus.conf", fmt.Sprintf(`<busconfig><type>session</type><listen>unix:dir=%s</listen><servicedir>%[1]s</servicedir>
		<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`, dir))
	_, address, conn := startBus(t, env, "--config-file="+settings)
	return address, conn
}

func startBus(t testing.TB, env []string, settings string) (*Process, string, *dbus.Conn) {
	daemon := Command(t, env, "dbus-daemon", settings, "--nofork", "--print-address").Begin()
	Eventually(t, "the bus", func() bool { return strings.HasSuffix(daemon.Out.String(), "\n") })
	address := strings.TrimSpace(daemon.Out.String())
	conn, err := dbus.Connect(address)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return daemon, address, conn
}

// WithBus gives the screen's later programs a session bus, if they have none that runs.
func (s *Screen) WithBus() *dbus.Conn {
	if s.Bus != nil && !s.Bus.Exited() {
		return s.session
	}
	s.Env = append(s.Env, "XDG_RUNTIME_DIR="+ShortTempDir(s.t))
	daemon, address, conn := startBus(s.t, s.Env, "--session")
	s.Bus, s.session, s.Env = daemon, conn, append(s.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	return conn
}

// WithAccessibility starts the session bus and the accessibility bus, as a desktop does at login.
func (s *Screen) WithAccessibility() {
	Must(s.t, s.WithBus().Object("org.a11y.Bus", "/org/a11y/bus").Call("org.a11y.Bus.GetAddress", 0).Err)
}

// AwaitName waits until a service is on the bus.
func AwaitName(t testing.TB, bus *dbus.Conn, name string) {
	t.Helper()
	Eventually(t, name, func() (owned bool) {
		return bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned) == nil && owned
	})
}
