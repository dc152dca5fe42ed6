// Package tray is the icon with its menu, and the desktop's notifications.
package tray

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"fyne.io/systray"
	"github.com/godbus/dbus/v5"

	"reins/agent"
	"reins/control"
	"reins/store"
	"reins/ui/session"
)

// refreshGap gathers a busy run's many writes into one look.
const refreshGap = 50 * time.Millisecond

// Options are what the tray shows and acts on.
type Options struct {
	Bus    *dbus.Conn
	Runner *agent.Runner
	Store  *store.Store
	// JustPressed reports whether a click that arrives now could be reins's own.
	JustPressed              func() bool
	StopAll, ResumeMCP, Quit func()
	// Open shows the dashboard, at a task if its ID is not empty.
	Open func(taskID string)
}

// Problem says why no icon shows, or "".
func Problem(ctx context.Context, bus *dbus.Conn) string {
	var hosted bool
	if session.Call(ctx, bus.BusObject(), "org.freedesktop.DBus.NameHasOwner", "org.kde.StatusNotifierWatcher").Store(&hosted) != nil || !hosted {
		return "no panel with a status tray is running; the icon appears when one starts"
	}
	return ""
}

type menu struct {
	current, pause, resume, mcp *systray.MenuItem
	shown                       look
}

// look is all that the tray shows.
type look struct {
	state               state
	line                string
	canPause, canResume bool
	mcpStopped          bool
}

// Run keeps the tray up to date until ctx ends.
func Run(ctx context.Context, o Options) {
	// systray panics once the bus has gone, and runs must outlive that.
	defer func() {
		if p := recover(); p != nil {
			slog.Warn("the tray has ended", "cause", p)
		}
	}()
	notifier := newNotifier(ctx, o)
	m := newMenu(ctx, o, notifier)
	m.show(lookOf(nil))
	start, _ := systray.RunWithExternalLoop(nil, nil) // the process's end takes the icon away
	start()
	for change := o.Store.NextChange(); ; change, _ = change.Latest() {
		now := lookOf(o.Runner.Overview())
		now.mcpStopped = o.Runner.MCPStopped()
		m.show(now)
		notifier.update(ctx)
		select {
		case <-change.Done:
		case <-ctx.Done():
		}
		if control.Sleep(ctx, refreshGap) != nil {
			return
		}
	}
}

func newMenu(ctx context.Context, o Options, notifier *notifier) *menu {
	// A click is dropped unless somebody is receiving, so each item has a goroutine that never waits.
	item := func(label string, act func()) *systray.MenuItem {
		entry := systray.AddMenuItem(label, "")
		go func() {
			for {
				select {
				case <-entry.ClickedCh:
					go act()
				case <-ctx.Done():
					return
				}
			}
		}()
		return entry
	}
	systray.SetTitle("reins")
	m := &menu{}
	m.current = item("", func() {
		if live := o.Runner.Overview(); len(live) > 0 {
			o.Open(current(live).TaskID)
		}
	})
	systray.AddSeparator()
	m.pause = item("Pause", func() { o.Runner.PauseAll("paused from the tray") })
	m.resume = item("Resume", func() {
		if notifier.byPerson(ctx) {
			o.Runner.ResumeAll()
		}
	})
	item("Stop all", o.StopAll)
	m.mcp = item("Let MCP clients go on", func() {
		if notifier.byPerson(ctx) {
			o.ResumeMCP()
		}
	})
	systray.AddSeparator()
	item("Open dashboard", func() { o.Open("") })
	item("Quit", func() { o.StopAll(); o.Quit() })
	return m
}

// urgency orders the statuses by how much they want the person's eye.
var urgency = []store.Status{store.AwaitingApproval, store.Running, store.Paused, store.Queued}

func current(live []agent.Live) agent.Live {
	return slices.MinFunc(live, func(a, b agent.Live) int { return slices.Index(urgency, a.Status) - slices.Index(urgency, b.Status) })
}

func lookOf(live []agent.Live) look {
	if len(live) == 0 {
		return look{state: idle, line: "No task is running"}
	}
	task := current(live)
	l := look{state: running}
	switch task.Status {
	case store.AwaitingApproval:
		l.state = waiting
	case store.Paused:
		l.state = paused
	default:
	}
	if l.line = fmt.Sprintf("%s: %.60s", l.state, task.Title); len(live) > 1 {
		l.line += fmt.Sprintf(" (and %d more)", len(live)-1)
	}
	for _, run := range live {
		l.canResume, l.canPause = l.canResume || run.Status == store.Paused, l.canPause || run.Status != store.Paused
	}
	return l
}

// show leaves Stop all enabled always: the menu may lag behind a run that has just begun.
func (m *menu) show(l look) {
	if l == m.shown {
		return
	}
	if l.state != m.shown.state {
		systray.SetIcon(icon(l.state))
	}
	m.shown = l
	if l.mcpStopped {
		m.mcp.Show()
	} else {
		m.mcp.Hide()
	}
	systray.SetTooltip("reins: " + strings.ToLower(string(l.state)))
	m.current.SetTitle(strings.ReplaceAll(l.line, "_", "__")) // one would mark a shortcut
	for item, enabled := range map[*systray.MenuItem]bool{m.current: l.state != idle, m.pause: l.canPause, m.resume: l.canResume} {
		if enabled {
			item.Enable()
		} else {
			item.Disable()
		}
	}
}
