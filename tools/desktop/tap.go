package desktop

import (
	"context"
	"image"
)

// Tappable is a desktop on which the person's work can be recorded.
type Tappable interface {
	// Tap puts a mark with a label on the screen, and calls seen for all input until the tap is closed.
	// The calls come one at a time, in the order of the input. A slow call holds up no input.
	Tap(label string, seen func(Tapped)) (Tap, error)
}

// Tap listens to a desktop's input. It changes none of it.
type Tap interface {
	// Flush returns once seen has been called for all input so far.
	Flush(ctx context.Context) error
	// Layers tells what lies around and over the windows, and puts the mark back on top.
	Layers(windows []Window) (Layers, error)
	// Mark says where the mark is.
	Mark() Mark
	// Gone is closed when the tap has ended.
	Gone() <-chan struct{}
	Close()
}

// Mark is a border around the screen, with a label at its top.
type Mark struct {
	// Inside is the screen without the border.
	Inside, Label image.Rectangle
}

// Layers is what the screen shows beside the contents of applications' windows.
type Layers struct {
	// Popups are the open menus and lists, frontmost first.
	Popups []Window
	// Frames are the windows' bounds with their title bars and borders.
	Frames map[WindowID]image.Rectangle
	// Panels are the windows that belong to the desktop itself, such as its task bar and its background.
	Panels map[WindowID]bool
}

// TapKind is what a Tapped tells of.
type TapKind int

// The kinds of Tapped.
const (
	// KeyPressed is also sent for each repeat, and for Alt or Super if it was pressed and released alone.
	KeyPressed TapKind = iota
	ButtonPressed
	ButtonReleased
	// Dragged is a move of the pointer with a button down.
	Dragged
	// FocusGiven says that Window has the keyboard from now on.
	FocusGiven
	// Copied says that the process PID has put something on the clipboard.
	Copied
)

// Held is the modifiers that are down. AltGr is none of them, as it only chooses a character.
type Held struct{ Ctrl, Alt, Shift, Super bool }

// Tapped is one event that a tap has seen.
type Tapped struct {
	Kind TapKind
	// Key is what the key gives under the present layout, locks and modifiers. A character is in the form of KeyFor.
	Key Key
	// Base is the key's name in a shortcut: what it gives with no modifier, in a Latin layout if there is one.
	Base   Key
	Held   Held
	Button Button
	At     image.Point
	Time   uint32 // the desktop's clock, in milliseconds
	// Window is also set for a ButtonPressed in a window or a menu that has opened since the tap began.
	Window WindowID
	PID    int
	Own    bool // reins sent it
}
