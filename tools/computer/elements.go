package computer

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/desktop/atspi"
)

// mostElements keeps the list within a small model's context.
const mostElements = 200

type elements struct{}

func elementsTool() tools.Tool {
	return tools.Define[elements]("elements", hitl.Screen, "List the windows, and the numbered controls and text of the focused one.")
}

func (elements) Check(tools.View) error { return nil }

func (elements) Describe() string { return "List the elements" }

func (elements) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if err := env.Seat.Quiet(ctx); err != nil {
		return tools.Result{}, err
	}
	env.Seat.Looked()
	env.Listing.Store(nil)
	listed, err := windows{}.Run(ctx, env)
	if err != nil {
		return listed, err
	}
	window, unfocused := focusedWindow(env)
	if unfocused != nil {
		return listed, nil //nolint:nilerr // with no window in front, the windows are all there is to list
	}
	found, whole, err := atspi.Elements(ctx, sessionBus(env.Environ), window.PID)
	if errors.Is(err, atspi.ErrNoTree) {
		return tools.Result{Text: listed.Text + "\nThe focused window lists no elements: " + err.Error() + "."}, nil
	} else if err != nil {
		return tools.Result{}, err
	}
	screen := env.Seat.Desktop().Bounds()
	found = slices.DeleteFunc(found, func(e atspi.Element) bool { return !e.Bounds.Overlaps(screen) })
	lines, listing := []string{listed.Text, "Elements of the focused window:"}, &tools.Listing{Window: window}
	for i, element := range found[:min(len(found), mostElements)] {
		visible := element.Bounds.Intersect(screen)
		middle := visible.Min.Add(visible.Size().Div(2))
		listing.Places = append(listing.Places, middle)
		lines = append(lines, describeElement(i+1, element, env.View.FromScreen(middle)))
	}
	if !whole || len(found) > mostElements {
		lines = append(lines, "There are more, which are not listed.")
	}
	env.Listing.Store(listing)
	return tools.Result{Text: strings.Join(lines, "\n")}, nil
}

func focusedWindow(env *tools.Env) (desktop.Window, error) {
	focus, err := env.Seat.Desktop().Focused()
	if err != nil {
		return desktop.Window{}, err
	}
	return env.Seat.Desktop().Describe(focus)
}

func sessionBus(environ []string) string {
	for _, entry := range slices.Backward(environ) {
		if address, found := strings.CutPrefix(entry, "DBUS_SESSION_BUS_ADDRESS="); found {
			return address
		}
	}
	return fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())
}

func describeElement(number int, e atspi.Element, at image.Point) string {
	line := fmt.Sprintf("[%d] %.40s %.120q", number, e.Role, e.Name)
	if e.Value != "" {
		line += fmt.Sprintf(" = %q", e.Value)
	}
	line += fmt.Sprintf(" at %d,%d", at.X, at.Y)
	for i, holds := range []bool{e.Focused, e.Checked, e.Disabled} {
		if holds {
			line += []string{", focused", ", checked", ", disabled"}[i]
		}
	}
	return line
}

// placeOfElement returns where an element of the last list is, unless its window has changed since.
func placeOfElement(env *tools.Env, number int) (image.Point, error) {
	listing := env.Listing.Load()
	if listing == nil || number > len(listing.Places) {
		return image.Point{}, fmt.Errorf("there is no element %d: use a number from the latest list of elements", number)
	}
	if now, err := env.Seat.Desktop().Describe(listing.Window.ID); err != nil || now.Hidden || now.Bounds != listing.Window.Bounds {
		return image.Point{}, errors.New("the window has moved or closed since its elements were listed: list them again")
	}
	return listing.Places[number-1], nil
}
