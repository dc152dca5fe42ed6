//go:build darwin

package darwin

import (
	"context"
	"errors"
	"fmt"
	"image"

	"reins/tools/desktop"
)

// List returns the ordinary windows that are on the screen.
func (*Display) List() (list []desktop.Window, _ error) {
	const onScreen, noDesktop = 1, 16
	defer autoreleasePool()()
	all, corner := send(copyWindows(onScreen|noDesktop, 0), "autorelease"), origin()
	for _, window := range itemsOf(all) {
		field := func(name string) ref { return send(window, "objectForKey:", text("kCGWindow"+name)) }
		var area rect
		if numberOf(field("Layer")) == 0 && readRect(field("Bounds"), &area) {
			list = append(list, desktop.Window{
				ID: desktop.WindowID(numberOf(field("Number"))), Title: textOf(field("Name")), App: textOf(field("OwnerName")),
				PID: numberOf(field("OwnerPID")), Bounds: area.rectangle().Sub(corner),
			})
		}
	}
	return list, nil
}

// Describe returns one of them.
func (d *Display) Describe(id desktop.WindowID) (desktop.Window, error) {
	return desktop.Describe(d.List, id)
}

// At returns the window at a point. Menus and the Dock are not seen.
func (d *Display) At(at image.Point) (desktop.WindowID, error) {
	windows, err := d.List()
	return desktop.WindowAt(windows, at).ID, err
}

// Focused returns the frontmost window of the active application.
func (d *Display) Focused() (desktop.WindowID, error) {
	defer autoreleasePool()()
	active := int(int32(send(send(send(class("NSWorkspace"), "sharedWorkspace"), "frontmostApplication"), "processIdentifier")))
	windows, err := d.List()
	for _, window := range windows {
		if window.PID == active {
			return window.ID, nil
		}
	}
	return desktop.NoWindow, err
}

// Activate raises a window, and brings its application forward.
func (d *Display) Activate(id desktop.WindowID) error {
	window, err := d.Describe(id)
	if err != nil {
		return err
	}
	defer autoreleasePool()()
	application, element := findWindow(window)
	if element == 0 || performAction(element, text("AXRaise")) != 0 {
		return errors.New("the window cannot be raised")
	}
	yes := constant("kCFBooleanTrue")
	setAttribute(element, text("AXMain"), yes) // a panel cannot be main, and raising it is enough
	// Since macOS 14 an application in the background cannot activate another through AppKit, but it can through accessibility.
	if failure := setAttribute(application, text("AXFrontmost"), yes); failure != 0 {
		return fmt.Errorf("%s cannot be brought forward (AXError %d)", window.App, failure)
	}
	return nil
}

// CatchUp asks the application something, which it answers between events. That paces the keys, and proves nothing.
func (d *Display) CatchUp(ctx context.Context, id desktop.WindowID) (bool, error) {
	if window, err := d.Describe(id); err == nil {
		defer autoreleasePool()()
		findWindow(window)
	}
	return false, context.Cause(ctx)
}
