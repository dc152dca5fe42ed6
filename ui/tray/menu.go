//go:build !darwin || cgo

package tray

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/systray"

	"reins/hitl"
)

type menu struct {
	current, pause, resume, mcp *systray.MenuItem
	shown                       look
}

func newMenu(ctx context.Context, o Options, notifier *notifier) *menu {
	// A click is dropped unless somebody is receiving, so each item has a goroutine that never waits.
	item := func(label string, clicked func()) *systray.MenuItem {
		entry := systray.AddMenuItem(label, "")
		go func() {
			for {
				select {
				case <-entry.ClickedCh:
					go clicked()
				case <-ctx.Done():
					return
				}
			}
		}()
		return entry
	}
	systray.SetTitle(title)
	m := &menu{}
	m.current = item("", oncePerDoubleClick(func() {
		if live := o.Runner.Overview(); len(live) > 0 {
			o.Open(current(live).TaskID)
		}
	}))
	systray.AddSeparator()
	m.pause = item("Pause", func() { o.Runner.PauseAll("paused from the tray") })
	m.resume = item("Resume", oncePerDoubleClick(func() {
		if notifier.byPerson(ctx) {
			o.Runner.ResumeAll()
		}
	}))
	item("Stop all", o.StopAll)
	m.mcp = item("Let MCP clients go on", oncePerDoubleClick(func() {
		if notifier.byPerson(ctx) {
			o.ResumeMCP()
		}
	}))
	systray.AddSeparator()
	item("Open dashboard", oncePerDoubleClick(func() { o.Open("") }))
	item("Quit", func() { o.StopAll(); o.Quit() })
	m.show(lookOf(nil))
	return m
}

// oncePerDoubleClick drops a click that follows hard on the one before, as it was
// not meant for what has happened since. Items that stop or pause take every click.
func oncePerDoubleClick(act func()) func() {
	var last atomic.Pointer[time.Time]
	return func() {
		now := time.Now()
		if before := last.Swap(&now); before == nil || now.Sub(*before) >= hitl.TimeToSee {
			act()
		}
	}
}

// show leaves Stop all enabled always: the menu may lag behind a run that has just begun.
func (m *menu) show(l look) {
	if l == m.shown {
		return
	}
	if l.state != m.shown.state {
		systray.SetIcon(iconFile(icon(l.state)))
	}
	m.shown = l
	if l.mcpStopped {
		m.mcp.Show()
	} else {
		m.mcp.Hide()
	}
	systray.SetTooltip("reins: " + strings.ToLower(string(l.state)))
	m.current.SetTitle(strings.ReplaceAll(l.line, shortcutMark, shortcutMark+shortcutMark))
	setEnabled(m.current, l.state != idle)
	setEnabled(m.pause, l.canPause)
	setEnabled(m.resume, l.canResume)
}

func setEnabled(item *systray.MenuItem, enabled bool) {
	if enabled {
		item.Enable()
	} else {
		item.Disable()
	}
}
