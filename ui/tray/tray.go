// Package tray is the icon with its menu, and the desktop's notifications.
package tray

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/agent/record"
	"reins/control"
	"reins/store"
	"reins/tools"
)

// state is what the icon shows, in the menu's words.
type state string

const (
	idle    state = "Idle"
	running state = "Running"
	paused  state = "Paused"
	waiting state = "Waiting for you"
	// recording is that of the person's own work.
	recording state = "Recording"
)

// refreshInterval limits how often a busy run redraws the tray.
const refreshInterval = 50 * time.Millisecond

// Options are what the tray shows and acts on.
type Options struct {
	// Bus is nil where there is no D-Bus, and so no notifications.
	Bus    *dbus.Conn
	Runner *agent.Runner
	Store  *store.Store
	// JustPressed reports whether a click that arrives now could be reins's own.
	JustPressed              func() bool
	StopAll, ResumeMCP, Quit func()
	// Warnings are shown as notifications. They tell of a stop that was not confirmed.
	Warnings <-chan string
	// Open shows the dashboard, at a task if its ID is not empty.
	Open func(taskID string)
	// Recorder holds the recording, which Record starts on the person's desktop.
	Recorder *record.Recorder
	Record   func(context.Context) error
}

// appearance is all that the tray shows.
type appearance struct {
	state               state
	line                string
	canPause, canResume bool
	mcpStopped          bool
	recording           record.State
}

// Run keeps the tray up to date until ctx ends.
func Run(ctx context.Context, o Options) {
	// systray panics once the bus has gone, and runs must outlive that.
	defer func() {
		if p := recover(); p != nil {
			slog.Warn("the tray has ended", "cause", p, "stack", string(debug.Stack()))
		}
	}()
	notifier := newNotifier(ctx, o)
	m := openMenu(func() *menu { return newMenu(ctx, o, notifier) })
	for change := o.Store.NextChange(); ; change, _ = change.Latest() {
		now := appearanceOf(o.Runner.Overview())
		now.mcpStopped = o.Runner.MCPStopped()
		m.show(now.with(o.Recorder.Status().State))
		if o.Bus != nil {
			notifier.update(ctx)
		}
		select {
		case <-change.Done:
		case <-notifier.unanswered:
		case warning := <-o.Warnings:
			notifier.send(ctx, subject{}, "A task may still be running", warning)
		case <-ctx.Done():
		}
		if control.Sleep(ctx, refreshInterval) != nil {
			return
		}
	}
}

// with adds the state of the recording. A task that needs attention goes before it in the icon.
func (a appearance) with(state record.State) appearance {
	a.recording = state
	if state == record.Recording && a.state == idle {
		a.state = recording
	}
	return a
}

// urgency orders the statuses by how much they need the person's attention.
var urgency = []store.Status{store.AwaitingApproval, store.Running, store.Paused, store.Queued}

func mostUrgent(live []agent.Live) agent.Live {
	return slices.MinFunc(live, func(a, b agent.Live) int { return slices.Index(urgency, a.Status) - slices.Index(urgency, b.Status) })
}

func appearanceOf(live []agent.Live) appearance {
	if len(live) == 0 {
		return appearance{state: idle, line: "No task is running"}
	}
	task := mostUrgent(live)
	a := appearance{state: running}
	switch task.Status {
	case store.AwaitingApproval:
		a.state = waiting
	case store.Paused:
		a.state = paused
	default:
	}
	a.line = fmt.Sprintf("%s: %.60s", a.state, tools.Line(task.Title))
	if len(live) > 1 {
		a.line += fmt.Sprintf(" (and %d more)", len(live)-1)
	}
	for _, run := range live {
		a.canResume, a.canPause = a.canResume || run.Status == store.Paused, a.canPause || run.Status != store.Paused
	}
	return a
}
