package seat

import (
	"slices"

	"reins/tools/desktop"
)

// actionKind says what an action can be expected to lead to. A greater one may lead to all that a lesser one does.
type actionKind int

const (
	// passive need not change anything, as when the pointer moves.
	passive actionKind = iota
	// edit should change the screen, as typing and scrolling do.
	edit
	// command may also open or close a window, or ask a server, as a click and a shortcut do.
	command
	// confirm is a command by a key that presses a button, such as Enter.
	confirm
	// start has started a program.
	start
)

// editingKeys change a field or move about in a window. Space and Delete are not among them, as they also press buttons and delete files.
var editingKeys = []desktop.Key{
	desktop.Tab, desktop.Backspace, desktop.Home, desktop.End, desktop.PageUp, desktop.PageDown,
	desktop.ArrowLeft, desktop.ArrowUp, desktop.ArrowRight, desktop.ArrowDown,
}

// kindOfChord says what a chord may lead to.
func kindOfChord(chord []desktop.Key) actionKind {
	isCommand := func(key desktop.Key) bool {
		return key.Modifier() != desktop.Shift && !slices.Contains(editingKeys, key) && (!key.IsCharacter() || key == ' ')
	}
	last := chord[len(chord)-1]
	switch {
	case isEnter(last), last == ' ', chord[0].Modifier() == desktop.Alt && last.IsCharacter():
		return confirm
	case slices.ContainsFunc(chord, isCommand):
		return command
	}
	return edit
}

// kindOfText says what typing a text may lead to.
func kindOfText(text []rune) actionKind {
	if slices.Contains(text, '\n') {
		return confirm
	}
	return edit
}
