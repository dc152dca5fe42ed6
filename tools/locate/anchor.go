package locate

import (
	"errors"
	"strings"

	"reins/tools"
)

// Anchor is the arguments that name something on the screen, wherever it may be.
type Anchor struct {
	Element *tools.ElementRef `json:"element,omitempty" jsonschema:"a number from the latest list of elements, or a role and a name"`
	Image   string            `json:"image,omitempty" jsonschema:"a PNG to find on the screen, as a data: URL"`
	Window  string            `json:"window,omitempty" jsonschema:"a window's title or application: the target, or where to look for it"`
}

// IsSet reports whether any of the arguments is given.
func (a Anchor) IsSet() bool { return a != Anchor{} }

// IsWindow reports whether the anchor names neither an element nor an image.
func (a Anchor) IsWindow() bool { return a.Element == nil && a.Image == "" }

// Check finds what is wrong with the arguments.
func (a Anchor) Check() error {
	switch e := a.Element; {
	case e != nil && a.Image != "":
		return errors.New("give element or image, but not both")
	case e != nil && e.Number > 0 && a.Window != "":
		return errors.New("an element's number needs no window")
	case e != nil && e.Number == 0 && (strings.TrimSpace(e.Role+e.Name) == "" || e.Nth < 0):
		return errors.New("element needs a role or a name, and nth counts from 1")
	case a.Window != "" && strings.TrimSpace(a.Window) == "":
		return errors.New("window is empty")
	}
	return nil
}

// Images implements tools.Pictured.
func (a Anchor) Images() []string {
	if a.Image == "" {
		return nil
	}
	return []string{a.Image}
}

// Describe names the anchor for a person.
func (a Anchor) Describe() string {
	text := a.locator().describe(a)
	if a.IsWindow() || a.Window == "" {
		return text
	}
	return text + " in " + windowLocator{}.describe(a)
}

func (a Anchor) locator() locator {
	switch {
	case a.Element != nil:
		return elementLocator{}
	case a.Image != "":
		return imageLocator{}
	}
	return windowLocator{}
}
