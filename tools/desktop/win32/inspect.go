//go:build windows

package win32

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"reins/tools/desktop"
)

var _ desktop.Inspector = Automation{}

// The methods that are used, by their places in uiautomationclient.h.
const (
	currentPatternAs = 14
	documentRange    = 7
	rangeText        = 12
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// FocusedElement looks among all the window's elements, as an element's Ref counts those that are like it.
func (a Automation) FocusedElement(ctx context.Context, window desktop.Window) (desktop.Element, error) {
	return desktop.FocusedElement(ctx, struct{ desktop.Accessibility }{a}, window)
}

// ElementText returns an element's whole value, or else the text of its document.
func (Automation) ElementText(ctx context.Context, ref string) (desktop.Text, error) {
	number, _, _ := strings.Cut(ref, "/")
	id, _ := strconv.ParseUint(number, 10, 64) // no window has the number 0
	return automate(ctx, func(held *objects) (desktop.Text, error) {
		tree, sources, err := readTree(held, desktop.WindowID(id))
		at := slices.IndexFunc(tree.Elements, func(e desktop.Element) bool { return e.Ref == ref })
		if err != nil || at < 0 {
			return desktop.Text{}, desktop.ErrNoText
		}
		if tree.Elements[at].Role == desktop.RolePassword {
			return desktop.Text{}, desktop.ErrPassword
		}
		content, _ := sources[at].property(propertyValue)
		// A web page's value is its address.
		if !sources[at].is(propertyHasValue) || tree.Elements[at].Role == "document" {
			content, err = documentText(held, sources[at])
		}
		if err != nil {
			return desktop.Text{}, desktop.ErrNoText
		}
		return desktop.Text{Content: lineBreaks.Replace(content), Caret: -1}, nil
	})
}

func documentText(held *objects, element *object) (string, error) {
	const textPattern, noLimit = 10014, ^uintptr(0)
	pattern, err := held.get(element, currentPatternAs, textPattern, uintptr(unsafe.Pointer(guid("{32eba289-3583-42c9-9c59-3b6d9a1e9b6a}"))))
	if err != nil {
		return "", err
	}
	whole, err := held.get(pattern, documentRange)
	if err != nil {
		return "", err
	}
	var text *uint16
	if err := whole.call(rangeText, noLimit, uintptr(unsafe.Pointer(&text))); err != nil {
		return "", err
	}
	content := windows.UTF16PtrToString(text)
	_, _, _ = proc(oleaut32, "SysFreeString").Call(uintptr(unsafe.Pointer(text)))
	return content, nil
}
