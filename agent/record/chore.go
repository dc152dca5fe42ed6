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
	return g.window.ID == desktop.NoWindow || t.lookBefore(g.first).Panels[g.window.ID] ||
		strings.Contains(g.chord, "super") || strings.HasPrefix(g.chord, "ctrl+alt+") || g.chord == "alt+f2"
}

// chore returns the gestures that belong to the person's chore, and warnings about what was left out.
func (t *timeline) chore(locked bool) (kept []gesture, warnings []string) {
	all := t.gestures()
	dropShell := func(before int) {
		for len(kept) > 0 && t.isForShell(kept[len(kept)-1]) && t.events[before].when.Sub(t.events[kept[len(kept)-1].last].when) < launchWait {
			kept = kept[:len(kept)-1]
		}
	}
	for i, g := range all {
		before, after := t.lookBefore(g.first), t.lookBefore(g.next)
		now, remains := after.window(g.window.ID)
		switch {
		case g.kind == usingTray:
			dropShell(g.first)
		case g.kind == launching:
			if t.needsLaunch(g, all[:i], all[i+1:]) {
				dropShell(g.first)
				kept = append(kept, g)
			} else if n := len(kept); n > 0 && kept[n-1].next == g.first {
				kept[n-1].next = g.next // the window is what that gesture brought about
			}
		case t.isOwn(g.window):
			if remains && !t.isOwn(now) && i+1 < len(all) && all[i+1].window.ID == now.ID {
				warnings = append(warnings, fmt.Sprintf("what you did in the dashboard's window to get to %s is not in the script", tools.Quote(now.Title)))
			}
		case g.kind == pressing && g.chord == "":
			warnings = append(warnings, "a key or a button for which scripts have no name was left out")
		case t.onlyArranges(g, before, after):
			if remains && now.Bounds.Size() != g.window.Bounds.Size() {
				warnings = append(warnings, fmt.Sprintf("you changed the size of %s, which the script does not", tools.Quote(now.Title)))
			}
		default:
			kept = append(kept, g)
		}
	}
	if locked && len(t.events) > 0 {
		dropShell(len(t.events) - 1) // or the script would lock the screen
	}
	if slices.ContainsFunc(t.events, func(e event) bool { return e.Own }) {
		warnings = append(warnings, "a task used the mouse or the keyboard during the recording, and what it did is not in the script")
	}
	return kept, slices.Compact(warnings)
}

// onlyArranges reports whether a gesture did no more than switch to a window, or move one. A script finds its windows by itself.
func (t *timeline) onlyArranges(g gesture, before, after *look) bool {
	if len(g.points) == 0 {
		return strings.HasSuffix(g.chord, "+tab") && (strings.HasPrefix(g.chord, "alt+") || strings.Contains(g.chord, "super"))
	}
	if len(before.Popups)+len(after.Popups) > 0 {
		return false
	}
	_, remains := after.window(g.window.ID)
	opened := slices.ContainsFunc(after.windows, func(w desktop.Window) bool { return !t.wasSeen(w.ID, g.first) })
	switch {
	case opened:
		return false
	case g.window.ID == desktop.NoWindow:
		return true
	case before.Panels[g.window.ID]:
		return g.kind == clicking && after.focus != before.focus && !after.Panels[after.focus]
	}
	return remains && !g.points[0].In(g.window.Bounds)
}

// wasSeen reports whether a window was in view at some time before an event.
func (t *timeline) wasSeen(id desktop.WindowID, index int) bool {
	for _, l := range slices.Backward(t.looks) {
		if _, found := l.window(id); found && l.to <= index {
			return true
		}
	}
	return false
}

// needsLaunch reports whether the person went on to work in a new program, and no step in another application started it.
func (t *timeline) needsLaunch(g gesture, earlier, later []gesture) bool {
	started := t.events[g.first]
	used := slices.ContainsFunc(later, func(l gesture) bool {
		return !t.isOwn(l.window) && (l.window.ID == started.Window || l.window.PID == started.PID && started.PID != 0)
	})
	if !used {
		return false
	}
	inApplication := func(e gesture) bool { return e.window.ID != desktop.NoWindow && !t.isForShell(e) && !t.isOwn(e.window) }
	for _, e := range slices.Backward(earlier) {
		switch {
		case e.kind == launching:
			continue
		case !inApplication(e) || started.when.Sub(t.events[e.last].when) > launchWait:
			return true
		}
		// A file manager lets go of what it starts, so that only the moment connects the two.
		opens := e.kind == clicking || e.chord == "enter"
		return !slices.Contains(started.origin.Ancestors, e.window.PID) && (!started.origin.Orphan || !opens)
	}
	return true
}
