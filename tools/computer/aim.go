package computer

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"reins/control"
	"reins/tools"
	"reins/tools/locate"
	"reins/tools/seat"
)

// anchorWait is how long an action waits for its anchor, unless it says otherwise.
const anchorWait = 10 * time.Second

// resolvedPlace is a place that has been found on the screen.
type resolvedPlace struct {
	tools.Aim
	// origin is the screen pixel from which the call's coordinates count.
	origin image.Point
	// match is zero unless the place has an anchor.
	match locate.Match
}

func (p Place) resolve(ctx context.Context, env *tools.Env) (r resolvedPlace, err error) {
	r.origin, r.Layout = env.View.Area.Min, env.View.Layout
	r.Recorded = locate.IsRecorded(p.Window)
	var at image.Point
	switch {
	case p.Anchor.IsSet():
		p.Way, r.match, err = p.awaitAnchor(ctx, env)
		if err != nil {
			return r, err
		}
		r.origin, at = r.match.Bounds.Min, locate.Center(r.match.Bounds)
		r.Layout, r.Window, r.Raise = env.Seat.Desktop().Layout(), r.match.Window, p.Image == ""
	case p.Here:
		r.Layout = 0
		at, err = env.Seat.Pointer()
	}
	if p.X != nil {
		at = r.toScreen(env, image.Pt(*p.X, *p.Y))
	}
	if err == nil {
		err = r.addPoints(env, at)
	}
	if err != nil {
		return r, err
	}
	if !p.Anchor.IsSet() {
		r.Window, err = env.Seat.IntendedWindow(ctx, &at)
		if err == nil {
			err = env.Seat.RefuseUnseenDialog(r.Window)
		}
	} else if p.IsWindow() && p.Size == nil && !at.In(r.Window.Bounds) {
		err = fmt.Errorf("that point is outside %s", describeWindow(r.Window, env.View, 0))
	}
	return r, err
}

func (p Place) awaitAnchor(ctx context.Context, env *tools.Env) (locate.Way, locate.Match, error) {
	limit := anchorWait
	if p.TimeoutMS != nil {
		limit = millis(*p.TimeoutMS)
	}
	control.ExtendClocks(ctx, limit)
	// Wait for the screen to settle, so that we don't match the previous page's button.
	if _, err := env.Seat.Settle(ctx); err != nil {
		return p.Way, locate.Match{}, err
	}
	way, match, err := p.Await(ctx, env, limit)
	if err == nil {
		env.Seat.Observed()
	}
	return way, match, err
}

// toScreen turns a point of the call into a screen pixel.
func (r *resolvedPlace) toScreen(env *tools.Env, p image.Point) image.Point {
	return r.origin.Add(env.View.SpanToScreen(p))
}

// addPoints refuses a point that is on no monitor, as the person could not see the ring there.
func (r *resolvedPlace) addPoints(env *tools.Env, points ...image.Point) error {
	monitors, err := env.Seat.Desktop().Monitors()
	if err != nil {
		return err
	}
	if r.Layout != 0 && r.Layout != env.Seat.Desktop().Layout() {
		return seat.ErrLayout
	}
	for _, at := range points {
		if !slices.ContainsFunc(monitors, at.In) {
			seen := env.View.FromScreen(at)
			return fmt.Errorf("%d,%d is off the screen: no monitor shows it", seen.X, seen.Y)
		}
	}
	r.Points = append(r.Points, points...)
	return nil
}

// aimAt is the Aim of an action at one place. withPlace returns that action at another place, for a script to replay.
func aimAt[A tools.Action](ctx context.Context, env *tools.Env, p Place, withPlace func(Place) A) (tools.Aim, error) {
	resolved, err := p.resolve(ctx, env)
	if err != nil || resolved.Recorded {
		return resolved.Aim, err
	}
	w := watchPlace(ctx, env, p, resolved)
	resolved.Watch = w
	resolved.Replay = func() tools.Replay { return w.replay(withPlace(w.place())) }
	return resolved.Aim, nil
}

// uncoverTarget returns the aim's first point. If the call named a window and another covers that point, it raises the named one.
func uncoverTarget(ctx context.Context, env *tools.Env) (image.Point, error) {
	at := env.Aim.Points[0]
	if env.Aim.Watch != nil {
		env.Seat.Constrain(func(c *seat.Constraints) { c.PressAfter = env.Aim.Watch.Seen() })
	}
	if !env.Aim.Raise {
		return at, nil
	}
	top, err := locate.OwnerAt(env, at)
	if err != nil || top.ID == env.Aim.Window.ID {
		return at, err
	}
	return at, env.Seat.Uncover(ctx, env.Aim.Window, at)
}
