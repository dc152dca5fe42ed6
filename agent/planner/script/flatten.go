package script

import (
	"fmt"

	"reins/tools"
)

// Flatten puts the steps of each batch in its place. A script takes no looks, so a
// batch saves it nothing, and its cursor must be able to stand between any two steps.
func (s *Script) Flatten(registry tools.Registry) error {
	tree, err := s.Tree()
	if err == nil {
		tree, err = flattened(tree, withKeywords(registry))
	}
	if err == nil && len(tree) > 0 {
		s.SetTree(tree)
	}
	return err
}

func flattened(steps []Step, registry tools.Registry) (flat []Step, err error) {
	for _, step := range steps {
		if step.Then, err = flattened(step.Then, registry); err != nil {
			return nil, err
		}
		if step.Else, err = flattened(step.Else, registry); err != nil {
			return nil, err
		}
		inner, err := stepsOf(step, registry)
		if err != nil {
			return nil, step.fault(err)
		}
		flat = append(flat, inner...)
	}
	return flat, nil
}

// stepsOf returns a batch's steps, and any other step as it is.
func stepsOf(step Step, registry tools.Registry) (steps []Step, err error) {
	if tool, _ := registry.Find(step.Tool); !tool.Sequences {
		return []Step{step}, nil
	}
	if step.As != "" {
		return nil, errNoValue(step.Tool)
	}
	_, action, err := registry.Prepare(step.Tool, step.Args, tools.View{})
	if err != nil {
		return nil, err
	}
	for _, call := range action.(tools.Sequence).Calls() {
		if tool, _ := registry.Find(call.Tool); tool.Sequences || listNames(tool.Name) != nil {
			return nil, fmt.Errorf("%s cannot be a step of a batch", tool.Name)
		}
		steps = append(steps, Step{Line: step.Line, Tool: call.Tool, Args: call.Args})
	}
	return steps, nil
}
