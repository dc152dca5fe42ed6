//go:build darwin

package darwin

import (
	"context"
	"strconv"
	"strings"

	"reins/tools/desktop"
)

var _ desktop.Inspector = Accessibility{}

// FocusedElement looks among all the window's elements, as an element's Ref is its place in that tree.
func (a Accessibility) FocusedElement(ctx context.Context, window desktop.Window) (desktop.Element, error) {
	return desktop.FocusedElement(ctx, struct{ desktop.Accessibility }{a}, window)
}

// ElementText returns an element's whole value.
func (Accessibility) ElementText(_ context.Context, elementRef string) (desktop.Text, error) {
	defer autoreleasePool()()
	element := elementAt(elementRef)
	if element == 0 {
		return desktop.Text{}, desktop.ErrNoText
	}
	if readElement(element).Role == desktop.RolePassword {
		return desktop.Text{}, desktop.ErrPassword
	}
	value := attribute(element, "AXValue")
	if !isA(value, "NSString") {
		return desktop.Text{}, desktop.ErrNoText
	}
	return desktop.Text{Content: textOf(value), Caret: -1}, nil
}

// elementAt follows a Ref, which is a window's number and then each child's index. It returns 0 if that leads nowhere.
func elementAt(elementRef string) ref {
	path := strings.Split(elementRef, "/")
	id, _ := strconv.Atoi(path[0]) // the menu bar's elements have no number, and no text either
	window, err := new(Display).Describe(desktop.WindowID(id))
	if err != nil {
		return 0
	}
	_, element := findWindow(window)
	for _, step := range path[1:] {
		index, err := strconv.Atoi(step)
		if element == 0 || err != nil {
			return 0
		}
		children := itemsOf(attribute(element, "AXChildren"))
		if index >= len(children) {
			return 0
		}
		element = children[index]
	}
	return element
}
