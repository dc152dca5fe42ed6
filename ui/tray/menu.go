//go:build !darwin || cgo

package tray

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"fyne.io/systray"

	"reins/agent/record"
	"reins/hitl"
)

type menu struct {
	current, pause, resume, mcp *systray.MenuItem
	record                      *systray.MenuItem
	shown                       appearance
}

func newMenu(ctx context.Context, o Options, notifier *notifier) *menu {
	// A click is dropped unless somebody is receiving, so each item has a goroutine that never waits.
	item := func(label string, clicked func()) *systray.MenuItem {
		entry := systray.AddMenuItem(label, "")
		go func() {
			for {
				select {
				case _, open := <-entry.ClickedCh:
					if !open {
						return // the item was removed
					}
					o.Recorder.TrayUsed()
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
			o.Open(mostUrgent(live).TaskID)
		}
	}))
	systray.AddSeparator()
	m.pause = item("Pause", func() { o.Runner.PauseAll("paused from the tray") })
	m.resume = item("Resume", oncePerDoubleClick(func() {
		if notifier.checkClickIsHuman(ctx) {
			o.Runner.ResumeAll()
		}
	}))
	item("Stop all", o.StopAll)
	m.mcp = item("Let MCP clients go on", oncePerDoubleClick(func() {
		if notifier.checkClickIsHuman(ctx) {
			o.ResumeMCP()
		}
	}))
	systray.AddSeparator()
	item("Open dashboard", oncePerDoubleClick(func() { o.Open("") }))
	m.record = item(recordLabels[record.None], oncePerDoubleClick(func() {
		if notifier.checkClickIsHuman(ctx) {
			advanceRecording(ctx, o, notifier)
		}
	}))
	item("Quit", func() { o.StopAll(); o.Quit() })
	m.show(appearanceOf(nil).with(record.None))
	go func() {
		for {
			select {
			case <-systray.TrayOpenedCh:
				o.Recorder.TrayUsed()
			case <-ctx.Done():
				return
			}
		}
	}()
	return m
}

// oncePerDoubleClick drops a click that comes right after another, as the person
// cannot have seen the first one's effect yet. Items that stop or pause take every click.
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
func (m *menu) show(a appearance) {
	if a == m.shown {
		return
	}
	if a.state != m.shown.state {
		systray.SetIcon(iconFile(icon(a.state)))
	}
	m.shown = a
	if a.mcpStopped {
		m.mcp.Show()
	} else {
		m.mcp.Hide()
	}
	systray.SetTooltip("reins: " + strings.ToLower(string(a.state)))
	m.current.SetTitle(strings.ReplaceAll(a.line, shortcutMark, shortcutMark+shortcutMark))
	m.record.SetTitle(recordLabels[a.recording])
	setEnabled(m.current, a.state != idle && a.state != recording)
	setEnabled(m.pause, a.canPause)
	setEnabled(m.resume, a.canResume)
}

func setEnabled(item *systray.MenuItem, enabled bool) {
	if enabled {
		item.Enable()
	} else {
		item.Disable()
	}
}
