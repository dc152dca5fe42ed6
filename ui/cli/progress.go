package cli

import (
	"fmt"
	"strings"

	"reins/store"
)

// showProgress shows a table's progress in place of each step, except for a step that fails.
func (f *follower) showProgress(event store.Event) (shown bool) {
	step := event.Step
	switch {
	case f.rows == 0 || step == nil:
		return false
	case event.Type == store.StepFinished && step.Status != store.StepOK:
		f.endLine()
		f.printStatus("Row %d:\n%s", step.Row, screenOf(f.Err).describeStep(*step))
		return true
	case step.Row == 0:
		return true
	}
	done := step.Row - 1
	if step.EndsRow && event.Type == store.StepFinished {
		done++
	}
	if isTerminal(f.Err) {
		const width = 30
		fmt.Fprintf(f.Err, "\r[%-*s] %d of %d rows", width, strings.Repeat("#", done*width/f.rows), done, f.rows)
		f.midLine = f.Err
	} else if done == step.Row {
		f.printStatus("Row %d of %d: done", done, f.rows)
	}
	return true
}
