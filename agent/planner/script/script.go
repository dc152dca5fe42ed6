// Package script is the planner that follows a list of steps.
package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/tools"
)

// The limits on a script.
const (
	MostBytes = 8 << 20
	MostSteps = 100_000
)

// Script is a list of steps, each of the form {"tool": {arguments}}.
type Script struct {
	Name  string            `json:"name,omitempty"`
	Steps []json.RawMessage `json:"steps,omitzero"`
	// Lines says where each step stands in the file that it came from.
	Lines []int `json:"lines,omitempty"`
}

// place names a step for a message.
func (s Script) place(index int) string {
	if index < len(s.Lines) {
		return fmt.Sprintf("line %d (step %d)", s.Lines[index], index+1)
	}
	return fmt.Sprintf("step %d", index+1)
}

func checkLength(steps int) error {
	switch {
	case steps == 0:
		return errors.New("the script has no steps")
	case steps > MostSteps:
		return fmt.Errorf("the script has %d steps, and the limit is %d: split it", steps, MostSteps)
	}
	return nil
}

// Planner hands out a script's steps one by one.
type Planner struct {
	script Script
	calls  []planner.Call
	next   int
	uses   map[string]bool
}

// New checks the whole script, and returns a planner that begins after skip steps.
func New(s Script, skip int, registry tools.Registry, view tools.View) (*Planner, error) {
	if err := checkLength(len(s.Steps)); err != nil {
		return nil, err
	}
	p := &Planner{script: s, calls: make([]planner.Call, len(s.Steps)), next: skip, uses: map[string]bool{}}
	for i, step := range s.Steps {
		var tool tools.Tool
		name, args, err := split(step)
		if err == nil {
			tool, _, err = registry.Prepare(name, args, view)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.place(i), err)
		}
		p.calls[i], p.uses[tool.Name] = planner.Call{Tool: tool.Name, Args: args, Position: i + 1}, true
	}
	return p, nil
}

func split(step json.RawMessage) (name string, args json.RawMessage, err error) {
	var entries map[string]json.RawMessage
	switch {
	case json.Unmarshal(step, &entries) == nil && len(entries) == 1:
		name = slices.Collect(maps.Keys(entries))[0]
		return name, entries[name], nil
	case len(entries) > 1:
		return "", nil, manyTools(slices.Sorted(maps.Keys(entries)))
	case json.Unmarshal(step, &name) == nil && name != "":
		return name, nil, nil
	}
	return "", nil, errStepForm
}

var errStepForm = errors.New("a step is one tool with its arguments, as in click: {x: 10, y: 20}")

func manyTools(names []string) error {
	return fmt.Errorf("this step names %s, but a step is one tool: give each tool its own step, with its arguments nested under it", strings.Join(names, " and "))
}

// Uses reports whether any step calls the named tool.
func (p *Planner) Uses(tool string) bool { return p.uses[tool] }

// Prepare says that a script counts in screen pixels.
func (*Planner) Prepare(context.Context) (planner.Traits, error) {
	return planner.Traits{Grid: tools.ScreenPixels}, nil
}

// Next returns the next step, or fails if the last one did.
func (p *Planner) Next(_ context.Context, news planner.News, _ planner.Stream) ([]planner.Call, error) {
	if len(news.Results) > 0 && news.Results[0].Err != nil {
		return nil, fmt.Errorf("%s, %s: %w", p.script.place(p.next-1), p.calls[p.next-1].Tool, news.Results[0].Err)
	}
	if p.next >= len(p.calls) {
		return nil, nil
	}
	p.next++
	return p.calls[p.next-1 : p.next], nil
}
