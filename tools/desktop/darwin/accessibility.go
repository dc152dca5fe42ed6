//go:build darwin

package darwin

import (
	"context"
	"fmt"
	"strings"
	"time"

	"reins/tools/desktop"
)

const (
	answerWait = 2 * time.Second
	maxNodes   = 8000
)

var roles = map[string]string{
	"AXTextField": desktop.RoleField, "AXTextArea": desktop.RoleField, "AXStaticText": desktop.RoleLabel, "AXCheckBox": "check box",
	"AXRadioButton": "radio button", "AXPopUpButton": "combo box", "AXMenuItem": "menu item", "AXMenuBarItem": "menu", "AXCell": "table cell",
}

// attribute lasts until the end of pooled, and is 0 if there is none.
func attribute(element ref, name string) (value ref) {
	copyAttribute(element, text(name), &value)
	return send(value, "autorelease")
}

func boundsOf(element ref) rect {
	const isPoint, isSize = 1, 2
	var corner, size point
	if position, extent := attribute(element, "AXPosition"), attribute(element, "AXSize"); position != 0 && extent != 0 {
		readValue(position, isPoint, &corner)
		readValue(extent, isSize, &size)
	}
	return rect{corner.X, corner.Y, size.X, size.Y}
}

// findWindow goes by place, as nothing public links a window's number to its element.
func findWindow(window desktop.Window) (application, element ref) {
	application = send(newApplication(int32(window.PID)), "autorelease")
	setElementTimeout(application, float32(answerWait.Seconds()))
	for _, element := range itemsOf(attribute(application, "AXWindows")) {
		if boundsOf(element).rectangle().Sub(origin()) == window.Bounds {
			return application, element
		}
	}
	return application, 0
}

// Accessibility is a desktop.Accessibility that reads AX.
type Accessibility struct{}

// Close has nothing to end.
func (Accessibility) Close() {}

// Elements lists what a window shows, and with menus its application's menu bar.
func (Accessibility) Elements(ctx context.Context, window desktop.Window, menus bool) (tree desktop.Tree, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerWait, fmt.Errorf("its application has not answered for %s", answerWait))
	defer cancel()
	defer autoreleasePool()()
	application, root := findWindow(window)
	if root == 0 && ctx.Err() == nil {
		return tree, desktop.ErrNoTree
	}
	visited, corner := 0, origin()
	var walk func(parent ref, path string)
	walk = func(parent ref, path string) {
		for i, element := range itemsOf(attribute(parent, "AXChildren")) {
			visited++
			if visited > maxNodes || ctx.Err() != nil {
				return
			}
			e := readElement(element)
			e.Ref, e.Bounds = fmt.Sprint(path, "/", i), e.Bounds.Sub(corner)
			if e.Bounds.Empty() {
				continue
			}
			if e.Name != "" || e.Role == desktop.RoleField || e.Role == desktop.RolePassword {
				tree.Elements = append(tree.Elements, e)
			}
			walk(element, e.Ref)
		}
	}
	walk(root, fmt.Sprint(int(window.ID)))
	if menus {
		walk(attribute(application, "AXMenuBar"), "menu")
	}
	tree.Partial = visited > maxNodes
	return tree, context.Cause(ctx)
}

func readElement(element ref) (e desktop.Element) {
	role := textOf(attribute(element, "AXRole"))
	e.Role = roles[role]
	if e.Role == "" {
		e.Role = strings.ToLower(strings.TrimPrefix(role, "AX"))
	}
	e.Name, e.Bounds = textOf(attribute(element, "AXTitle"))+textOf(attribute(element, "AXDescription")), boundsOf(element).rectangle()
	enabled, value := attribute(element, "AXEnabled"), attribute(element, "AXValue")
	e.Focused, e.Disabled, e.Checked = numberOf(attribute(element, "AXFocused")) == 1, enabled != 0 && numberOf(enabled) == 0, numberOf(value) == 1
	e.Selected = numberOf(attribute(element, "AXSelected")) == 1
	e.Editable = !e.Disabled && (e.Role == desktop.RoleField || role == "AXComboBox")
	switch {
	case textOf(attribute(element, "AXSubrole")) == "AXSecureTextField":
		e.Role = desktop.RolePassword
	case e.Role == desktop.RoleLabel:
		e.Name = textOf(value)
	default:
		e.Value = desktop.ShortenValue(textOf(value))
	}
	return e
}
