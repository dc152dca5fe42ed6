package computer

import (
	"context"
	"fmt"

	"reins/hitl"
	"reins/tools"
)

type move struct{ Place }

func moveTool() tools.Tool {
	return tools.Define[move]("move", hitl.Input, "Move the pointer to a point.")
}

func (m move) Describe() string { return "Move the pointer to " + m.name() }

func (m move) Aim(ctx context.Context, env *tools.Env) (tools.Aim, error) {
	return aimAt(ctx, env, m.Place, func(p Place) move { return move{p} })
}

func (m move) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	to, err := uncoverTarget(ctx, env)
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
