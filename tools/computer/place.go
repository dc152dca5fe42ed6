package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"reins/control"
	"reins/tools"
	"reins/tools/seat"
)

// Place is the arguments that say where the pointer is to act.
type Place struct {
	Anchor
	X         *int `json:"x,omitempty" jsonschema:"pixels from the left edge: of the element, image or window if one is given, whose middle is the default"`
	Y         *int `json:"y,omitempty" jsonschema:"pixels from the top edge"`
	Here      bool `json:"here,omitempty" jsonschema:"act where the pointer is"`
	TimeoutMS *int `json:"timeout_ms,omitempty" jsonschema:"how long to wait for the element, image or window"`
}

func (p Place) isSet() bool { return p != Place{} }

func (p Place) check(view tools.View) error {
	switch {
	case p.Here && (p.X != nil || p.Y != nil || p.Anchor.isSet()):
		return errors.New("give here or a place, but not both")
	case (p.X == nil) != (p.Y == nil):
		return errors.New("needs x and y")
	case p.Anchor.isSet():
		return cmp.Or(p.Anchor.check(), within("timeout_ms", orOne(p.TimeoutMS), 0, longestMS))
	case p.Here:
		return nil
	case p.X == nil:
		return errors.New("needs x and y, an element, an image or a window")
	}
	return view.Check(image.Pt(*p.X, *p.Y))
}

// describe has "at" before a point, and nothing before an anchor.
func (p Place) describe() string {
	switch {
	case p.Here:
		return "at the pointer"
	case p.X == nil:
		return p.Anchor.describe()
	case p.Anchor.isSet():
		return fmt.Sprintf("at %d,%d of %s", *p.X, *p.Y, p.Anchor.describe())
	}
	return fmt.Sprintf("at %d,%d", *p.X, *p.Y)
}

// name is describe for use after "from" or "to".
func (p Place) name() string { return strings.TrimPrefix(p.describe(), "at ") }

// spot is a place that has been found.
type spot struct {
	tools.Aim
	// origin is the screen pixel from which the call's coordinates count.
	origin image.Point
}

func (p Place) find(ctx context.Context, env *tools.Env) (s spot, err error) {
	s.origin, s.Layout = env.View.Area.Min, env.View.Layout
	var at image.Point
	switch {
	case p.Anchor.isSet():
		var anchor found
		if anchor, err = p.awaitAnchor(ctx, env); err != nil {
			return s, err
		}
		s.origin, s.Layout, s.Window, s.Raise = anchor.bounds.Min, env.Seat.Desktop().Layout(), anchor.window, p.Image == ""
		at = middle(anchor.bounds)
	case p.Here:
		s.Layout = 0
		at, err = env.Seat.Pointer()
	}
	if p.X != nil {
		at = s.offset(env, image.Pt(*p.X, *p.Y))
	}
	if err == nil {
		err = s.add(env, at)
	}
	if err == nil && !p.Anchor.isSet() {
		s.Window, err = env.Seat.IntendedWindow(ctx, &at)
	} else if err == nil && p.Element == nil && p.Image == "" && !at.In(s.Window.Bounds) {
		err = fmt.Errorf("that point is outside %s", describeWindow(s.Window, env.View, 0))
	}
	return s, err
}

func (p Place) awaitAnchor(ctx context.Context, env *tools.Env) (found, error) {
	limit := anchorWait
	if p.TimeoutMS != nil {
		limit = millis(*p.TimeoutMS)
	}
	control.ExtendClocks(ctx, limit)
	// Or the last page's button of the same name could be taken for it.
	if _, err := env.Seat.Settle(ctx); err != nil {
		return found{}, err
	}
	anchor, err := p.await(ctx, env, limit, false)
	if err == nil {
		env.Seat.Observed()
	}
	return anchor, err
}

func (s *spot) offset(env *tools.Env, p image.Point) image.Point {
	return s.origin.Add(env.View.SpanToScreen(p))
}

// add refuses a point that the person could not see the ring at.
func (s *spot) add(env *tools.Env, points ...image.Point) error {
	monitors, err := env.Seat.Desktop().Monitors()
	if err != nil {
		return err
	}
	if s.Layout != 0 && s.Layout != env.Seat.Desktop().Layout() {
		return seat.ErrLayout
	}
	for _, at := range points {
		if !slices.ContainsFunc(monitors, at.In) {
			seen := env.View.FromScreen(at)
			return fmt.Errorf("%d,%d is off the screen: no monitor shows it", seen.X, seen.Y)
		}
	}
	s.Points = append(s.Points, points...)
	return nil
}

// aimAt is the Aim of an action at one place. replay gives that action at another.
func aimAt(ctx context.Context, env *tools.Env, p Place, replay func(p Place, window string) tools.Replay) (tools.Aim, error) {
	s, err := p.find(ctx, env)
	if err == nil {
		anchored := record(ctx, env, p, s.Points[0], s.Window)
		s.Replay = func() tools.Replay { return replay(anchored()) }
	}
	return s.Aim, err
}

// reach returns the aim's first point, once nothing covers a window that was named.
func reach(ctx context.Context, env *tools.Env) (image.Point, error) {
	at := env.Aim.Points[0]
	if !env.Aim.Raise {
		return at, nil
	}
	top, err := ownerAt(env, at)
	if err != nil || top.ID == env.Aim.Window.ID {
		return at, err
	}
	return at, env.Seat.Uncover(ctx, env.Aim.Window, at)
}
