package atspi

import (
	"errors"
	"strings"

	"github.com/godbus/dbus/v5"
)

var errNotScrolled = errors.New("its scroll bar does not move")

// terminal reads a terminal with its scroll-back. It tells only of the rows in view,
// so its scroll bar is moved a screenful at a time, and then put back.
func (r *reading) terminal(terminal *part) string {
	screen := func() string {
		text, _ := r.textOf(terminal.node, wholeText)
		return text
	}
	bar, _ := terminal.scrollBars()
	var top, was, bottom float64
	if bar != nil {
		r.call(bar.node, property, &top, valueInterface, "MinimumValue")
		r.call(bar.node, property, &was, valueInterface, "CurrentValue")
		r.call(bar.node, property, &bottom, valueInterface, "MaximumValue")
	}
	rowHeight := r.textBounds(terminal.node, 0, 1).Dy()
	if bar == nil || bottom > top && rowHeight == 0 {
		r.Omitted = "Only the lines in view were read, as the terminal has no scroll bar to reach others by."
	}
	if bottom <= top || rowHeight == 0 {
		return strings.TrimRight(screen(), " \n")
	}
	scrollTo := func(row float64) error {
		return r.options.Scroll(func() error {
			if !r.callFor(bar.node, "org.freedesktop.DBus.Properties.Set", nil, valueInterface, "CurrentValue", dbus.MakeVariant(row)) {
				return errNotScrolled
			}
			return nil
		})
	}
	rows := float64(max(1, r.bounds(terminal.node).Dy()/rowHeight))
	var text strings.Builder
	for row := top; r.failure == nil; row = min(row+rows, bottom) {
		r.failure = scrollTo(row)
		if row == bottom {
			text.WriteString(screen())
			break
		}
		// The last screenful begins inside the one before it.
		text.WriteString(r.firstRows(terminal.node, int(min(rows, bottom-row))))
	}
	if r.failure == nil {
		r.failure = scrollTo(was)
	}
	return strings.TrimRight(text.String(), " \n")
}

// firstRows returns the text of a terminal's first rows in view. A long line takes several.
func (w *walk) firstRows(terminal node, count int) string {
	const lineStart = uint32(5)
	var text string
	var start, end int32
	for range count {
		w.callFor(terminal, textInterface+".GetTextAtOffset", []any{&text, &start, &end}, end, lineStart)
	}
	return w.textBetween(terminal, 0, end)
}
