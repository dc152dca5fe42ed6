// Package script is the planner that follows a list of steps.
package script

import (
	"encoding/json"
	"errors"
	"fmt"

	"reins/tools"
)

// The limits on a script.
const (
	MaxBytes = 8 << 20
	MaxSteps = 100_000
)

// Script is a list of steps, each of the form {"tool": {arguments}}.
type Script struct {
	Name string `json:"name,omitempty"`
	// Goal is for a model that takes over.
	Goal string `json:"-"`
	// Settle has each step wait for the screen to settle after the one before.
	Settle bool `json:"settle,omitempty"`
	// Params have a default, or nil. Secrets have none, and stay out of the log.
	Params  map[string]*Text `json:"params,omitzero"`
	Secrets []string         `json:"secrets,omitempty"`
	// Images are PNG files, by the names that steps call them.
	Images map[string][]byte `json:"images,omitempty"`
	Steps  []json.RawMessage `json:"steps,omitzero"`
	// Lines says where each step stands in the file that it came from, nested ones too, in the order in which they are written.
	Lines []int `json:"lines,omitempty"`
}

func checkLength(steps int) error {
	switch {
	case steps == 0:
		return errors.New("the script has no steps")
	case steps > MaxSteps:
		return fmt.Errorf("the script has %d steps, and the limit is %d: split it", steps, MaxSteps)
	}
	return nil
}

// Step returns the tool and the arguments of the nth step of the outermost list, from 1, with no values filled in.
func (s Script) Step(position int) (tool string, args json.RawMessage) {
	tool, args, _ = tools.SplitStep(s.Steps[position-1]) // New reports what is wrong with a step
	return Fold(tool), args
}
