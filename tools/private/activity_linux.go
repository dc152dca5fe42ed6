package private

import (
	"context"
	"errors"
	"slices"
	"time"

	"reins/control"
	"reins/tools/desktop"
)

// pingWait is how long a window may take to answer before it counts as busy.
const pingWait = 100 * time.Millisecond

// AwaitIdle returns once the desktop's programs have done what they were last told.
func (d *Desktop) AwaitIdle(ctx context.Context) error {
	return d.newMonitor().awaitIdle(ctx)
}

// Finish waits for the desktop's programs, asks their windows to close, and
// waits again. ctx must be a run's; each request passes the desktop's gate.
func (d *Desktop) Finish(ctx context.Context, gate *control.Gate) (Unfinished, error) {
	askToClose := func(ctx context.Context, id desktop.WindowID) error {
		for {
			pass, err := gate.Begin(ctx)
			if err != nil {
				return err
			}
			_, err = control.Abandonable(ctx, func() (struct{}, error) {
				return struct{}{}, pass.Send(func() error { return d.Display.AskToClose(id) })
			})
			pass.End()
			if !errors.Is(err, control.ErrInterrupted) {
				return err
			}
		}
	}
	f := finisher{monitor: *d.newMonitor(), askToClose: askToClose}
	return f.finish(ctx)
}

// newMonitor watches all that launch has started, and any other program that
// shows a window: one that a command or the session bus has started.
func (d *Desktop) newMonitor() *monitor {
	var owners []int
	return &monitor{look: func(ctx context.Context) (now activity, err error) {
		windows, err := d.Display.List()
		if err != nil {
			return now, err
		}
		for _, w := range windows {
			closing := d.Display.ClosingOf(w.ID)
			now.windows = append(now.windows, window{Window: w, listens: closing.Listens, dialog: closing.Dialog, modal: closing.Modal})
			if !slices.Contains(owners, w.PID) {
				owners = append(owners, w.PID)
			}
		}
		for _, program := range d.Tree.Programs(owners) {
			now.busy, now.jobs = now.busy || program.Busy, append(now.jobs, program.Jobs...)
			now.terminalBusy = now.terminalBusy || program.Busy && program.Terminal
			if !slices.ContainsFunc(windows, func(w desktop.Window) bool { return slices.Contains(program.PIDs, w.PID) }) {
				now.windowless = append(now.windowless, program.Name)
			}
		}
		// The ping comes last, as it wakes the programs up.
		now.busy = now.busy || !d.allAnswer(ctx, windows)
		return now, nil
	}}
}

// allAnswer finds a program that is blocked in the middle of its work, and so uses no processor.
func (d *Desktop) allAnswer(ctx context.Context, windows []desktop.Window) bool {
	return !slices.ContainsFunc(windows, func(w desktop.Window) bool {
		ctx, cancel := context.WithTimeout(ctx, pingWait)
		defer cancel()
		_, err := d.Display.CatchUp(ctx, w.ID)
		return err != nil
	})
}
