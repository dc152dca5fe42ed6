package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop"
)

type click struct {
	Place
	Element *int       `json:"element,omitempty" jsonschema:"a number from the latest list of elements, in place of x and y"`
	Window  string     `json:"window,omitempty" jsonschema:"a window to bring forward; x and y then count from its corner, and default to its middle"`
	Button  ButtonName `json:"button,omitempty" jsonschema:"left (the default), middle or right"`
	Count   *int       `json:"count,omitempty" jsonschema:"2 for a double click, 3 for a triple one"`
	Keys    HeldKeys   `json:"keys,omitempty" jsonschema:"keys to hold, such as ctrl+shift"`
}

func clickTool() tools.Tool {
	return tools.Define[click]("click", hitl.Input, "Click at a point, or an element.")
}

func (c click) Check(view tools.View) error {
	if c.Window != "" && c.Here {
		return errors.New("give window or here, but not both")
	}
	if c.Element != nil && (c.Window != "" || c.Here || c.X != nil || c.Y != nil) {
		return errors.New("give element or a place, but not both")
	}
	c.Here = c.Here || c.Element != nil || c.Window != "" && c.X == nil && c.Y == nil
	return cmp.Or(c.check(view), c.Button.check(), c.Keys.check(), within("count", orOne(c.Count), 1, 10), within("element", orOne(c.Element), 1, mostElements))
}

func (c click) Describe() string {
	verb := map[int]string{1: "Click", 2: "Double-click", 3: "Triple-click"}[orOne(c.Count)]
	where := c.describe()
	if c.Element != nil {
		where = fmt.Sprint("element ", *c.Element)
	}
	if c.Window != "" {
		if c.X == nil {
			where = "the middle"
		}
		where += " of the window " + tools.Quote(c.Window)
	}
	return cmp.Or(verb, fmt.Sprintf("Click %d times", orOne(c.Count))) + " " + where + c.Button.describe() + c.Keys.describe()
}

func (c click) Target(env *tools.Env) (image.Point, error) {
	at, _, err := c.locate(env)
	return at, err
}

func (c click) locate(env *tools.Env) (at image.Point, window desktop.Window, err error) {
	if c.Element != nil {
		at, err = placeOfElement(env, *c.Element)
		return at, window, err
	}
	if c.Window == "" {
		at, err = c.Place.Target(env)
		return at, window, err
	}
	if window, err = findWindow(env, c.Window, false); err != nil {
		return at, window, err
	}
	at = window.Bounds.Min.Add(window.Bounds.Size().Div(2))
	if c.X != nil {
		at = window.Bounds.Min.Add(env.View.ToScreen(image.Pt(*c.X, *c.Y)))
	}
	if !at.In(window.Bounds.Intersect(env.Seat.Desktop().Bounds())) {
		err = fmt.Errorf("that point is off the screen, or outside %s", describeWindow(window, env.View))
	}
	return at, window, err
}

func (c click) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	at, window, err := c.locate(env)
	if err == nil && c.Window != "" {
		err = env.Seat.Uncover(ctx, window, at)
	}
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{}, env.Seat.Click(ctx, at, c.Button.button(), orOne(c.Count), c.Keys.chord())
}
