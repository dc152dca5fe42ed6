package model

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/hitl"
	"reins/store"
	"reins/tools"
)

const (
	tellAfter = 2
	askAfter  = 4
	// samePlace is how far apart, in the model's units, two coordinates may be and still mean the same spot.
	samePlace = 10
)

// checkForRepeats tells a model that goes round in circles, and then asks the person.
func (p *Planner) checkForRepeats(ctx context.Context) error {
	calls := p.lastCalls
	p.lastCalls = nil
	// A message from the person is something new.
	if len(calls) == 0 || p.unheard.Message != "" {
		return nil
	}
	var decoded []decodedCall
	var results strings.Builder
	waits, acts := false, false
	for i, call := range calls {
		decoded = append(decoded, decodeCall(call))
		offScreen := false
		for _, step := range p.stepsOf(call) {
			tool, _ := p.tools.Find(step.Tool) // one that is unknown does none of these
			waits, acts = waits || tool.Waits, acts || tool.SendsInput || tool.Scope == hitl.Launch
			offScreen = offScreen || !tool.Waits && tool.Desktop != tools.AnyDesktop
		}
		// A command whose output changes is getting somewhere. What a tool says of the desktop may quote
		// a clock, so there the screen alone counts.
		if offScreen && i < len(p.unheard.Results) {
			results.WriteString(p.unheard.Results[i].Text)
		}
	}
	// Waiting for something slow is no circle.
	if waits && !acts {
		p.repeats.reset()
		return nil
	}
	count, err := p.repeats.add(ctx, decoded, results.String())
	switch {
	case err != nil: // if the desktop is at fault, the next action will say so
	case count >= askAfter:
		p.repeats.reset()
		return &planner.NeedsInput{Reason: "repeating", Question: "The model keeps repeating itself, with no change on the screen. What should it do?"}
	case count >= tellAfter:
		p.unheard.Notice = "From reins: you are repeating yourself, and the screen is as it was. Try something else, or use wait or ask_user."
		p.options.Journal.Note(store.Notice, "the model was told that it is repeating itself")
	}
	return context.Cause(ctx)
}

// stepsOf returns the steps of a batch, or else the call itself.
func (p *Planner) stepsOf(call planner.Call) []tools.Call {
	if tool, _ := p.tools.Find(call.Tool); tool.Sequences {
		_, action, _ := p.tools.Prepare(call.Tool, call.Args, tools.View{}) // one that is refused has no steps
		if sequence, ok := action.(tools.Sequence); ok {
			return sequence.Calls()
		}
	}
	return []tools.Call{{Tool: call.Tool, Args: call.Args}}
}

// decodedCall is a call with its arguments decoded, for comparing.
type decodedCall struct {
	tool string
	args any
}

func decodeCall(call planner.Call) decodedCall {
	decoded := decodedCall{tool: call.Tool}
	_ = json.Unmarshal(call.Args, &decoded.args) // a faulty call has none
	return decoded
}

// like reports whether two calls are the same, but for a few pixels.
func (c decodedCall) like(other decodedCall) bool {
	return c.tool == other.tool && sameArgument("", c.args, other.args)
}

var coordinates = []string{"x", "y", "to_x", "to_y", "path", "region"}

func sameArgument(name string, a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, _ := b.(map[string]any)
		for field := range a {
			if !sameArgument(field, a[field], b[field]) {
				return false
			}
		}
		return len(a) == len(b)
	case []any:
		b, _ := b.([]any)
		return slices.EqualFunc(a, b, func(a, b any) bool { return sameArgument(name, a, b) })
	case float64:
		b, isNumber := b.(float64)
		return isNumber && (a == b || slices.Contains(coordinates, name) && math.Abs(a-b) <= samePlace)
	}
	return a == b
}
