// Package batch is the tool that makes several calls in one turn.
package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"reins/tools"
)

// maxSteps bounds what one decision can set off.
const maxSteps = 100

// action is a tools.Sequence.
type action struct {
	Steps []json.RawMessage `json:"steps" jsonschema:"each a tool with its arguments, as in {\"key\":{\"keys\":\"enter\"}}"`
	After tools.Look        `json:"look,omitempty" jsonschema:"the picture afterwards: screen (the default), window or none"`
}

// Tool returns the tool.
func Tool() tools.Tool {
	tool := tools.Define[action]("batch", "", "Make several calls in order and look once. Each waits for the effect of the one before. "+
		`It ends at a failure, and at a new window that the next step does not name: before typing into a dialog, put {"wait":{"for":{"window":TITLE}}}.`)
	tool.Schema.Properties["steps"].Items = tools.StepSchema
	tool.Sequences = true
	return tool
}

// Check finds what is wrong with the form of the steps. Their own tools check the rest.
func (a action) Check(tools.View) error {
	switch {
	case len(a.Steps) == 0 || len(a.Steps) > maxSteps:
		return fmt.Errorf("steps must hold from 1 to %d, not %d", maxSteps, len(a.Steps))
	case !slices.Contains([]tools.Look{tools.LookAtScreen, tools.LookAtWindow, tools.LookAtNothing}, a.Look()):
		return fmt.Errorf("look is screen, window or none, not %q", a.After)
	}
	for i, step := range a.Steps {
		if _, _, err := tools.SplitStep(step); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func (a action) Describe() string { return fmt.Sprintf("A batch of %d steps", len(a.Steps)) }

func (action) Run(context.Context, *tools.Env) (tools.Result, error) {
	return tools.Result{}, errors.New("a batch is carried out step by step, by the executor")
}

func (a action) Calls() []tools.Call {
	calls := make([]tools.Call, len(a.Steps))
	for i, step := range a.Steps {
		calls[i].Tool, calls[i].Args, _ = tools.SplitStep(step) // Check has read it
	}
	return calls
}

func (a action) Look() tools.Look { return cmp.Or(a.After, tools.LookAtScreen) }
