package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"reins/hitl"
	"reins/tools"
)

const longestPath = 10_000

type drag struct {
	X      *int       `json:"x,omitempty" jsonschema:"where the drag begins"`
	Y      *int       `json:"y,omitempty"`
	ToX    *int       `json:"to_x,omitempty" jsonschema:"where it ends"`
	ToY    *int       `json:"to_y,omitempty"`
	Path   [][]int    `json:"path,omitempty" jsonschema:"[x, y] points to pass through, in place of to_x and to_y"`
	Button ButtonName `json:"button,omitempty" jsonschema:"left (the default), middle or right"`
	Keys   HeldKeys   `json:"keys,omitempty" jsonschema:"keys to hold, such as ctrl"`
}

func dragTool() tools.Tool {
	return tools.Define[drag]("drag", hitl.Input, "Press a button at one point, and release it at another.")
}

func (d drag) points() (points []image.Point, err error) {
	if (d.X == nil) != (d.Y == nil) || (d.ToX == nil) != (d.ToY == nil) || (d.ToX == nil) == (d.Path == nil) {
		return nil, errors.New("needs x, y, to_x and to_y, or a path")
	}
	if d.X != nil {
		points = append(points, image.Pt(*d.X, *d.Y))
	}
	for _, point := range d.Path {
		if len(point) != 2 {
			return nil, errors.New("each point of a path is [x, y]")
		}
		points = append(points, image.Pt(point[0], point[1]))
	}
	if d.ToX != nil {
		points = append(points, image.Pt(*d.ToX, *d.ToY))
	}
	return points, within("the number of points", len(points), 2, longestPath)
}

func (d drag) Check(view tools.View) error {
	points, err := d.points()
	for _, point := range points {
		err = cmp.Or(err, view.Check(point))
	}
	return cmp.Or(err, d.Button.check(), d.Keys.check())
}

func (d drag) Describe() string {
	points, _ := d.points()
	from, to := points[0], points[len(points)-1]
	return fmt.Sprintf("Drag from %d,%d to %d,%d", from.X, from.Y, to.X, to.Y) + d.Button.describe() + d.Keys.describe()
}

func (d drag) Target(env *tools.Env) (image.Point, error) {
	points, _ := d.points()
	return toScreen(env, points[0])
}

func (d drag) Run(ctx context.Context, env *tools.Env) (_ tools.Result, err error) {
	path, _ := d.points()
	for i := range path {
		if path[i], err = toScreen(env, path[i]); err != nil {
			return tools.Result{}, err
		}
	}
	return tools.Result{}, env.Seat.Drag(ctx, path, d.Button.button(), d.Keys.chord())
}
