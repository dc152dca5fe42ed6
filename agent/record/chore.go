package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/seat"
)

// launchWait is the longest that a program takes from the click that starts it to its first window.
const launchWait = 30 * time.Second

// isOwn reports whether a window is one from which the person works reins itself.
func (t *timeline) isOwn(window desktop.Window) bool {
	return seat.ShowsDashboard(window) || slices.Contains(t.terminal, window.ID)
}

// isForShell reports whether a gesture went to the desktop's own panels, menus or shortcuts, and not to an application.
func (t *timeline) isForShell(g gesture) bool {
	if g.kind == launching || g.kind == usingTray {
		return false
	}
	return g.window.ID == desktop.NoWindow || t.lookAt(g.first).Panels[g.window.ID] ||
		strings.Contains(g.chord, "super") || strings.HasPrefix(g.chord, "ctrl+alt+") || g.chord == "alt+f2"
}

// chore is the gestures that belong to the person's work, with warnings about what was left out.
type chore struct {
	*timeline
	kept     []gesture
	warnings []string
}

func (t *timeline) chore(locked bool) (kept []gesture, warnings []string) {
	c, all := chore{timeline: t}, t.gestures()
	for i, g := range all {
		switch {
		case g.kind == usingTray:
			c.dropWayTo(g.first)
		case g.kind == launching:
			c.addLaunch(g, all[:i], all[i+1:])
		case t.isOwn(g.window):
			now, remains := t.lookBefore(g.next).window(g.window.ID)
			if remains && !t.isOwn(now) && i+1 < len(all) && all[i+1].window.ID == now.ID {
				c.warn("what you did in the dashboard's window to get to %s is not in the script", now)
			}
		default:
			c.add(g)
		}
	}
	if locked && len(t.events) > 0 {
		c.dropWayTo(len(t.events) - 1) // or the script would lock the screen
	}
	if slices.ContainsFunc(t.events, func(e event) bool { return e.Own }) {
		c.warnings = append(c.warnings, "a task used the mouse or the keyboard during the recording, and what it did is not in the script")
	}
	return c.kept, slices.Compact(c.warnings)
}

func (c *chore) warn(format string, about desktop.Window) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, tools.Quote(about.Title)))
}

// dropWayTo takes back the gestures in the desktop's panels and menus that led up to an event.
func (c *chore) dropWayTo(index int) {
	for _, g := range slices.Backward(c.kept) {
		if !c.isForShell(g) || c.events[index].when.Sub(c.events[g.last].when) > launchWait {
			return
		}
		c.kept = c.kept[:len(c.kept)-1]
	}
}

func (c *chore) addLaunch(g gesture, earlier, later []gesture) {
	switch {
	case c.isStartedByStep(g.started, earlier):
		if n := len(c.kept); n > 0 && c.kept[n-1].next == g.first {
			c.kept[n-1].next = g.next // the window is what that gesture brought about
		}
	case c.isUsed(g.started, later):
		c.dropWayTo(g.first)
		c.kept = append(c.kept, g)
	}
}

func (c *chore) add(g gesture) {
	before, after := c.lookAt(g.first), c.lookBefore(g.next)
	switch {
	case g.kind == pressing && g.chord == "":
		c.warnings = append(c.warnings, "a key or a button for which scripts have no name was left out")
	case isOnFrame(g, before) && closes(g, before, after):
		// The window manager's button has no element, and another look in each theme.
		g.kind, g.chord, g.points, g.count = pressing, "alt+f4", nil, 1
		c.kept = append(c.kept, g)
	case isOnFrame(g, before):
		if now, remains := after.window(g.window.ID); remains && now.Bounds.Size() != g.window.Bounds.Size() || len(after.Popups) > 0 {
			c.warn("what you did on the title bar or the border of %s is not in the script", g.window)
		}
	case !onlySwitches(g, before, after):
		if c.cameUnasked(g.window, c.kept) {
			c.warn("no step opens %s, so it must be open when the script runs", g.window)
		}
		c.kept = append(c.kept, g)
	}
}

// isOnFrame reports whether a gesture began on a window's title bar or border.
func isOnFrame(g gesture, before *look) bool {
	if len(g.points) == 0 || g.window.ID == desktop.NoWindow {
		return false
	}
	_, inMenu := before.popupAt(g.points[0])
	return !inMenu && !g.points[0].In(g.window.Bounds)
}

// closes reports whether a click on a title bar has closed its window, or has made it ask about its changes.
func closes(g gesture, before, after *look) bool {
	asks := slices.ContainsFunc(after.windows, func(w desktop.Window) bool {
		return !before.existing[w.ID] && w.PID == g.window.PID && w.Kind == desktop.Dialog
	})
	return g.kind == clicking && g.button == desktop.Left && (asks || !after.existing[g.window.ID])
}

// onlySwitches reports whether a gesture did no more than go to another window. A script finds its windows by itself.
func onlySwitches(g gesture, before, after *look) bool {
	if len(g.points) == 0 {
		return strings.HasSuffix(g.chord, "+tab") && (strings.HasPrefix(g.chord, "alt+") || strings.Contains(g.chord, "super"))
	}
	if len(before.Popups)+len(after.Popups) > 0 || slices.ContainsFunc(after.windows, func(w desktop.Window) bool { return !before.existing[w.ID] }) {
		return false
	}
	return g.window.ID == desktop.NoWindow || before.Panels[g.window.ID] && g.kind == clicking && after.focus != before.focus && !after.Panels[after.focus]
}

// cameUnasked reports whether a window has opened during the recording, though none of the gestures so far can have opened it.
// That is so when a launcher asks a running application for another window.
func (t *timeline) cameUnasked(window desktop.Window, earlier []gesture) bool {
	if window.ID == desktop.NoWindow || t.atStart[window.ID] {
		return false
	}
	return !slices.ContainsFunc(earlier, func(g gesture) bool {
		opened := !t.lookBefore(g.first).existing[window.ID] && t.lookBefore(g.next).existing[window.ID]
		return g.window.PID == window.PID || g.kind == launching && g.started.PID == window.PID || opened && g.kind != typing
	})
}

// isUsed reports whether the person went on to work in a program that has started.
func (t *timeline) isUsed(started event, later []gesture) bool {
	return slices.ContainsFunc(later, func(g gesture) bool {
		return !t.isOwn(g.window) && (g.window.ID == started.Window || g.window.PID == started.PID && started.PID != 0)
	})
}

// isStartedByStep reports whether the last gesture in an application has started a program, and so will start it again.
func (t *timeline) isStartedByStep(started event, earlier []gesture) bool {
	for _, g := range slices.Backward(earlier) {
		switch {
		case g.kind == launching || g.kind == usingTray:
			continue
		case t.isForShell(g) || t.isOwn(g.window) || started.when.Sub(t.events[g.last].when) > launchWait:
			return false
		}
		// A file manager lets go of what it starts, so that only the moment connects the two.
		return slices.Contains(started.origin.Ancestors, g.window.PID) || started.origin.Orphan && (g.kind == clicking || g.chord == "enter")
	}
	return false
}
