package agent

import (
	"context"
	"errors"
	"fmt"

	"reins/agent/output"
	"reins/agent/planner/script"
	"reins/control/userpath"
	"reins/store"
)

// earlierRuns is what a script that is carried on has behind it. Its zero value is for a script that begins.
type earlierRuns struct {
	// cursor is where it goes on.
	cursor *store.Cursor
	// source is the script as it last ran.
	source script.Script
	steps  []store.Step
}

// outputFile returns nil for a task that was given none. The daemon writes the file itself, and so outside any sandbox.
func (r *Runner) outputFile(p *plan, earlier earlierRuns) (script.Sink, error) {
	if p.Output == "" {
		return nil, nil
	}
	p.Output = userpath.Real(p.Dir, p.Output)
	table := output.Of(p.Script, earlier.steps)
	if earlier.cursor != nil {
		table = table.Before(earlier.cursor.Row)
	}
	switch {
	case len(table.Columns) == 0:
		return nil, errors.New("the script has no output step, so there is nothing to write to " + p.Output)
	case userpath.Within(p.Output, userpath.Real("", string(r.options.Home))):
		return nil, fmt.Errorf("the output %s would be in reins's own folder", p.Output)
	}
	return output.NewFile(p.Output, table, output.Attempted(earlier.source, earlier.steps))
}

// Output returns the table that a task's script has made so far.
func (r *Runner) Output(ctx context.Context, id string) (output.Table, error) {
	task, err := r.Exportable(ctx, id)
	if err != nil {
		return output.Table{}, err
	}
	return output.Of(task.Source, task.Steps), nil
}
