package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/hitl"
	"reins/tools/desktop"
	"reins/tools/seat"
)

const (
	// controlWait bounds the question for the focused control, which a busy application leaves unanswered.
	controlWait = 500 * time.Millisecond
	// The most characters of a name and of a value, and the most windows, that a change spells out.
	longestName  = 80
	longestValue = 200
	mostWindows  = 4
	// terminalLines is how many of a terminal's last lines it shows.
	terminalLines = 3
)

// Mark is the desktop ahead of an action. Splashes and tooltips take no input, and are left out.
type Mark struct {
	windows []desktop.Window
	focus   desktop.Window
}

// Change is what has happened on the desktop since a Mark.
type Change struct {
	Opened, Closed []desktop.Window
	// Focus is the window that has the keyboard now. It is zero if none has.
	Focus desktop.Window
	// FocusMoved says that another window had it before, and Renamed that Focus had another title.
	FocusMoved, Renamed bool
	// Control has the keyboard in that window. It is nil if the application does not say, and holds no password's text.
	Control   *desktop.Element
	Stillness seat.Stillness
	// visible says that the run may see the screen. String is empty otherwise.
	visible bool
}

// Mark notes the windows and the focus, for ChangeSince. It does not wait for the screen.
// It ignores errors, as the action that follows meets and reports them.
func (e *Env) Mark(context.Context) Mark {
	if e.Seat == nil {
		return Mark{}
	}
	mark, _ := readMark(e.Seat.Desktop())
	return mark
}

func readMark(desk desktop.Desktop) (Mark, error) {
	windows, err := desk.List()
	if err != nil {
		return Mark{}, err
	}
	windows = slices.DeleteFunc(windows, func(w desktop.Window) bool { return w.Kind == desktop.Splash || w.Kind == desktop.Tooltip })
	id, err := desk.Focused()
	focus, _ := desk.Describe(id) // there may be none
	return Mark{windows: windows, focus: focus}, err
}

// ChangeSince waits for the last action's effects to end, and compares the desktop with before.
// A look that follows does not wait again.
func (e *Env) ChangeSince(ctx context.Context, before Mark) (Change, error) {
	if e.Seat == nil {
		return Change{}, nil
	}
	stillness, err := e.Seat.Settle(ctx)
	if err != nil {
		return Change{}, err
	}
	change, err := e.WindowsChangedSince(ctx, before)
	change.Stillness = stillness
	if err == nil && change.visible && stillness != seat.Busy {
		change.Control = e.focusedControl(ctx, change.Focus)
	}
	return change, err
}

// WindowsChangedSince is ChangeSince for a step that another follows at once. It waits only until
// the application has dealt with the last action, and leaves out Control and Stillness.
func (e *Env) WindowsChangedSince(ctx context.Context, before Mark) (Change, error) {
	if e.Seat == nil {
		return Change{}, nil
	}
	if err := e.Seat.AwaitHandled(ctx); err != nil {
		return Change{}, err
	}
	now, err := readMark(e.Seat.Desktop())
	if err != nil {
		return Change{}, err
	}
	moved := now.focus.ID != before.focus.ID
	return Change{
		Opened: without(now.windows, before.windows), Closed: without(before.windows, now.windows),
		Focus: now.focus, FocusMoved: moved, Renamed: !moved && now.focus.Title != before.focus.Title,
		visible: e.Has(hitl.Screen),
	}, nil
}

func without(windows, others []desktop.Window) []desktop.Window {
	return slices.DeleteFunc(slices.Clone(windows), func(window desktop.Window) bool {
		return slices.ContainsFunc(others, func(other desktop.Window) bool { return other.ID == window.ID })
	})
}

func (e *Env) focusedControl(ctx context.Context, window desktop.Window) *desktop.Element {
	if window.ID == desktop.NoWindow {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, controlWait)
	defer cancel()
	control, err := desktop.FocusedElement(ctx, e.Access, window)
	if err != nil {
		return nil // many windows offer no elements
	}
	switch control.Role {
	case desktop.RolePassword:
		control.Value = ""
	case desktop.RoleTerminal:
		// The value is cut after its start, and the news is at the end.
		text, _ := desktop.ElementText(ctx, e.Access, window, control.Ref) // without it, nothing is said of the text
		control.Value = text.Content
	}
	return &control
}

// String words the change in one line. It is empty if the run may not see the screen.
func (c Change) String() string {
	if !c.visible {
		return ""
	}
	var sentences []string
	if len(c.Closed) > 0 {
		sentences = append(sentences, "Closed "+nameWindows(c.Closed)+".")
	}
	if len(c.Opened) > 0 {
		sentences = append(sentences, "Opened "+nameWindows(c.Opened)+".")
	}
	if c.Renamed {
		sentences = append(sentences, "The window's title changed.")
	}
	if len(sentences) == 0 && !c.FocusMoved && c.Stillness == seat.Unchanged {
		sentences = append(sentences, stillnessWords[seat.Unchanged])
	}
	sentences = append(sentences, c.describeFocus())
	if c.Stillness == seat.Moving || c.Stillness == seat.Busy {
		sentences = append(sentences, stillnessWords[c.Stillness])
	}
	return strings.Join(sentences, " ")
}

func (c Change) describeFocus() string {
	if c.Focus.ID == desktop.NoWindow {
		return "No window has the focus."
	}
	words := "The focus is in "
	if c.FocusMoved {
		words = "The focus moved to "
	}
	words += nameWindow(c.Focus)
	if c.Control != nil && (c.Control.Name+c.Control.Value != "" || takesText(*c.Control)) {
		words += ", on " + describeControl(*c.Control)
	}
	return words + "."
}

func takesText(control desktop.Element) bool {
	return control.Editable || control.Role == desktop.RoleField || control.Role == desktop.RolePassword
}

// lastLines returns the end of a terminal's text. It cuts no line at its start, where the redactor would not know the rest of a secret.
func lastLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, " \n"), "\n")
	lines = lines[max(0, len(lines)-terminalLines):]
	for i, line := range lines {
		lines[i] = Shorten(line, longestName)
	}
	return strings.Join(lines, "\n")
}

func describeControl(control desktop.Element) string {
	words := "the " + Line(control.Role)
	if control.Name != "" {
		words += " " + Quote(Shorten(control.Name, longestName))
	}
	switch {
	case control.Role == desktop.RoleTerminal && control.Value != "":
		words += ", which ends in " + Quote(lastLines(control.Value))
	case control.Value != "":
		words += ", which holds " + Quote(Shorten(control.Value, longestValue))
	case takesText(control) && control.Role != desktop.RolePassword:
		words += ", which is empty"
	case control.Checked:
		words += ", which is checked"
	}
	return words
}

func nameWindows(windows []desktop.Window) string {
	var names []string
	for _, window := range windows[:min(len(windows), mostWindows)] {
		names = append(names, nameWindow(window))
	}
	if more := len(windows) - mostWindows; more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return strings.Join(names, " and ")
}

func nameWindow(window desktop.Window) string {
	if window.Title == "" {
		return "a window with no title"
	}
	return Quote(Shorten(window.Title, longestName))
}
