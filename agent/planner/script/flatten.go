package script

import (
	"encoding/json"
	"fmt"

	"reins/tools"
)

// Flatten puts the steps of each batch in its place. A script takes no looks, so a
// batch saves it nothing, and its cursor must be able to stand between any two steps.
func (s *Script) Flatten(registry tools.Registry) error {
	var steps []json.RawMessage
	var lines []int
	for i, step := range s.Steps {
		inner, err := stepsOf(step, registry)
		if err != nil {
			return fmt.Errorf("%s: %w", s.place(i), err)
		}
		steps = append(steps, inner...)
		for range inner {
			if i < len(s.Lines) {
				lines = append(lines, s.Lines[i])
			}
		}
	}
	if len(steps) > 0 {
		s.Steps, s.Lines = steps, lines
	}
	return nil
}

// stepsOf returns a batch's steps, and any other step as it is.
func stepsOf(step json.RawMessage, registry tools.Registry) (steps []json.RawMessage, err error) {
	name, args, _ := tools.SplitStep(step) // New reports what is wrong with a step
	if tool, _ := registry.Find(name); !tool.Sequences {
		return []json.RawMessage{step}, nil
	}
	_, action, err := registry.Prepare(name, args, tools.View{})
	if err != nil {
		return nil, err
	}
	for _, call := range action.(tools.Sequence).Calls() {
		if tool, _ := registry.Find(call.Tool); tool.Sequences {
			return nil, fmt.Errorf("%s cannot be a step of a batch", tool.Name)
		}
		written, _ := json.Marshal(map[string]json.RawMessage{call.Tool: call.Args}) // they were just read from JSON
		steps = append(steps, written)
	}
	return steps, nil
}
