package record

import (
	"image"
	"slices"
	"sort"
	"time"

	"reins/tools/desktop"
	"reins/tools/desktop/intake"
)

// timeline is all that a recording has gathered. Everything in it is dated by the events around it, and
// not by a clock, so that "before the click" is exact however busy the machine is.
type timeline struct {
	mark desktop.Mark
	// terminal has the windows that show the command which started the recording.
	terminal []desktop.WindowID

	// atStart has the windows that were there from the start.
	atStart map[desktop.WindowID]bool
	// recognize returns the text in some pixels, or "" if it cannot. It is set at the finish.
	recognize func(desktop.Frame) string

	events   []event
	looks    []*look // the last for each count of events
	readings []reading
	surveys  []survey
}

// event is a piece of input, or something else that has its place among those.
type event struct {
	desktop.Tapped
	when time.Time
	// path is where the pointer went while the button of a ButtonPressed was down.
	path []image.Point
	// clipboard is the text that a paste took, if that could be read.
	clipboard string
	// origin is that of the process PID, for programStarted.
	origin intake.Origin
}

// The kinds of event that do not come from a tap.
const (
	// programStarted is the first window of a process that began during the recording.
	programStarted desktop.TapKind = -1 - iota
	// trayUsed says that the person has opened reins's tray menu, or chosen from it.
	trayUsed
)

// span dates an observation: from events had happened when it began, and to when it ended.
// So it is surely before the event with index i if to <= i, and surely after it if from > i.
type span struct{ from, to int }

// look is the screen at one moment.
type look struct {
	span
	when time.Time
	// rested says that it began a while after the last event, so that an application has commonly reacted.
	rested  bool
	picture *picture
	// unhovered is the screen before the pointer came to where it is, if no event lies between. It may be nil.
	unhovered *picture
	pointer   image.Point
	windows   []desktop.Window // those in view, frontmost first
	// existing has all windows, also the minimized ones.
	existing map[desktop.WindowID]bool
	desktop.Layers
	// inMenus says that a menu is open, or was since the last event: a menu bar closes one before it opens the next.
	inMenus bool
	// hovered has, for each menu that the pointer has opened without a click, the point at which it did.
	hovered map[desktop.WindowID]image.Point
	focus   desktop.WindowID
	// terminals are those of the focused window. They are read only while the person types.
	terminals []intake.Terminal
}

// reading is an element that had the keyboard, with its text.
type reading struct {
	span
	// since and until are the first and the last time that it was found so.
	since, until time.Time
	window       desktop.WindowID
	element      desktop.Element
	text         desktop.Text
	multiLine    bool
	// parting says that the element had just lost the keyboard, and so has handled all its keys.
	parting bool
}

// survey is a window's elements, between two looks.
type survey struct {
	start, end *look
	window     desktop.Window
	tree       desktop.Tree
}

// lookBefore returns the last look that was complete before an event. There is always one.
func (t *timeline) lookBefore(index int) *look {
	return t.looks[max(0, sort.Search(len(t.looks), func(i int) bool { return t.looks[i].to > index })-1)]
}

// lookAt is lookBefore, but for a click in a window that opened after that look it returns the first one that has it.
func (t *timeline) lookAt(index int) *look {
	before := t.lookBefore(index)
	if !t.isTooNew(index, before) {
		return before
	}
	const soon = 4
	later := t.looks[slices.Index(t.looks, before)+1:]
	for _, l := range later[:min(soon, len(later))] {
		if !t.isTooNew(index, l) {
			return l
		}
	}
	return before
}

// isTooNew reports whether an event is a click in a window or a menu that a look lacks.
func (t *timeline) isTooNew(index int, l *look) bool {
	e := t.events[index]
	if e.Kind != desktop.ButtonPressed || e.Window == desktop.NoWindow {
		return false
	}
	_, shown := l.window(e.Window)
	_, inMenu := l.popupAt(e.At)
	// On a title bar, the window that was clicked is the window manager's frame.
	owner := l.ownerAt(e.At)
	return !shown && !inMenu && (owner.ID == desktop.NoWindow || e.At.In(owner.Bounds))
}

// looksBetween returns those that began after one event, and were complete before another.
func (t *timeline) looksBetween(after, before int) []*look {
	first := sort.Search(len(t.looks), func(i int) bool { return t.looks[i].from > after })
	end := sort.Search(len(t.looks), func(i int) bool { return t.looks[i].to > before })
	return t.looks[first:max(first, end)]
}

// readingsFrom returns those of a window that ended after one event, and began before a time.
func (t *timeline) readingsFrom(window desktop.WindowID, after, before int) (found []reading) {
	first := sort.Search(len(t.readings), func(i int) bool { return t.readings[i].to > after })
	for _, r := range t.readings[first:] {
		if r.from > before {
			break
		}
		if r.window == window {
			found = append(found, r)
		}
	}
	return found
}

// describe returns a window as it was before an event or, if it was too new for that, soon after.
func (t *timeline) describe(id desktop.WindowID, index int) desktop.Window {
	const soon = 8
	first := max(0, sort.Search(len(t.looks), func(i int) bool { return t.looks[i].to > index })-1)
	for _, l := range t.looks[first:min(first+soon, len(t.looks))] {
		if window, found := l.window(id); found {
			return window
		}
	}
	return desktop.Window{}
}

func (l *look) window(id desktop.WindowID) (desktop.Window, bool) {
	at := slices.IndexFunc(l.windows, func(w desktop.Window) bool { return w.ID == id })
	if at < 0 {
		return desktop.Window{}, false
	}
	return l.windows[at], true
}

func (l *look) popupAt(point image.Point) (desktop.Window, bool) {
	at := slices.IndexFunc(l.Popups, func(w desktop.Window) bool { return point.In(w.Bounds) })
	if at < 0 {
		return desktop.Window{}, false
	}
	return l.Popups[at], true
}

// ownerAt returns the window that a click at a point is for: for a menu, the window whose menu it is.
// It is zero for the bare desktop, and for the window manager's menus.
func (l *look) ownerAt(point image.Point) desktop.Window {
	owns := func(w desktop.Window) bool { return point.In(w.Bounds.Union(l.Frames[w.ID])) }
	if popup, found := l.popupAt(point); found {
		owns = func(w desktop.Window) bool { return w.PID == popup.PID }
		if focused, found := l.window(l.focus); found && (owns(focused) || focused.PID == 0) {
			return focused
		}
	}
	if at := slices.IndexFunc(l.windows, owns); at >= 0 {
		return l.windows[at]
	}
	return desktop.Window{}
}

// hoveredMenus returns the menus of a new look that opened from another one, while the pointer was not where it last clicked.
func (t *timeline) hoveredMenus(l *look) map[desktop.WindowID]image.Point {
	if len(t.looks) == 0 || len(l.Popups) == 0 {
		return nil
	}
	var cause event
	for _, e := range slices.Backward(t.events) {
		if e.Kind == desktop.KeyPressed || e.Kind == desktop.ButtonPressed {
			cause = e
			break
		}
	}
	last, hovered := t.looks[len(t.looks)-1], map[desktop.WindowID]image.Point{}
	moved := cause.Kind == desktop.ButtonPressed && !near(cause.At, l.pointer, clickSlack) || !near(last.pointer, l.pointer, 0)
	for _, popup := range l.Popups {
		wasOpen := slices.ContainsFunc(last.Popups, func(w desktop.Window) bool { return w.ID == popup.ID && w.Bounds.Min == popup.Bounds.Min })
		if at, found := last.hovered[popup.ID]; wasOpen && found {
			hovered[popup.ID] = at
		} else if !wasOpen && moved && last.inMenus && !l.pointer.In(popup.Bounds) {
			hovered[popup.ID] = l.pointer
		}
	}
	return hovered
}
