package computer

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/keys"
)

// Place is the arguments that say where the pointer is to act.
type Place struct {
	X    *int `json:"x,omitempty" jsonschema:"pixels from the left edge"`
	Y    *int `json:"y,omitempty" jsonschema:"pixels from the top edge"`
	Here bool `json:"here,omitempty" jsonschema:"act where the pointer is, in place of x and y"`
}

func (p Place) check(view tools.View) error {
	switch {
	case p.Here && p.X == nil && p.Y == nil:
		return nil
	case p.Here:
		return errors.New("give x and y, or here, but not both")
	case p.X == nil || p.Y == nil:
		return errors.New("needs x and y")
	}
	return view.Check(image.Pt(*p.X, *p.Y))
}

// Target returns the place in screen pixels.
func (p Place) Target(env *tools.Env) (image.Point, error) {
	if p.X == nil {
		return env.Seat.Pointer()
	}
	return toScreen(env, image.Pt(*p.X, *p.Y))
}

func toScreen(env *tools.Env, p image.Point) (image.Point, error) {
	if now := env.Seat.Desktop().Bounds().Size(); now != env.View.Screen {
		return p, fmt.Errorf("the screen's size has changed to %dx%d: take a new screenshot", now.X, now.Y)
	}
	return env.View.ToScreen(p), nil
}

func (p Place) describe() string {
	if p.X == nil {
		return "at the pointer"
	}
	return fmt.Sprintf("at %d,%d", *p.X, *p.Y)
}

// ButtonName is a mouse button as a call names it; empty is the left one.
type ButtonName string

var buttons = map[string]desktop.Button{"": desktop.Left, "left": desktop.Left, "middle": desktop.Middle, "right": desktop.Right}

func (b ButtonName) button() desktop.Button { return buttons[strings.ToLower(string(b))] }

func (b ButtonName) check() error {
	if b.button() == 0 {
		return fmt.Errorf("button must be left, middle or right, not %q", string(b))
	}
	return nil
}

func (b ButtonName) describe() string {
	if b.button() == desktop.Left {
		return ""
	}
	return " with the " + strings.ToLower(string(b)) + " button"
}

// HeldKeys is a chord to hold during a pointer action; it may be empty.
type HeldKeys string

func (h HeldKeys) check() (err error) {
	if h != "" {
		_, err = keys.Parse(string(h))
	}
	return err
}

func (h HeldKeys) chord() []desktop.Key {
	chord, _ := keys.Parse(string(h)) // checked before, or empty
	return chord
}

func (h HeldKeys) describe() string {
	if h == "" {
		return ""
	}
	return ", holding " + keys.Format(h.chord())
}
