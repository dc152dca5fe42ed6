// Package subtask is the tool that hands a part of a task to a model with a history of its own.
package subtask

import (
	"context"
	"errors"
	"strings"

	"reins/tools"
)

// Action is one call of the tool.
type Action struct {
	Goal  string `json:"goal" jsonschema:"all that the helper needs to know, as it sees nothing of this conversation"`
	Model string `json:"model,omitempty" jsonschema:"leave it out"`
}

// Tool returns the tool.
func Tool() tools.Tool {
	tool := tools.Define[Action]("subtask", "", "Hand a part of the task to a helper with the same tools, and get its closing words.")
	tool.SendsInput, tool.Nests = true, true
	return tool.Looking() // its own steps do the work
}

// Check refuses an empty goal.
func (a Action) Check(tools.View) error {
	if strings.TrimSpace(a.Goal) == "" {
		return errors.New("goal is empty")
	}
	return nil
}

// Describe names the goal.
func (a Action) Describe() string { return "Subtask: " + tools.Visible(a.Goal) }

// HasValue says that a script can keep the model's closing words.
func (Action) HasValue() bool { return true }

// Run hands the goal to the loop.
func (a Action) Run(ctx context.Context, env *tools.Env) (tools.Result, error) {
	text, err := env.Nest(ctx, a.Goal, a.Model)
	return tools.Capped(text), err
}
