package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"reins/hitl"
	"reins/tools"
	"reins/tools/locate"
)

const maxPathPoints = 10_000

type drag struct {
	Place
	ToX    *int       `json:"to_x,omitempty" jsonschema:"where it ends, counted like x and y"`
	ToY    *int       `json:"to_y,omitempty"`
	Path   [][]int    `json:"path,omitempty" jsonschema:"[x, y] points to pass through, in place of to_x and to_y"`
	To     *Place     `json:"to,omitempty" jsonschema:"an element, image or window to end at, in place of those"`
	Button ButtonName `json:"button,omitempty" jsonschema:"left (the default), middle or right"`
	Keys   HeldKeys   `json:"keys,omitempty" jsonschema:"keys to hold, such as ctrl"`
}

func dragTool() tools.Tool {
	return tools.Define[drag]("drag", hitl.Input, "Press a button at one place, and release it at another.")
}

// route returns where the drag begins, and the points after that, not counting To.
func (d drag) route() (from Place, rest []image.Point, err error) {
	ends := 0
	for _, given := range []bool{d.ToX != nil, d.Path != nil, d.To != nil} {
		if given {
			ends++
		}
	}
	if ends != 1 || (d.ToX == nil) != (d.ToY == nil) {
		return from, nil, errors.New("needs x, y, to_x and to_y, or a path")
	}
	for _, point := range d.Path {
		if len(point) != 2 {
			return from, nil, errors.New("each point of a path is [x, y]")
		}
		rest = append(rest, image.Pt(point[0], point[1]))
	}
	from = d.Place
	if !from.IsSet() && len(rest) > 0 {
		from, rest = Place{X: new(rest[0].X), Y: new(rest[0].Y)}, rest[1:]
	}
	if d.ToX != nil {
		rest = append(rest, image.Pt(*d.ToX, *d.ToY))
	}
	if d.Path != nil {
		err = checkRange("the number of points", 1+len(rest), 2, maxPathPoints)
	}
	return from, rest, err
}

func (d drag) Check(view tools.View) error {
	from, rest, err := d.route()
	err = cmp.Or(err, from.Check(view))
	for _, point := range rest {
		if !from.Anchor.IsSet() {
			err = cmp.Or(err, view.Check(point))
		}
	}
	if d.To != nil {
		err = cmp.Or(err, d.To.Check(view))
	}
	return cmp.Or(err, d.Button.check(), d.Keys.check())
}

func (d drag) Images() []string {
	if d.To == nil {
		return d.Place.Images()
	}
	return append(d.Place.Images(), d.To.Images()...)
}

func (d drag) Describe() string {
	from, rest, _ := d.route()
	to := d.To
	if to == nil {
		to = &Place{X: &rest[len(rest)-1].X, Y: &rest[len(rest)-1].Y}
	}
	through := ""
	if len(rest) > 1 {
		through = fmt.Sprint(" through ", rest[:len(rest)-1])
	}
	return fmt.Sprintf("Drag from %s to %s", from.name(), to.name()) + through + d.Button.describe() + d.Keys.describe()
}

func (d drag) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	from, rest, _ := d.route()
	s, err := from.resolve(ctx, env)
	if err != nil {
		return s.Aim, err
	}
	for i := range rest {
		rest[i] = s.toScreen(env, rest[i])
	}
	var to Place
	if d.To != nil {
		to = *d.To
		end, err := to.resolve(ctx, env)
		if err != nil {
			return s.Aim, err
		}
		rest = end.Points
	}
	if err := s.addPoints(env, rest...); err != nil {
		return s.Aim, err
	}
	s.Replay = d.record(ctx, env, from, to, s.Aim)
	return s.Aim, nil
}

// record anchors both ends of a straight drag. A path keeps its shape, relative to the window in which it starts.
func (d drag) record(ctx context.Context, env *tools.Env, from, to Place, aim tools.Aim) func() tools.Replay {
	start, last := aim.Points[0], aim.Points[len(aim.Points)-1]
	replay := drag{Button: d.Button, Keys: d.Keys}
	if len(aim.Points) > 2 {
		name := locate.WindowName(env, aim.Window)
		replay.Place = placeOf(locate.InWindow(start, aim.Window, name))
		var origin image.Point
		if replay.Anchor.IsSet() {
			origin = aim.Window.Bounds.Min
		}
		for _, point := range aim.Points[1:] {
			replay.Path = append(replay.Path, []int{point.X - origin.X, point.Y - origin.Y})
		}
		return func() tools.Replay { return tools.NewReplay("", replay, name) }
	}
	target, _ := env.Seat.IntendedWindow(ctx, &last) // the drag itself will report any error
	begins, ends := from.record(ctx, env, start, aim.Window), to.record(ctx, env, last, target)
	return func() tools.Replay {
		var name string
		end, _ := ends()
		replay.Place, name = begins()
		replay.To = &end
		return tools.NewReplay("", replay, name)
	}
}

func (d drag) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if _, err := uncoverTarget(ctx, env); err != nil {
		return tools.Result{}, err
	}
	return tools.Result{}, env.Seat.Drag(ctx, env.Aim.Points, d.Button.button(), d.Keys.chord())
}
