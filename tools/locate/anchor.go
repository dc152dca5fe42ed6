package locate

import (
	"errors"
	"fmt"
	"strings"

	"reins/tools"
)

const maxLabel = 4000

// Anchor is the arguments that name something on the screen, wherever it may be.
type Anchor struct {
	Element *tools.ElementRef `json:"element,omitempty" jsonschema:"a number from the latest list of elements, or a role and a name"`
	Label   string            `json:"label,omitempty" jsonschema:"a text that shows in one spot"`
	Image   string            `json:"image,omitempty" jsonschema:"a PNG to find on the screen, as a data: URL"`
	Window  string            `json:"window,omitempty" jsonschema:"a window's title or application: the target, or where to look for it"`
}

// IsSet reports whether any of the arguments is given.
func (a Anchor) IsSet() bool { return a != Anchor{} }

// IsWindow reports whether the anchor names nothing inside a window.
func (a Anchor) IsWindow() bool { return a.Element == nil && a.Label == "" && a.Image == "" }

// Lasts reports whether the anchor names something inside a window in a way that a later run could use.
func (a Anchor) Lasts() bool { return !a.IsWindow() && (a.Element == nil || a.Element.Number == 0) }

// Check finds what is wrong with the arguments.
func (a Anchor) Check() error {
	switch e := a.Element; {
	case e != nil && a.Image != "":
		return errors.New("give element or image, but not both")
	case a.Label != "" && (e != nil || a.Image != ""):
		return errors.New("give label without element or image")
	case a.Label != "" && strings.TrimSpace(a.Label) == "":
		return errors.New("label is empty")
	case len(a.Label) > maxLabel:
		return fmt.Errorf("a text to look for may have at most %d bytes", maxLabel)
	case e != nil && e.Number > 0 && a.Window != "":
		return errors.New("an element's number needs no window")
	case e != nil && e.Near != "" && strings.TrimSpace(e.Role+e.Name) == "":
		return errors.New("near needs a role or a name beside it")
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
	case a.Label != "":
		return labelLocator{}
	case a.Image != "":
		return imageLocator{}
	}
	return windowLocator{}
}
