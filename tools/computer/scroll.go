package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"reins/hitl"
	"reins/tools"
	"reins/tools/locate"
)

const maxNotches = 10_000

type scroll struct {
	Place
	DX   int      `json:"dx,omitempty" jsonschema:"notches to the right; negative for left"`
	DY   int      `json:"dy,omitempty" jsonschema:"notches down; negative for up"`
	Keys HeldKeys `json:"keys,omitempty" jsonschema:"keys to hold, such as ctrl"`
}

func scrollTool() tools.Tool {
	return tools.Define[scroll]("scroll", hitl.Input, "Turn the mouse wheel at a point.")
}

func (s scroll) Check(view tools.View) error {
	if s.DX == 0 && s.DY == 0 {
		return errors.New("needs dx or dy, in notches of the wheel")
	}
	return cmp.Or(s.Place.Check(view), s.Keys.check(), checkRange("dx", s.DX, -maxNotches, maxNotches), checkRange("dy", s.DY, -maxNotches, maxNotches))
}

func (s scroll) Describe() string {
	var ways []string
	for _, way := range []struct {
		name    string
		notches int
	}{{"down", s.DY}, {"up", -s.DY}, {"right", s.DX}, {"left", -s.DX}} {
		if way.notches > 0 {
			ways = append(ways, fmt.Sprintf("%d %s", way.notches, way.name))
		}
	}
	return "Scroll " + strings.Join(ways, " and ") + " " + s.Place.Describe() + s.Keys.describe()
}

// Aim records no more than a place in the window, as what is under the pointer is about to move.
func (s scroll) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	resolved, err := s.resolve(ctx, env)
	if err == nil && !resolved.Recorded {
		w := newWatch(env, resolved.Window).finished()
		s.Place = placeOf(locate.InWindow(resolved.Points[0], resolved.Window, w.base.Window))
		resolved.Watch, resolved.Replay = w, func() tools.Replay { return w.replay(s) }
	}
	return resolved.Aim, err
}

func (s scroll) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	at, err := uncoverTarget(ctx, env)
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{}, env.Seat.Scroll(ctx, at, image.Pt(s.DX, s.DY), s.Keys.chord())
}
