package session

import (
	"context"
	"os"
	"runtime"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktops"
	"reins/tools/desktops/login"
)

// askManagerEvery is how soon after a login a daemon with no desktop finds it by itself.
const askManagerEvery = 3 * time.Second

// FollowManager offers the daemon the desktop that the user's systemd knows of, whenever the daemon has none, until
// ctx ends. The first offer is made before it returns, for the task from cron that has just started the daemon.
func FollowManager(ctx context.Context, all *desktops.System) {
	if runtime.GOOS != "linux" {
		return
	}
	started := login.Current()
	offer := func() {
		if all.PersonSeat() != nil {
			return
		}
		// The manager remembers a display after the logout, when the number may have gone to another user.
		if managed := managedSession(ctx); managed.Display().MayBeOwn() {
			all.Offer(managed)
		}
	}
	if !started.NamesDisplay() {
		offer()
	}
	go func() {
		// A daemon that was given a display of its own, such as an Xvfb, must not turn to the person's when that one ends.
		if started.NamesDisplay() && !started.Display().Shares(managedSession(ctx).Display()) {
			return
		}
		for control.Sleep(ctx, askManagerEvery) == nil {
			offer()
		}
	}()
}

// managedSession returns the session that the desktop has told the user's systemd of, or nil. A
// process with another home folder than the manager's has been set apart on purpose, and gets nil too.
func managedSession(ctx context.Context) login.Session {
	const systemd = "org.freedesktop.systemd1"
	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	bus, err := Connect(ctx)
	if err != nil {
		return nil
	}
	var environ []string
	err = Call(ctx, bus.Object(systemd, "/org/freedesktop/systemd1"), "org.freedesktop.DBus.Properties.Get", systemd+".Manager", "Environment").Store(&environ)
	if err != nil || !slices.Contains(environ, "HOME="+os.Getenv("HOME")) {
		return nil
	}
	// The manager need not name the bus that it is on.
	return login.Of(append([]string{login.BusVariable + "=" + os.Getenv(login.BusVariable)}, environ...))
}
