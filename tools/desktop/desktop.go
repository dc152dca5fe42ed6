// Package desktop is what reins needs of an operating system's desktop. A back
// end holds only what its OS requires: the ring's delay, key names, scaling
// and the ledger all live above it.
package desktop

import (
	"context"
	"errors"
	"image"
	"iter"
)

// Desktop is a connection to one desktop. A call may block for as long as the
// desktop is frozen.
type Desktop interface {
	Input
	Keyboard
	Screen
	Overlay
	Windows
	Clipboard
	// Gone is closed when the connection is lost or closed.
	Gone() <-chan struct{}
	Close()
}

// ErrTaken says that another reins is connected to a desktop that admits only one.
var ErrTaken = errors.New("another reins already works this desktop: quit that one")

// Button is a mouse button, or a notch of the wheel.
type Button = uint8

// The buttons.
const (
	Left Button = iota + 1
	Middle
	Right
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
)

// Input sends events. They are sure to have arrived only after Sync.
type Input interface {
	Move(to image.Point) error
	Button(button Button, down bool) error
	Key(code uint32, down bool) error
	Pointer() (image.Point, error)
	// Released reports whether the button's release has taken effect, which a
	// busy window manager can hold up even after Sync.
	Released(button Button) (bool, error)
	Sync() error
}

// Keyboard reads the keymap, and undoes changes to it.
type Keyboard interface {
	// Keymap reads the layout and locks, and changes nothing.
	Keymap() (Keymap, error)
	// RestoreKeyboard undoes all that was done through the Keymap that gave saved.
	RestoreKeyboard(saved []byte) error
}

// Keymap turns keys into strokes for the length of one action.
type Keymap interface {
	// Saved is what RestoreKeyboard needs, in this process or another.
	Saved() []byte
	// Neutralize turns off CapsLock and the like.
	Neutralize() error
	// Stroke says how to press key; ok is false if Bind must come first.
	Stroke(key Key) (stroke Stroke, ok bool)
	// Bind puts as many of the coming keys as fit on spare key codes, in
	// place of those bound before. The application must have caught up first.
	Bind(coming iter.Seq[Key]) error
	// ForShortcut says that key is about to be pressed with a modifier. It changes nothing but Saved, and the next Bind.
	ForShortcut(key Key)
	// Shield keeps strokes from the window while Ctrl, Alt or Super is down,
	// so that a person's fingers cannot turn text into shortcuts. Where it can,
	// it also keeps all strokes from the other windows, should one get the focus.
	// It is used only for typing text.
	Shield(window WindowID) error
	// Shielded reports whether the last press of code was kept back. A call of Focused must have come after that press.
	Shielded(code uint32) (bool, error)
}

// Stroke is a key code, and the code of the Shift key to hold with it (or 0).
type Stroke struct{ Code, Shift uint32 }

// Screen reads the screen.
type Screen interface {
	// Bounds never waits for the desktop.
	Bounds() image.Rectangle
	// Layout is a number, never 0, that changes whenever the monitors do. It never waits either.
	Layout() uint64
	Monitors() ([]image.Rectangle, error)
	// KeepAwake starts the screen saver's countdown afresh.
	KeepAwake()
	// Capture calls use with the area's pixels, which are valid only during that call.
	Capture(area image.Rectangle, use func(Frame)) error
}

// Overlay draws the ring, which takes no input and no focus.
type Overlay interface {
	// ShowRing returns once the ring is on the screen.
	ShowRing(center image.Point) error
	RaiseRing() error
	// HideRing leaves none of the ring's pixels behind.
	HideRing() error
}

// WindowID names a top-level window.
type WindowID uint64

// NoWindow is the bare desktop.
const NoWindow WindowID = 0

// Window is a top-level window.
type Window struct {
	ID     WindowID
	Title  string
	App    string
	PID    int // 0 if the window does not say
	Bounds image.Rectangle
	Hidden bool // minimized, or on another workspace
	Kind   WindowKind
}

// WindowKind is what a window says that it is for.
type WindowKind int

// The kinds of window. A desktop that cannot tell calls all of them ordinary.
const (
	Ordinary WindowKind = iota
	Dialog
	// Splash shows while its application starts.
	Splash
	Tooltip
)

// Windows finds and focuses windows.
type Windows interface {
	// List returns the windows, frontmost first.
	List() ([]Window, error)
	Describe(id WindowID) (Window, error)
	// Focused returns the window that keys go to. It is a round trip.
	Focused() (WindowID, error)
	At(point image.Point) (WindowID, error)
	// Activate asks for the window to be raised and focused.
	Activate(id WindowID) error
	// CatchUp waits until the window has answered for all input sent so far. For a
	// window that cannot confirm this, it returns false at once.
	CatchUp(ctx context.Context, id WindowID) (told bool, err error)
}

// Buffering is a desktop whose CatchUp knows only that a window has read its input, and not that it has handled it.
type Buffering interface{ Buffers() }

// ProcessFinder is a desktop that can find a window's process more reliably than Window.PID, which the window reports itself.
type ProcessFinder interface {
	// ProcessOf returns 0 if the process is not known.
	ProcessOf(id WindowID) int
}

// Managed is a desktop whose windows are opened, closed and focused by a process other than its server.
type Managed interface {
	// ManagerProcesses returns the window manager and the compositor. Each is 0 if there is none, or if it is not known.
	ManagerProcesses() (manager, compositor int)
}

// CursorReader is a desktop that can tell what shape the pointer has.
type CursorReader interface {
	// CursorIsBusy reports whether it is an hourglass or the like.
	CursorIsBusy() bool
}

// Guarded is a desktop that lets a program send input only once its person has agreed.
type Guarded interface {
	// Admit asks for that permission if need be, and waits for the answer.
	Admit(ctx context.Context) error
}

// Clipboard holds text.
type Clipboard interface {
	// ReadClipboard returns "" if it holds no text.
	ReadClipboard(ctx context.Context) (string, error)
	WriteClipboard(text string) error
}

// LongestClipboard is the most bytes that are read from the clipboard, or written to it.
const LongestClipboard = 4 << 20

// ErrClipboardTooLong refuses text beyond LongestClipboard.
var ErrClipboardTooLong = errors.New("the clipboard's text is larger than 4 MiB")

// Watcher sees the keyboard and mouse, whichever window has them.
type Watcher interface {
	// Watch calls seen for all activity until the desktop is closed. Calls may
	// come from several goroutines, and must return quickly.
	Watch(seen func(Activity)) error
	// Reserve keeps a chord from applications, as far as it can. It fails if
	// the keyboard cannot produce the chord; owned says that another program
	// acts on it too.
	Reserve(chord []Key) (owned bool, err error)
}

// ActivityKind is what a key, a button, the pointer or the screen did.
type ActivityKind int

// The kinds of activity.
const (
	KeyDown ActivityKind = iota
	KeyUp
	ButtonDown
	ButtonUp
	Motion
	// Locked and Unlocked report that a screen locker's window has come or gone.
	Locked
	Unlocked
	// Blanked is the start of the screen saver, which may go on to lock.
	Blanked
	// ChordPressed is from a desktop that reports a reserved chord as a whole, and not its keys.
	ChordPressed
)

// Activity is one event of a keyboard or a mouse.
type Activity struct {
	Kind   ActivityKind
	Device int
	Code   uint32 // the key code or the button
	Key    Key    // what the key gives with no modifier
	Time   uint32 // the desktop's clock, in milliseconds
	Own    bool   // reins sent it
	// Echo marks a second report of the same key. It arrives even while the
	// keyboard is frozen, but names neither the device nor the sender.
	Echo  bool
	Chord []Key // for ChordPressed
	// Focus is the active window before the event took effect, if known.
	Focus WindowID
}
