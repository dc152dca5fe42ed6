package script

import (
	"encoding/json"
	"fmt"
	"strings"

	"reins/agent/planner"
	"reins/store/redact"
)

// takeover is a model's turn at the plain steps from the cursor on. A step that
// keeps, tests or outputs a value is never left to a model, so the script goes on there.
type takeover struct {
	// cause is the failure of the step at the cursor.
	cause error
	// next is the position at which the script goes on.
	next int
	// mustAct says that the model's steps change something, and acted that the model has.
	mustAct, acted bool
}

// handOver returns the call by which a model takes over at the cursor.
func (p *Planner) handOver(cause error) planner.Call {
	const maxTold = 60
	p.takeover = &takeover{cause: cause}
	first, last := p.cursor.Step, p.cursor.Step
	for p.program.followsPlainly(last) {
		last++
	}
	p.takeover.next = p.program.at(last).next
	var done, left strings.Builder
	for position := max(1, first-maxTold); position <= last; position++ {
		this := p.program.at(position)
		// Of the steps before, only those outside every branch are sure to have been taken.
		if position < first && (this.depth > 0 || keywords.Has(this.Tool)) {
			continue
		}
		call, err := p.call(p.cursor.Row, this, p.kept)
		tool, action, faulty := p.tools.Prepare(call.Tool, call.Args, p.options.View)
		switch {
		case (err != nil || faulty != nil) && position < first: // a step of an earlier run, whose secret this one was not given
		case err != nil || faulty != nil:
			p.takeover.next, last = position, position-1 // the script is to fail there
		case position < first:
			fmt.Fprintf(&done, "%d. %s\n", position, action.Describe())
		default:
			fmt.Fprintf(&left, "%d. %s\n", position, action.Describe())
			p.takeover.mustAct = p.takeover.mustAct || tool.Changes(action)
		}
	}

	var goal strings.Builder
	fmt.Fprintf(&goal, "Finish what the script %q began.", p.script.Name)
	if p.script.Goal != "" {
		fmt.Fprintf(&goal, " Its goal was first put like this, and where the steps have other values, theirs count: %s", p.script.Goal)
	}
	fmt.Fprintf(&goal, "\n\nThese steps are done, so do not repeat them:\n%s\nThe next one failed: %v\n\nThese are left:\n%s", &done, cause, &left)
	if p.takeover.next <= len(p.program) {
		goal.WriteString("\nDo these and nothing more, as the script goes on by itself after them.")
	}
	if p.values != nil && len(p.script.Secrets) > 0 {
		fmt.Fprintf(&goal, "\nText shown as %s is withheld from you.", redact.Mark)
	}
	args, _ := json.Marshal(map[string]string{"goal": goal.String()}) // text cannot fail
	return planner.Call{Tool: "subtask", Args: args, Position: first, Row: p.cursor.Row, Before: p.baselines(first, last)}
}

// followsPlainly reports whether the step after a position is a plain one in the same list.
func (p program) followsPlainly(position int) bool {
	this := p.at(position)
	return position < len(p) && this.next == position+1 && p.at(this.next).depth == this.depth && p.at(this.next).isPlain()
}

// accept fails if the model, which ended with this answer, did not do the work.
func (t *takeover) accept(answer string) error {
	if t.mustAct && !t.acted {
		return fmt.Errorf("it changed nothing, and said %q", answer)
	}
	return nil
}
