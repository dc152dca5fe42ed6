package daemon

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"reins/control"
	"reins/ui/api"
	"reins/ui/session"
	"reins/ui/tray"
)

// followSession joins the daemon's login session, and joins again whenever that may have become another.
func (d *daemon) followSession(ctx context.Context, handler *api.Server, quit func()) (leave func()) {
	// The first connection to the desktop is no change.
	select {
	case <-d.desktops.Changed():
	default:
	}
	leaveCurrent := d.joinSession(ctx, handler, quit)
	if runtime.GOOS != "linux" {
		return leaveCurrent // a process cannot outlive its session there
	}
	leaving := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for {
			select {
			case <-d.desktops.Changed():
				leaveCurrent()
				leaveCurrent = d.joinSession(ctx, handler, quit)
			case <-leaving:
				leaveCurrent()
				return
			}
		}
	})
	return func() {
		close(leaving)
		following.Wait()
	}
}

// joinSession starts the tray and the session watcher in the background,
// so that a hung session bus delays neither a start nor a stop.
func (d *daemon) joinSession(ctx context.Context, handler *api.Server, quit func()) (leave func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	bus, err := session.Connect(ctx)
	wg.Go(func() { session.Watch(ctx, bus, d.runner, d.desktops) })
	switch {
	case d.NoTray:
		d.trayProblem.Store(new(func() string { return "the daemon was started with --no-tray" }))
	case err != nil && tray.NeedsBus:
		d.trayProblem.Store(new(err.Error))
	default:
		d.trayProblem.Store(new(func() string { return tray.Problem(ctx, bus) }))
		wg.Go(func() {
			tray.Run(ctx, tray.Options{
				Bus: bus, Runner: d.runner, Store: d.store, JustPressed: d.desktops.JustPressed, Quit: quit,
				ResumeMCP: d.latch.Lift, Warnings: d.warnings, Recorder: d.recorder, Record: d.recordFromTray,
				StopAll: func() { d.registry.StopAllByHand(control.StoppedBy("the tray")) },
				Open: func(taskID string) {
					if err := session.OpenURL(handler.NewLink(taskID).URL, d.secrets.ChildEnv()); err != nil {
						slog.Warn("the dashboard was not opened", "error", err)
					}
				},
			})
		})
	}
	return func() {
		cancel()
		waitCtx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = control.Abandonable(waitCtx, func() (struct{}, error) { wg.Wait(); return struct{}{}, nil })
	}
}
