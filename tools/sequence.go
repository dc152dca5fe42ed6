package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Sequence is an action that stands for several calls. The executor takes each
// of them as it takes any other, and never runs the sequence itself.
type Sequence interface {
	// Calls may be used once Check has passed.
	Calls() []Call
	// Look says what the planner is shown afterwards.
	Look() Look
}

// Call names a tool, and holds its arguments.
type Call struct {
	Tool string
	Args json.RawMessage
}

// Look is what a planner is shown after a sequence.
type Look string

// The looks.
const (
	LookAtScreen  Look = "screen"
	LookAtWindow  Look = "window"
	LookAtNothing Look = "none"
)

// StepSchema describes an argument that is a step. Its own tool's schema says the rest.
var StepSchema = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "object", AdditionalProperties: &jsonschema.Schema{}}, {Type: "string"}}}

// ErrStepForm refuses a step that is not a call.
var ErrStepForm = errors.New("a step is one tool with its arguments, as in click: {x: 10, y: 20}")

// SplitStep reads a step as a script writes it: {"tool": {arguments}}, or a tool's name alone.
func SplitStep(step json.RawMessage) (name string, args json.RawMessage, err error) {
	var entries map[string]json.RawMessage
	switch {
	case json.Unmarshal(step, &entries) == nil && len(entries) == 1:
		name = slices.Collect(maps.Keys(entries))[0]
		return name, entries[name], nil
	case len(entries) > 1:
		return "", nil, ManyTools(slices.Sorted(maps.Keys(entries)))
	case json.Unmarshal(step, &name) == nil && name != "":
		return name, nil, nil
	}
	return "", nil, ErrStepForm
}

// ManyTools refuses a step that has several names.
func ManyTools(names []string) error {
	return fmt.Errorf("this step names %s, but a step is one tool: give each tool its own step, with its arguments nested under it", strings.Join(names, " and "))
}
