// Package daemon puts reins together, runs it, and takes it apart again.
package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"reins/agent"
	"reins/agent/latch"
	"reins/agent/planner/model/providers"
	"reins/agent/record"
	"reins/agent/toolbox"
	"reins/control"
	"reins/control/proc"
	"reins/store"
	"reins/store/changes"
	"reins/store/config"
	"reins/tools"
	"reins/tools/builtin"
	"reins/tools/desktops"
	"reins/tools/files"
	"reins/tools/spelling"
	"reins/ui/fleet"
	"reins/ui/hotkey"
	"reins/ui/session"
)

const (
	shutdownWait = 3 * time.Second
	// hangUpWait is for the event streams to send their last.
	hangUpWait = 500 * time.Millisecond
)

// Options say how to serve.
type Options struct {
	Home    config.Home
	Addr    string
	Version string
	NoTray  bool
	// Fleet goes before the settings file.
	Fleet config.Fleet
	// WatchdogArgs make this same program call Watchdog.
	WatchdogArgs []string
	// MoreTools are offered beside the built-in ones.
	MoreTools tools.Registry
	// Desktop, if not nil, takes the place of the person's. It is for tests.
	Desktop desktops.BackEnd
	// Out is told what the daemon has to say to a person.
	Out io.Writer
}

type daemon struct {
	Options
	config      config.Config
	secrets     *config.Secrets
	keys        *config.Keys
	registry    control.Registry
	latch       *latch.Latch
	hotkey      *hotkey.Hotkey
	store       *store.Store
	desktops    *desktops.System
	runner      *agent.Runner
	recorder    *record.Recorder
	fleet       atomic.Pointer[fleet.Member]  // nil outside a fleet
	trayProblem atomic.Pointer[func() string] // nil until the session is joined
	homeFiles   homeFiles
	warnings    chan string // for the desktop's notifications
	closers     []func()
}

// Watchdog is the watchdog process, reading the daemon's pipe.
func Watchdog(pipe io.Reader) error { return proc.Watch(pipe, desktops.Undo) }

// Serve runs the daemon until ctx ends or it is asked to quit.
func Serve(ctx context.Context, options Options) error {
	d := &daemon{Options: options, secrets: config.NewSecrets(), homeFiles: homeFiles{}, warnings: make(chan string, 1)}
	defer func() {
		for i := len(d.closers) - 1; i >= 0; i-- {
			d.closers[i]()
		}
	}()
	if err := checkLoopback(d.Addr); err != nil {
		return err
	}
	if err := d.assemble(ctx); err != nil {
		return err
	}
	return d.serve(ctx)
}

func (d *daemon) onClose(closer func()) { d.closers = append(d.closers, closer) }

func (d *daemon) assemble(ctx context.Context) error {
	unlock, err := lockHome(ctx, d.Home)
	if err != nil {
		return err
	}
	d.onClose(unlock)
	d.homeFiles.add(d.Home.LockPath(), d.Home.PIDPath())
	if d.config, err = d.Home.Load(spelling.Hint); err != nil {
		return err
	}
	d.keys = config.NewKeys(d.Home, d.secrets)
	d.hotkey, err = hotkey.New(d.config.Hotkeys, func(chord string) { d.registry.StopAllByHand(control.StoppedBy(chord)) })
	if err != nil {
		return fmt.Errorf("%s: %w", d.Home.ConfigPath(), err)
	}
	d.store, err = store.Open(ctx, d.Home.Path("reins.db"), store.Options{ScreenshotBytes: int64(d.config.ScreenshotsMaxMB) << 20, Mask: d.secrets.Mask})
	if err != nil {
		return err
	}
	d.onClose(func() { _ = d.store.Close() }) // all that mattered is committed
	d.latch = latch.Open(d.Home)
	d.latch.Changed = func() { _ = d.store.Note(store.Event{Type: store.MCPChanged}) } // it only wakes the tray and the dashboard
	d.onClose(d.latch.Flush)
	d.registry.OnStopAll = func(cause *control.Cause) {
		if cause.Reason == control.UserStop {
			d.latch.StoppedAll(cause)
		}
		if member := d.fleet.Load(); member != nil && cause.Reason == control.UserStop {
			member.Suspend()
			member.StopOwn()
		}
	}
	watchdog, err := proc.NewWatchdog(d.watchdogChild)
	if err != nil {
		return err
	}
	d.onClose(watchdog.Close)
	d.desktops, err = desktops.New(desktops.Options{Watchdog: watchdog, Chords: d.hotkey, Home: string(d.Home), Environ: d.secrets.ChildEnv, StandIn: d.Desktop})
	if err != nil {
		return err
	}
	d.onClose(d.desktops.Close)
	d.recorder = d.newRecorder(watchdog)
	d.runner = agent.NewRunner(agent.Options{
		Home: d.Home, Keys: d.keys, Secrets: d.secrets, Store: d.store, Registry: &d.registry, Latch: d.latch, Watchdog: watchdog,
		Desktops: desktops.NewPool(d.desktops, d.config.Private.Max), Models: providers.Catalog{Keys: d.keys},
		Tools:   toolbox.Box{Tools: append(builtin.All(), d.MoreTools...), Keys: d.keys, Secrets: d.secrets},
		Changes: changes.Options{MaxWaiting: int64(d.config.ChangesMaxMB) << 20, MaxBackups: int64(d.config.UndoMaxMB) << 20, Save: files.Restore},
	})
	return nil
}

// joinFleet comes once the chords are armed, as a task may arrive at once.
func (d *daemon) joinFleet() error {
	settings := d.Fleet.Over(d.config.Fleet)
	if settings.URL == "" {
		return nil
	}
	for server := range strings.SplitSeq(settings.URL, ",") {
		if address, err := url.Parse(server); err == nil {
			password, _ := address.User.Password()
			d.secrets.Add(password)
		}
	}
	member, err := fleet.Join(fleet.Options{Fleet: settings, Home: d.Home, Runner: d.runner, Store: d.store, OnUnconfirmed: d.warnUnconfirmed})
	if err == nil {
		d.fleet.Store(member)
		d.onClose(member.Leave)
	}
	return err
}

// warnUnconfirmed is for the chord and the tray, which have no answer in which to say it.
func (d *daemon) warnUnconfirmed(names []string) {
	warning := "In the fleet, " + fleet.DescribeUnconfirmed(names) + "."
	select {
	case d.warnings <- warning:
	default: // an earlier one is still to be shown, or there is no tray
	}
	fmt.Fprintln(d.Out, warning)
}

// stopAsUnreachable leaves nothing running that `reins stop` would have had to reach through this daemon.
func (d *daemon) stopAsUnreachable(why error) {
	d.registry.StopAll(&control.Cause{Reason: control.Shutdown, Message: why.Error()})
	if member := d.fleet.Load(); member != nil {
		member.StopOwn()
	}
}

func (d *daemon) watchdogChild() proc.Child {
	return proc.Child{Program: proc.Executable(), Args: d.WatchdogArgs, Env: d.secrets.ChildEnv(), Dir: "/"}
}

func checkLoopback(addr string) error {
	if host, _, err := net.SplitHostPort(addr); err != nil || host != "127.0.0.1" {
		return fmt.Errorf("reins listens on 127.0.0.1 only: give the address as 127.0.0.1:PORT, not %q", addr)
	}
	return nil
}

func (d *daemon) serve(ctx context.Context) error {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	listener, err := listen(ctx, d.Home, d.Addr)
	if err != nil {
		return fmt.Errorf("%w: choose another port with --addr, or port 0 for any", err)
	}
	defer listener.Close()
	published := config.Daemon{URL: "http://" + listener.Addr().String(), Token: rand.Text(), PID: os.Getpid()}
	d.secrets.Add(published.Token)
	_, _ = d.desktops.Person() // arms the chords; the greeting tells of a failure
	session.FollowManager(ctx, d.desktops)
	if err := d.joinFleet(); err != nil {
		return err
	}
	handler := d.newAPI(listener.Addr().String(), published.Token, quit)

	// Requests outlive ctx, so that streams can tell of the runs that a shutdown stops.
	requests, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return requests }}
	defer d.followSession(ctx, handler, quit)()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	if err = d.Home.PublishDaemon(published); err != nil {
		err = fmt.Errorf("%w: free some space on that disk, then try again", err)
	} else {
		d.homeFiles.add(d.Home.DaemonPath())
		lost := make(chan error, 1)
		go func() { lost <- d.watchHome(ctx) }()
		d.greet(published.URL, d.status())
		select {
		case <-ctx.Done():
		case err = <-lost:
		case err = <-failed:
		}
		if err != nil {
			d.stopAsUnreachable(err)
		}
	}

	patience, cancel := context.WithTimeout(requests, shutdownWait)
	defer cancel()
	if member := d.fleet.Load(); member != nil {
		member.StopTaking()
	}
	d.runner.Close(patience)
	// If the home was lost, the file at that path may be another daemon's by now.
	if current, _ := d.Home.ReadDaemon(); current == published {
		d.Home.WithdrawDaemon()
	}
	hangUp()
	patience, cancel = context.WithTimeout(context.WithoutCancel(ctx), hangUpWait)
	defer cancel()
	if server.Shutdown(patience) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
