package record

import (
	"image"
	"slices"
	"time"

	"reins/tools/desktop"
)

const (
	// clickSlack is how far the pointer may slip during a click, or between those of a double click.
	clickSlack    = 5
	doubleClickMS = 400
	longPressMS   = 1500
	scrollSlack   = 60
	scrollPause   = 2 * time.Second

	buttonBack, buttonForward = 8, 9
)

type gestureKind int

const (
	clicking gestureKind = iota
	dragging
	scrolling
	// hovering opens a menu by resting the pointer on its item.
	hovering
	// typing is a run of characters and of keys that edit them.
	typing
	pressing
	launching
	usingTray
)

// gesture is one thing that the person did.
type gesture struct {
	kind gestureKind
	// first and last are the indexes of its events, and next is that of the following gesture's first, or the count of all.
	first, last, next int
	window            desktop.Window

	points  []image.Point
	button  desktop.Button
	held    desktop.Held
	count   int         // of clicks, or of presses of chord
	notches image.Point // of the wheel
	chord   string
	keys    []int // the events of typing
	started event // for launching
	// copied says that the clipboard holds what a step has put there.
	copied bool
	// notes say what could not be followed.
	notes []string
}

// grouper turns events into gestures.
type grouper struct {
	*timeline
	gestures []gesture
	// focus was given at the event focusAt.
	focus   desktop.WindowID
	focusAt int
	// copied says that the clipboard holds what a step has put there.
	copied bool
}

func (t *timeline) gestures() []gesture {
	g := grouper{timeline: t, focusAt: -1}
	for index, e := range t.events {
		switch {
		case e.Own:
		case e.Kind == desktop.FocusGiven && e.Window != desktop.NoWindow:
			g.focus, g.focusAt = e.Window, index
		case e.Kind == desktop.Copied:
			// A clipboard manager copies too, and so does a program beside the recording.
			last := g.lastGesture()
			g.copied = g.copied || last.window.ID != desktop.NoWindow && (e.PID == last.window.PID || last.window.PID == 0) && !t.isOwn(last.window)
		case e.Kind == desktop.KeyPressed:
			g.key(index, e)
		case e.Kind == desktop.ButtonPressed:
			g.button(index, e)
		case e.Kind == programStarted:
			g.launch(index, e)
		case e.Kind == trayUsed:
			g.add(gesture{kind: usingTray, first: index, last: index})
		}
	}
	for i := range g.gestures {
		g.gestures[i].next = len(t.events)
		if i+1 < len(g.gestures) {
			g.gestures[i].next = max(g.gestures[i+1].first, g.gestures[i].last+1)
		}
	}
	return g.gestures
}

func (g *grouper) add(next gesture) { g.gestures = append(g.gestures, next) }

// launch puts a program's start before the gestures in its window, which a fast person makes before any look has noticed it.
func (g *grouper) launch(index int, started event) {
	at := len(g.gestures)
	for at > 0 && g.gestures[at-1].window.ID == started.Window {
		at--
		index = g.gestures[at].first
	}
	g.gestures = slices.Insert(g.gestures, at, gesture{kind: launching, first: index, last: index, started: started})
}

// lastGesture returns one that nothing joins, if there is none.
func (g *grouper) lastGesture() *gesture {
	if len(g.gestures) == 0 {
		return &gesture{kind: usingTray}
	}
	return &g.gestures[len(g.gestures)-1]
}

func (g *grouper) focusedAt(index int) desktop.Window {
	id, l := g.focus, g.lookBefore(index)
	if l.from > g.focusAt {
		id = l.focus
	}
	window, last := g.describe(id, index), g.lastGesture()
	// A menu of the desktop takes the keys without taking the focus.
	menus := slices.Concat(l.Popups, g.lookBefore(index+1).Popups)
	if len(menus) > 0 && menus[0].PID != window.PID && (last.kind == usingTray || g.isForShell(*last)) {
		return desktop.Window{}
	}
	return window
}

func (g *grouper) key(index int, e event) {
	window, last := g.focusedAt(index), g.lastGesture()
	if isText(e.Tapped) || isEdit(e.Tapped) || isPaste(e.Tapped) && !g.copied {
		if last.kind != typing || last.window.ID != window.ID {
			g.add(gesture{kind: typing, first: index, window: window})
			last = g.lastGesture()
		}
		last.keys, last.last = append(last.keys, index), index
		return
	}
	g.press(index, chordOf(e.Tapped), window)
}

func (g *grouper) press(index int, chord string, window desktop.Window) {
	// Each Enter may lead to a screen of its own, for which the next must wait.
	if last := g.lastGesture(); last.kind == pressing && last.chord == chord && last.window.ID == window.ID && chord != "enter" && g.follows(last, index, time.Second) {
		last.count, last.last = last.count+1, index
		return
	}
	g.add(gesture{kind: pressing, first: index, last: index, window: window, chord: chord, count: 1})
}

func (g *grouper) follows(last *gesture, index int, within time.Duration) bool {
	return g.events[index].when.Sub(g.events[last.last].when) < within
}

var wheelNotches = map[desktop.Button]image.Point{desktop.WheelUp: {Y: -1}, desktop.WheelDown: {Y: 1}, desktop.WheelLeft: {X: -1}, desktop.WheelRight: {X: 1}}

func (g *grouper) button(index int, e event) {
	next := gesture{first: index, last: index, window: g.lookAt(index).ownerAt(e.At), points: []image.Point{e.At}, button: e.Button, held: e.Held, count: 1, copied: g.copied}
	last := g.lastGesture()
	alike := len(last.points) > 0 && last.button == e.Button && last.held == e.Held
	switch notch, isWheel := wheelNotches[e.Button]; {
	case isWheel && alike && near(last.points[0], e.At, scrollSlack) && g.follows(last, index, scrollPause):
		last.notches, last.last = last.notches.Add(notch), index
	case isWheel:
		next.kind, next.notches = scrolling, notch
		g.add(next)
	case e.Button == buttonBack:
		g.press(index, "alt+left", next.window)
	case e.Button == buttonForward:
		g.press(index, "alt+right", next.window)
	case e.Button > desktop.Right:
		g.press(index, "", next.window)
	default:
		g.click(next, alike)
	}
}

// click makes a click or a drag of a press, according to what followed it.
func (g *grouper) click(next gesture, likeLast bool) {
	press := g.events[next.first]
	held := slices.IndexFunc(g.events[next.first:], func(e event) bool { return e.Kind == desktop.ButtonReleased && e.Button == press.Button })
	if held < 0 {
		return // the recording ended first
	}
	next.last = next.first + held
	release, last := g.events[next.last], g.lastGesture()
	if slices.ContainsFunc(g.events[next.first+1:next.last], func(e event) bool { return e.Kind == desktop.KeyPressed || e.Kind == desktop.ButtonPressed }) {
		next.notes = append(next.notes, "something else was pressed while the button was down, which the script does afterwards")
	}
	g.addHovers(next)
	const tripleClick = 3
	menu, endsInMenu := g.lookBefore(next.last).popupAt(release.At)
	opensMenu := endsInMenu && !near(press.At, release.At, clickSlack) && !slices.ContainsFunc(g.lookBefore(next.first).Popups, func(w desktop.Window) bool { return w.ID == menu.ID })
	switch {
	case opensMenu:
		choice := next
		next.last, choice.first, choice.points, choice.button = next.first, next.last, []image.Point{release.At}, desktop.Left
		g.add(next)
		g.addHovers(choice)
		next = choice
	case !near(press.At, release.At, clickSlack) || strays(press.path, press.At, press.At):
		// A modifier that decides between moving and copying counts at the drop.
		next.kind, next.points, next.held = dragging, append(next.points, release.At), release.Held
		if strays(press.path, press.At, release.At) {
			next.notes = append(next.notes, "the pointer took a curve, and the script drags in a straight line")
		}
	case last.kind == clicking && likeLast && last.count < tripleClick && near(last.points[0], press.At, clickSlack) && press.Time-g.events[last.last].Time <= doubleClickMS:
		last.count, last.last = last.count+1, next.last
		return
	case release.Time-press.Time > longPressMS:
		next.notes = append(next.notes, "the button was held down, and the script only clicks")
	}
	g.add(next)
}

// addHovers adds a gesture for each menu that the pointer has opened on its way to a click.
func (g *grouper) addHovers(click gesture) {
	l := g.lookBefore(click.first)
	if _, inMenu := l.popupAt(click.points[0]); !inMenu {
		return
	}
	for _, popup := range slices.Backward(l.Popups) {
		if at, found := l.hovered[popup.ID]; found {
			g.add(gesture{kind: hovering, first: click.first, last: click.first, window: click.window, points: []image.Point{at}})
		}
	}
}

// strays reports whether a path goes far from the straight line between two points.
func strays(path []image.Point, from, to image.Point) bool {
	const slack = 30
	way := to.Sub(from)
	length := max(way.X, -way.X, way.Y, -way.Y)
	return slices.ContainsFunc(path, func(p image.Point) bool {
		closest := from
		if length > 0 {
			all := way.X*way.X + way.Y*way.Y
			closest = from.Add(way.Mul(min(max((p.X-from.X)*way.X+(p.Y-from.Y)*way.Y, 0), all)).Div(all))
		}
		return !near(p, closest, slack+length/3)
	})
}
