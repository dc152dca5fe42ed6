//go:build windows

package win32

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

const (
	answerWait  = 2 * time.Second
	maxElements = 8000
)

// Automation is a desktop.Accessibility that reads UI Automation.
type Automation struct{}

// Close has nothing to end: each reading has a client of its own.
func (Automation) Close() {}

// The methods that are used, by their places in uiautomationclient.h.
const (
	elementFromHandle       = 6
	createCacheRequest      = 20
	createPropertyCondition = 23

	addProperty = 3

	findAllBuildCache = 8
	cachedProperty    = 12
	cachedRectangle   = 75

	arrayLength  = 3
	arrayElement = 4
)

// The properties.
const (
	propertyRectangle = 30001
	propertyType      = 30003
	propertyName      = 30005
	propertyFocused   = 30008
	propertyFocusable = 30009
	propertyEnabled   = 30010
	propertyID        = 30011
	propertyPassword  = 30019
	propertyOffscreen = 30022
	propertyHasValue  = 30043
	propertyValue     = 30045
	propertyReadOnly  = 30046
	propertySelected  = 30079
	propertyToggle    = 30086
)

// roles are those of the control types, from 50000 on.
var roles = []string{
	"button", "calendar", "check box", "combo box", "field", "link", "image", "list item", "list", "menu", "menu bar", "menu item", "progress bar",
	"radio button", "scroll bar", "slider", "spin button", "status bar", "tab list", "tab", "label", "tool bar", "tool tip", "tree", "tree item",
	"custom", "group", "thumb", "table", "table cell", "document", "button", "window", "panel", "header", "header item", "table", "title bar", "separator",
}

type variant struct {
	kind  uint16
	value uintptr
	_     uintptr
}

const (
	variantNumber = 3
	variantText   = 8
	variantTruth  = 11
)

// property returns a cached property, as whichever of the two it is.
func (o *object) property(id uintptr) (text string, number int) {
	var v variant
	switch err := o.call(cachedProperty, id, uintptr(unsafe.Pointer(&v))); {
	case err != nil:
		return "", 0
	case v.kind == variantText && v.value != 0:
		text = windows.UTF16PtrToString(at[uint16](v.value))
	case v.kind == variantNumber:
		number = int(int32(v.value))
	case v.kind == variantTruth:
		number = int(v.value & 1)
	}
	_, _, _ = proc(oleaut32, "VariantClear").Call(uintptr(unsafe.Pointer(&v)))
	return text, number
}

func (o *object) is(id uintptr) bool {
	_, number := o.property(id)
	return number == 1
}

// automate gives up on a frozen application.
func automate[T any](ctx context.Context, work func(*objects) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerWait, fmt.Errorf("its application has not answered for %s", answerWait))
	defer cancel()
	return withCOM(ctx, windows.COINIT_MULTITHREADED, work)
}

// Elements lists what a window shows. Its open menus are among its descendants.
func (Automation) Elements(ctx context.Context, window desktop.Window, _ bool) (desktop.Tree, error) {
	return automate(ctx, func(held *objects) (desktop.Tree, error) {
		tree, _, err := readTree(held, window.ID)
		if err != nil {
			return tree, fmt.Errorf("%w: %w", desktop.ErrNoTree, err)
		}
		return tree, nil
	})
}

// readTree also returns the object of each element.
func readTree(held *objects, window desktop.WindowID) (tree desktop.Tree, sources []*object, err error) {
	client, err := held.create("{ff48dba4-60ef-4201-aa87-54103eef594e}", "{30cbe57d-d9d0-452a-ab13-7ac5ac4825ee}")
	if err != nil {
		return tree, nil, errors.New("this system has no UI Automation")
	}
	root, rootErr := held.get(client, elementFromHandle, uintptr(window))
	cache, cacheErr := held.get(client, createCacheRequest)
	inView, conditionErr := held.get(client, createPropertyCondition, propertyOffscreen, uintptr(unsafe.Pointer(&variant{kind: variantTruth})))
	if err := errors.Join(rootErr, cacheErr, conditionErr); err != nil {
		return tree, nil, err
	}
	for _, id := range []uintptr{propertyRectangle, propertyType, propertyName, propertyFocused, propertyFocusable, propertyEnabled, propertyID, propertyPassword, propertyValue, propertyToggle,
		propertyHasValue, propertyReadOnly, propertySelected} {
		_ = cache.call(addProperty, id) // one that is missing reads as nothing
	}
	const descendants = 4
	found, err := held.get(root, findAllBuildCache, descendants, uintptr(unsafe.Pointer(inView)), uintptr(unsafe.Pointer(cache)))
	var count int32
	if err == nil {
		err = found.call(arrayLength, uintptr(unsafe.Pointer(&count)))
	}
	alike := map[string]int{}
	for i := range min(count, maxElements) {
		if o, err := held.get(found, arrayElement, uintptr(i)); err == nil {
			if e, listed := o.element(); listed {
				alike[e.Ref]++
				e.Ref = fmt.Sprintf("%d/%s%d", window, e.Ref, alike[e.Ref])
				tree.Elements, sources = append(tree.Elements, e), append(sources, o)
			}
		}
	}
	tree.Partial = count > maxElements
	return tree, sources, err
}

func (o *object) element() (e desktop.Element, listed bool) {
	is := o.is
	var area windows.Rect
	_ = o.call(cachedRectangle, uintptr(unsafe.Pointer(&area))) // it then stays empty
	e.Name, _ = o.property(propertyName)
	e.Bounds, e.Focused, e.Checked, e.Disabled = rectangle(area), is(propertyFocused), is(propertyToggle), !is(propertyEnabled)
	e.Selected, e.Editable = is(propertySelected), is(propertyHasValue) && !is(propertyReadOnly)
	const firstType = 50000
	if _, kind := o.property(propertyType); is(propertyPassword) {
		e.Role = desktop.RolePassword
	} else if kind >= firstType && kind < firstType+len(roles) {
		value, _ := o.property(propertyValue)
		e.Role, e.Value = roles[kind-firstType], desktop.ShortenValue(value)
	}
	id, _ := o.property(propertyID)
	e.Ref = e.Role + "/" + id + "/" + e.Name + "/"
	return e, !e.Bounds.Empty() && (e.Name != "" || is(propertyFocusable))
}
