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

func (m mouseDown) Check(view tools.View) error {
	m.Here = m.Here || m.X == nil && m.Y == nil
	return cmp.Or(m.check(view), m.Button.check())
}

func (m mouseDown) Describe() string { return "Press and hold " + m.describe() + m.Button.describe() }

func (m mouseDown) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	at, err := m.Target(env)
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

func (mouseUp) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	return tools.Result{}, env.Seat.MouseUp(ctx)
}
