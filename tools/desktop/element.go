package desktop

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
)

// ErrNoTree says that a window exposes no elements to assistive software.
var ErrNoTree = errors.New("it offers no accessibility tree")

// Accessibility reads what windows tell assistive software.
type Accessibility interface {
	// Elements lists what a window shows, in reading order, and with menus also
	// what its application has popped up. It gives up on a frozen application.
	Elements(ctx context.Context, window Window, menus bool) (Tree, error)
	Close()
}

// Tree is a window's elements.
type Tree struct {
	Elements []Element
	// Partial says that there were too many to read.
	Partial bool
	// Modal says that the application's other windows take no input while this one is open.
	Modal bool
	// Spots and Text are filled in only by FindText. Text is what the elements show, in reading order.
	Spots []Spot
	Text  string
}

// Element is something in a window that can be read or worked.
type Element struct {
	// Ref identifies the element for as long as it exists.
	Ref               string
	Role, Name, Value string
	Bounds            image.Rectangle

	Focused, Checked, Disabled bool

	// Not every platform tells the rest.

	Selected bool
	// Editable says that it takes typed text.
	Editable bool
	// InMenu says that it is in a menu or a list that has popped up.
	InMenu bool
	// InToolBar says that it is in a tool bar, where most names do not show.
	InToolBar bool
}

// The roles that code refers to. Their names are the same on every platform.
const (
	RoleButton   = "button"
	RoleField    = "field"
	RolePassword = "password"
	RoleLabel    = "label"
	RoleCell     = "table cell"
	RoleTerminal = "terminal"
	// RoleCanvas is an area that its application draws, and tells nothing of.
	RoleCanvas = "canvas"
)

var layoutRoles = []string{
	"filler", "panel", "scroll pane", "split pane", "root pane", "layered pane", "glass pane", "directory pane", "option pane", "viewport",
	"internal frame", "page tab list", "menu bar", "tool bar", "scroll bar", "separator", "ruler", "unknown", "redundant object",
}

// IsLayout reports whether elements of a role only arrange or adorn others.
func IsLayout(role string) bool { return slices.Contains(layoutRoles, role) }

var roleAliases = map[string]string{
	"push button": RoleButton, "toggle button": RoleButton,
	"entry": RoleField, "text": RoleField, "textbox": RoleField, "text box": RoleField, "text field": RoleField, "edit": RoleField,
	"password text": RolePassword, "password field": RolePassword,
	"static": RoleLabel, "static text": RoleLabel,
	"checkbox": "check box", "radio": "radio button", "combobox": "combo box", "menuitem": "menu item", "page tab": "tab", "hyperlink": "link",
	"statusbar": "status bar",
}

// Role returns reins's name for a role as a toolkit or a person calls it.
func Role(name string) string {
	name = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " "))
	if role, known := roleAliases[name]; known {
		return role
	}
	return name
}
