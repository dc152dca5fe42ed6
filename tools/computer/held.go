package computer

import (
	"fmt"
	"strings"

	"reins/tools/desktop"
	"reins/tools/keys"
)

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
