package script

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/store/redact"
)

// takeover is a model's turn at the rest of a script, or of a row.
type takeover struct {
	// cause is the failure of the step at the cursor.
	cause error
	// mustAct says that the steps left change something, and acted that the model has.
	mustAct, acted bool
}

// handOver returns the call by which a model takes over at the cursor.
func (p *Planner) handOver(cause error) planner.Call {
	const maxTold = 60
	var done, left []planner.Call
	for step := max(1, p.cursor.Step-maxTold); step <= len(p.script.Steps); step++ {
		switch call, err := p.call(p.cursor.Row, step); {
		case err != nil: // a step of an earlier run, whose secret this one was not given
		case step < p.cursor.Step:
			done = append(done, call)
		default:
			left = append(left, call)
		}
	}
	p.takeover = &takeover{cause: cause, mustAct: slices.ContainsFunc(left, p.changes)}

	var goal strings.Builder
	fmt.Fprintf(&goal, "Finish what the script %q began.", p.script.Name)
	if p.script.Goal != "" {
		fmt.Fprintf(&goal, " Its goal was first put like this, and where the steps have other values, theirs count: %s", p.script.Goal)
	}
	fmt.Fprintf(&goal, "\n\nThese steps are done, so do not repeat them:\n%s\nThe next one failed: %v\n\nThese are left:\n%s", p.Describe(done), cause, p.Describe(left))
	if p.values != nil && len(p.script.Secrets) > 0 {
		fmt.Fprintf(&goal, "\nText shown as %s is withheld from you.", redact.Mark)
	}
	args, _ := json.Marshal(map[string]string{"goal": goal.String()}) // text cannot fail
	return planner.Call{Tool: "subtask", Args: args, Position: p.cursor.Step, Row: p.cursor.Row, EndsRow: p.cursor.Row > 0}
}

func (p *Planner) changes(call planner.Call) bool {
	tool, action, err := p.options.Tools.Prepare(call.Tool, call.Args, p.options.View)
	return err == nil && tool.Changes(action)
}

// Accept fails if a step that ended with this answer is a takeover that did not do the work.
func (p *Planner) Accept(answer string) error {
	if p.takeover != nil && p.takeover.mustAct && !p.takeover.acted {
		return fmt.Errorf("it changed nothing, and said %q", answer)
	}
	return nil
}
