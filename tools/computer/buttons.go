package computer

import (
	"cmp"
	"context"

	"reins/hitl"
	"reins/tools"
)

type mouseDown struct {
	Place
	Button ButtonName `json:"button,omitempty" jsonschema:"left (the default), middle or right"`
}

func mouseDownTool() tools.Tool {
	return tools.Define[mouseDown]("mouse_down", hitl.Input, "Press a button and keep it down, at a point or where the pointer is.")
}

func (m mouseDown) place() Place {
	if !m.IsSet() {
		return Place{Here: true}
	}
	return m.Place
}

func (m mouseDown) Check(view tools.View) error {
	return cmp.Or(m.place().Check(view), m.Button.check())
}

func (m mouseDown) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	return aimAt(ctx, env, m.place(), func(p Place) mouseDown { m.Place = p; return m })
}

func (m mouseDown) Describe() string {
	return "Press and hold " + m.place().Describe() + m.Button.describe()
}

func (m mouseDown) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	at, err := uncoverTarget(ctx, env)
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{}, env.Seat.MouseDown(ctx, at, m.Button.button())
}

type mouseUp struct{}

func mouseUpTool() tools.Tool {
	return tools.Define[mouseUp]("mouse_up", hitl.Input, "Release the button that mouse_down pressed.")
}

func (mouseUp) Check(tools.View) error { return nil }

func (mouseUp) Describe() string { return "Release the mouse button" }

func (mouseUp) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	there, err := Place{Here: true}.resolve(ctx, env)
	return tools.Aim{Window: there.Window}, err
}

func (mouseUp) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return tools.Result{}, env.Seat.MouseUp(ctx)
}
