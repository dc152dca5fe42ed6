package subtask

import (
	"context"
	"testing"

	"reins/tools/tooltest"
)

func TestAGoalIsHandedToTheLoopUnlessItIsEmpty(t *testing.T) {
	env := tooltest.NewEnv(t)
	env.Nest = func(_ context.Context, goal, model string) (string, error) { return model + " did " + goal, nil }
	if text, err := tooltest.Call(t.Context(), env, Tool(), `{"goal":"sums","model":"small"}`); err != nil || text != "small did sums" {
		t.Errorf("got %q, %v", text, err)
	}
	_, err := tooltest.Call(t.Context(), env, Tool(), `{"goal":" "}`)
	tooltest.WantError(t, err, "goal is empty")
}
