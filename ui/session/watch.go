package session

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/tools/desktop/atspi"
	"reins/tools/desktops"
)

// awakeEvery is well under the shortest idle time that a desktop offers.
const awakeEvery = 2 * time.Second

// screenSavers are the desktops' screen savers, each under one name for service and interface.
var screenSavers = []string{
	"org.freedesktop.ScreenSaver", "org.gnome.ScreenSaver", "org.xfce.ScreenSaver", "org.mate.ScreenSaver", "org.cinnamon.ScreenSaver",
}

const logind = "org.freedesktop.login1"

func screenSaverObject(bus *dbus.Conn, name string) dbus.BusObject {
	return bus.Object(name, dbus.ObjectPath("/"+strings.ReplaceAll(name, ".", "/")))
}

type watcher struct {
	runner   *agent.Runner
	desktops *desktops.System
}

// Watch pauses runs at a lock or a suspend, and keeps the screen awake while
// one works on it, until ctx ends. bus may be nil.
func Watch(ctx context.Context, bus *dbus.Conn, runner *agent.Runner, all *desktops.System) {
	w := watcher{runner: runner, desktops: all}
	var wg sync.WaitGroup
	defer wg.Wait()
	if runtime.GOOS == "linux" {
		wg.Go(func() { w.watchLogin(ctx) })
	}
	if bus != nil {
		wg.Go(func() { w.watchSavers(ctx, bus) })
		wg.Go(func() { w.watchControls(ctx, bus) })
	}
	w.keepAwake(ctx, bus)
}

func (w watcher) setLocked(source string, locked bool) {
	if person := w.desktops.PersonSeat(); person != nil {
		person.SetLocked(source, locked)
	}
}

// Signals returns the bus's signals, after asking for those of each match.
func Signals(ctx context.Context, bus *dbus.Conn, matches ...[]dbus.MatchOption) <-chan *dbus.Signal {
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	for _, match := range matches {
		_ = bus.AddMatchSignalContext(ctx, match...) // fails only with the bus, and that closes the channel
	}
	return signals
}

func (w watcher) watchSavers(ctx context.Context, bus *dbus.Conn) {
	signals := Signals(ctx, bus, []dbus.MatchOption{dbus.WithMatchMember("ActiveChanged")})
	for _, name := range screenSavers {
		var active bool
		if Call(ctx, screenSaverObject(bus, name), name+".GetActive").Store(&active) == nil {
			w.setLocked("saver", active)
			break
		}
	}
	for signal := range signals {
		if slices.Contains(screenSavers, strings.TrimSuffix(signal.Name, ".ActiveChanged")) && len(signal.Body) == 1 {
			w.setLocked("saver", signal.Body[0] == true)
		}
	}
}

// watchLogin hears of a suspend, and of lockers that tell only logind.
func (w watcher) watchLogin(ctx context.Context) {
	bus, err := connect(ctx, dbus.ConnectSystemBus)
	if err != nil {
		return // no logind, as in a container
	}
	matches := [][]dbus.MatchOption{{dbus.WithMatchSender(logind), dbus.WithMatchMember("PrepareForSleep")}}
	var own dbus.ObjectPath
	id := os.Getenv("XDG_SESSION_ID")
	if id == "" {
		id = "auto"
	}
	if Call(ctx, bus.Object(logind, "/org/freedesktop/login1"), logind+".Manager.GetSession", id).Store(&own) == nil {
		matches = append(matches, []dbus.MatchOption{dbus.WithMatchSender(logind), dbus.WithMatchObjectPath(own)})
	}
	for signal := range Signals(ctx, bus, matches...) {
		switch {
		case signal.Name == logind+".Manager.PrepareForSleep" && len(signal.Body) == 1 && signal.Body[0] == true:
			w.runner.PauseAll("the computer went to sleep")
		case signal.Name == "org.freedesktop.DBus.Properties.PropertiesChanged" && len(signal.Body) > 1:
			changed, _ := signal.Body[1].(map[string]dbus.Variant)
			if hint, told := changed["LockedHint"]; told {
				w.setLocked("logind", hint.Value() == true)
			}
		}
	}
}

func (w watcher) watchControls(ctx context.Context, bus *dbus.Conn) {
	if w.desktops.PersonSeat() == nil {
		return // the daemon watches anew once it has a desktop
	}
	err := atspi.WatchFocus(ctx, bus, &w.desktops.Relay, func(pid int, control string) {
		if person := w.desktops.PersonSeat(); person != nil {
			person.ControlFocused(pid, control)
		}
	})
	if err != nil && ctx.Err() == nil {
		slog.Info("after an interruption, only the window is checked and not its focused control", "cause", err)
	}
}

// keepAwake lets a paused or waiting run's screen lock as usual: its person may have left.
func (w watcher) keepAwake(ctx context.Context, bus *dbus.Conn) {
	var release func()
	ticker := time.NewTicker(awakeEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return // the bus's end releases the inhibition
		}
		person := w.desktops.PersonSeat()
		working := person != nil && slices.ContainsFunc(w.runner.Overview(), agent.Live.WorksMainDesktop)
		if working {
			person.Desktop().KeepAwake()
		}
		if working && release == nil && bus != nil {
			release = inhibit(ctx, bus)
		} else if !working && release != nil {
			release()
			release = nil
		}
	}
}

func inhibit(ctx context.Context, bus *dbus.Conn) (release func()) {
	for _, name := range screenSavers {
		var cookie uint32
		if Call(ctx, screenSaverObject(bus, name), name+".Inhibit", "reins", "A task is working").Store(&cookie) == nil {
			return func() { Call(ctx, screenSaverObject(bus, name), name+".UnInhibit", cookie) }
		}
	}
	return func() {}
}
