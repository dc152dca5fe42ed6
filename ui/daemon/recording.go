package daemon

import (
	"context"

	"reins/agent/record"
	"reins/control/proc"
	"reins/store"
	"reins/tools"
	"reins/tools/desktops/login"
	"reins/ui/hotkey"
)

func (d *daemon) newRecorder(watchdog *proc.Watchdog) *record.Recorder {
	recorder := record.New(record.Options{
		Registry: &d.registry,
		Env: func() *tools.Env {
			return &tools.Env{Resources: &tools.RunResources{Watchdog: watchdog, Home: string(d.Home)}, Environ: d.secrets.ChildEnv()}
		},
		StopChord: func() string { return hotkey.Best(d.hotkey.Chords()) },
		Changed:   func() { _ = d.store.Note(store.Event{Type: store.RecordingChanged}) }, // it only wakes the tray and the dashboard
	})
	d.onClose(func() { recorder.Discard("") })
	return recorder
}

// recordFromTray starts a recording of the person's desktop.
func (d *daemon) recordFromTray(ctx context.Context) error {
	desk, err := d.runner.DeskToRecord(ctx, record.Request{}, login.Display{})
	if err == nil {
		_, err = d.recorder.Start(desk, record.Request{})
	}
	return err
}
