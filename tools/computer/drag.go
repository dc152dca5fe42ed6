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
		from, rest = placeOf(locate.Way{X: new(rest[0].X), Y: new(rest[0].Y)}), rest[1:]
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
		to = new(placeOf(locate.Way{X: &rest[len(rest)-1].X, Y: &rest[len(rest)-1].Y}))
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
	var end resolvedPlace
	if d.To != nil {
		to = *d.To
		end, err = to.resolve(ctx, env)
		if err != nil {
			return s.Aim, err
		}
		rest = end.Points
	}
	if err := s.addPoints(env, rest...); err != nil || s.Recorded {
		return s.Aim, err
	}
	if len(s.Points) > 2 {
		s.Watch, s.Replay = d.recordPath(env, s.Aim)
		return s.Aim, nil
	}
	if d.To == nil {
		end.Points = s.Points[1:]
		end.Window, _ = env.Seat.IntendedWindow(ctx, &end.Points[0]) // the drag itself will report any error
	}
	s.Watch, s.Replay = d.recordEnds(watchPlace(ctx, env, from, s), watchPlace(ctx, env, to, end))
	return s.Aim, nil
}

// recordPath keeps a path's shape, relative to the window in which it starts.
func (d drag) recordPath(env *tools.Env, aim tools.Aim) (tools.Watch, func() tools.Replay) {
	w := newWatch(env, aim.Window).finished()
	replay := drag{Place: placeOf(w.before.PointIn(aim.Window, aim.Points[0]).Point), Button: d.Button, Keys: d.Keys}
	var origin image.Point
	if replay.Anchor.IsSet() {
		origin = aim.Window.Bounds.Min
	}
	for _, point := range aim.Points[1:] {
		replay.Path = append(replay.Path, []int{point.X - origin.X, point.Y - origin.Y})
	}
	return w, func() tools.Replay { return w.replay(replay) }
}

// recordEnds anchors both ends of a straight drag.
func (d drag) recordEnds(start, end *watch) (tools.Watch, func() tools.Replay) {
	both := dragWatch{watch: start, seen: afterBoth(start.seen, end.seen), done: afterBoth(start.done, end.done)}
	return both, func() tools.Replay {
		replay := start.replay(drag{Place: start.place(), To: new(end.place()), Button: d.Button, Keys: d.Keys})
		replay.Shows += "\n" + end.replay(nil).Shows
		return replay
	}
}

// dragWatch is the watch of a drag's start, which also waits for that of its end.
type dragWatch struct {
	*watch
	seen, done <-chan struct{}
}

func (d dragWatch) Seen() <-chan struct{} { return d.seen }

func (d dragWatch) Done() <-chan struct{} { return d.done }

func afterBoth(one, other <-chan struct{}) <-chan struct{} {
	both := make(chan struct{})
	go func() {
		<-one
		<-other
		close(both)
	}()
	return both
}

func (d drag) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	if _, err := uncoverTarget(ctx, env); err != nil {
		return tools.Result{}, err
	}
	return tools.Result{}, env.Seat.Drag(ctx, env.Aim.Points, d.Button.button(), d.Keys.chord())
}
