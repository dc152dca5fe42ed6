package computer

import (
	"cmp"
	"context"
	"fmt"

	"reins/hitl"
	"reins/tools"
	"reins/tools/field"
)

type click struct {
	Place
	Button ButtonName `json:"button,omitempty" jsonschema:"left (the default), middle or right"`
	Count  *int       `json:"count,omitempty" jsonschema:"2 for a double click, 3 for a triple one"`
	Keys   HeldKeys   `json:"keys,omitempty" jsonschema:"keys to hold, such as ctrl+shift"`
}

func clickTool() tools.Tool {
	return tools.Define[click]("click", hitl.Input, "Click a point, an element, an image or a window.")
}

func (c click) Check(view tools.View) error {
	return cmp.Or(c.Place.Check(view), c.Button.check(), c.Keys.check(), checkRange("count", orOne(c.Count), 1, 10))
}

func (c click) Describe() string {
	verb := map[int]string{1: "Click", 2: "Double-click", 3: "Triple-click"}[orOne(c.Count)]
	return cmp.Or(verb, fmt.Sprintf("Click %d times", orOne(c.Count))) + " " + c.Place.Describe() + c.Button.describe() + c.Keys.describe()
}

func (c click) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	return aimAt(ctx, env, c.Place, func(p Place) click { c.Place = p; return c })
}

func (c click) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	at, err := uncoverTarget(ctx, env)
	if err != nil {
		return tools.Result{}, err
	}
	notes, err := field.CommitAt(ctx, env, at, func() error {
		return env.Seat.Click(ctx, at, c.Button.button(), orOne(c.Count), c.Keys.chord())
	})
	return tools.Result{Text: notes}, err
}
