package computer

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"reflect"
	"strings"

	"reins/tools"
	"reins/tools/locate"
)

// Place is the arguments that say where the pointer is to act.
type Place struct {
	locate.Target
	Here      bool `json:"here,omitempty" jsonschema:"act where the pointer is"`
	TimeoutMS *int `json:"timeout_ms,omitempty" jsonschema:"how long to wait for the place"`
}

func placeOf(way locate.Way) Place { return Place{Target: locate.Target{Way: way}} }

// IsSet reports whether any of the arguments is given.
func (p Place) IsSet() bool { return !reflect.ValueOf(p).IsZero() }

// Check finds what is wrong with the arguments.
func (p Place) Check(view tools.View) error {
	switch {
	case p.Here && (p.X != nil || p.Y != nil || p.Anchor.IsSet()):
		return errors.New("give here or a place, but not both")
	case (p.X == nil) != (p.Y == nil):
		return errors.New("needs x and y")
	case p.Anchor.IsSet() || p.Or != nil || p.Size != nil:
		return cmp.Or(p.Target.Check(), checkRange("timeout_ms", orOne(p.TimeoutMS), 0, maxMS))
	case p.Here:
		return nil
	case p.X == nil:
		return errors.New("needs x and y, an element, a label, an image or a window")
	}
	return view.Check(image.Pt(*p.X, *p.Y))
}

// Describe puts "at" before a point, and nothing before an anchor.
func (p Place) Describe() string {
	switch {
	case p.Here:
		return "at the pointer"
	case p.X == nil:
		return p.Anchor.Describe()
	case p.Anchor.IsSet():
		return fmt.Sprintf("at %d,%d of %s", *p.X, *p.Y, p.Anchor.Describe())
	}
	return fmt.Sprintf("at %d,%d", *p.X, *p.Y)
}

// name is Describe for use after "from" or "to".
func (p Place) name() string { return strings.TrimPrefix(p.Describe(), "at ") }
