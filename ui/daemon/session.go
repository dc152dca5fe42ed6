package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"reins/control"
	"reins/ui/api"
	"reins/ui/session"
	"reins/ui/tray"
)

// joinSession starts the tray and the session watcher in the background,
// so that a hung session bus delays neither a start nor a stop.
func (d *daemon) joinSession(ctx context.Context, handler *api.Server, quit func()) (leave func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	bus, err := session.Connect(ctx)
	wg.Go(func() { session.Watch(ctx, bus, d.runner, d.desktops) })
	switch {
	case d.NoTray:
		d.trayProblem = func() string { return "the daemon was started with --no-tray" }
	case err != nil && tray.NeedsBus:
		d.trayProblem = err.Error
	default:
		d.trayProblem = func() string { return tray.Problem(ctx, bus) }
		wg.Go(func() {
			tray.Run(ctx, tray.Options{
				Bus: bus, Runner: d.runner, Store: d.store, JustPressed: d.desktops.JustPressed, Quit: quit,
				ResumeMCP: d.latch.Lift, Warnings: d.warnings,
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
