package script

import (
	"context"
	"encoding/json"
	"errors"

	"reins/hitl"
	"reins/tools"
)

var errNoAction = errors.New("expect: new needs a click, a key or another action on the desktop before it, with only waits and expects in between")

// linkNewChecks finds the action that each expect with new is about.
func (p *Planner) linkNewChecks() error {
	p.newChecks = map[int][]*instruction{}
	action := 0
	for position := 1; position <= len(p.program); position++ {
		this := p.program.at(position)
		if before := p.program.at(max(1, position-1)); before.depth != this.depth || before.next != position {
			action = 0 // another list begins, or goes on after a branch
		}
		var wants struct{ New bool }
		switch tool, _ := p.tools.Find(this.Tool); {
		case this.Tool == Expect && json.Unmarshal(this.Args, &wants) == nil && wants.New:
			if action == 0 {
				return this.fault(errNoAction)
			}
			p.newChecks[action] = append(p.newChecks[action], this)
		case tool.SendsInput || tool.Scope == hitl.Launch:
			action = position
		// A value that is kept after the action could not be looked for before it.
		case tool.Nests || this.As != "" || !tool.Looks && !tool.Waits:
			action = 0
		}
	}
	return nil
}

// baselines returns the look that the steps from one position to another need ahead of them, or nil.
func (p *Planner) baselines(first, last int) func(context.Context, *tools.Env) {
	var checks []expectation
	for position := first; position <= last; position++ {
		for _, this := range p.newChecks[position] {
			// A check with a fault fails at its own turn.
			call, _ := p.call(p.cursor.Row, this, p.kept)
			if _, action, err := p.tools.Prepare(call.Tool, call.Args, p.options.View); err == nil {
				checks = append(checks, action.(expectation))
			}
		}
	}
	if checks == nil {
		return nil
	}
	return func(ctx context.Context, env *tools.Env) {
		for _, check := range checks {
			check.NoteBaseline(ctx, env)
		}
	}
}
