package computer

import (
	"context"
	"fmt"
	"image"

	"reins/hitl"
	"reins/tools"
)

type move struct {
	X int `json:"x" jsonschema:"pixels from the left edge"`
	Y int `json:"y" jsonschema:"pixels from the top edge"`
}

func moveTool() tools.Tool {
	return tools.Define[move]("move", hitl.Input, "Move the pointer to a point.")
}

func (m move) Check(view tools.View) error { return view.Check(image.Pt(m.X, m.Y)) }

func (m move) Describe() string { return fmt.Sprintf("Move the pointer to %d,%d", m.X, m.Y) }

func (m move) Target(env *tools.Env) (image.Point, error) { return toScreen(env, image.Pt(m.X, m.Y)) }

func (m move) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	to, err := m.Target(env)
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{}, env.Seat.Move(ctx, to)
}

type cursor struct{}

func cursorTool() tools.Tool {
	return tools.Define[cursor]("cursor", hitl.Screen, "Tell where the pointer is.")
}

func (cursor) Check(tools.View) error { return nil }

func (cursor) Describe() string { return "Find the pointer" }

func (cursor) Run(_ context.Context, env *tools.Env) (tools.Result, error) {
	at, err := env.Seat.Pointer()
	at = env.View.FromScreen(at)
	return tools.Result{Text: fmt.Sprintf("X=%d, Y=%d", at.X, at.Y)}, err
}
