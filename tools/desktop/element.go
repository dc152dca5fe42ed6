package desktop

import (
	"context"
	"errors"
	"image"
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
}

// Element is something in a window that can be read or worked.
type Element struct {
	// Ref identifies the element for as long as it exists.
	Ref               string
	Role, Name, Value string
	Bounds            image.Rectangle

	Focused, Checked, Disabled bool
}

// The roles that code refers to. Their names are the same on every platform.
const (
	RoleButton   = "button"
	RoleField    = "field"
	RolePassword = "password"
	RoleLabel    = "label"
)

var roleAliases = map[string]string{
	"push button": RoleButton, "toggle button": RoleButton,
	"entry": RoleField, "text": RoleField, "textbox": RoleField, "text box": RoleField, "text field": RoleField, "edit": RoleField,
	"password text": RolePassword, "password field": RolePassword,
	"static": RoleLabel, "static text": RoleLabel,
	"checkbox": "check box", "radio": "radio button", "combobox": "combo box", "menuitem": "menu item", "page tab": "tab", "hyperlink": "link",
}

// Role returns reins's name for a role as a toolkit or a person calls it.
func Role(name string) string {
	name = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " "))
	if role, known := roleAliases[name]; known {
		return role
	}
	return name
}
