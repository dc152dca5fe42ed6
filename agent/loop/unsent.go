package loop

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/store"
	"reins/store/jsontext"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/keys"
)

// maxUnsent is how many planned calls are named after a stop.
const maxUnsent = 20

// lookahead is a planner that knows its next calls, as a script does.
type lookahead interface {
	// Upcoming returns up to limit of the calls that have not been begun, in order.
	Upcoming(limit int) []planner.Call
}

// noteUnsent logs the calls that will never be begun, if ctx has ended. A script's are left to noteUpcoming.
func (e *Executor) noteUnsent(ctx context.Context, from *Loop, calls ...planner.Call) {
	if ctx.Err() != nil && !from.traits.Blind {
		e.logUnsent(from, calls)
	}
}

// noteUpcoming logs what a script would have done next, had its run not ended early.
func (e *Executor) noteUpcoming(from *Loop) {
	if script, ok := from.Planner.(lookahead); ok {
		e.logUnsent(from, script.Upcoming(maxUnsent+1))
	}
}

func (e *Executor) logUnsent(from *Loop, calls []planner.Call) {
	view := tools.NewView(tools.LargestScreen, from.traits.Grid)
	if from.view != nil {
		view = *from.view
	}
	var lines []string
	for _, call := range calls {
		if !call.Optional && call.Fault == nil {
			lines = append(lines, e.describeUnsent(from, tools.Call{Tool: call.Tool, Args: call.Args}, view)...)
		}
	}
	if len(lines) > maxUnsent {
		lines = append(lines[:maxUnsent], "and more")
	}
	if len(lines) > 0 {
		e.journal.Note(store.NotSent, strings.Join(lines, "\n"))
	}
}

// describeUnsent returns a line for a call, or one for each step of a batch.
func (e *Executor) describeUnsent(from *Loop, call tools.Call, view tools.View) (lines []string) {
	secrets := e.journal.Secrets()
	tool, action, err := from.tools.Prepare(call.Tool, call.Args, view)
	if sequence, ok := action.(tools.Sequence); ok {
		for _, step := range sequence.Calls() {
			lines = append(lines, e.describeUnsent(from, step, view)...)
		}
		return lines
	}
	if err == nil {
		args := secrets.MaskArgs(call.Args, nil)
		// A script's texts are in the log already. A model's may be passwords, which only aiming would have told.
		if !from.traits.Blind {
			args = jsontext.Change(args, withholdTyped)
		}
		_, action, err = from.tools.Prepare(call.Tool, args, view)
	}
	if err != nil {
		return []string{"Use the tool " + tools.Line(cmp.Or(tool.Name, "that was named"))}
	}
	return []string{tools.Line(tools.Headline(secrets.Mask(action.Describe())))}
}

// withholdTyped replaces an argument that would have entered characters into a field.
func withholdTyped(field, value string) string {
	if strings.EqualFold(field, "text") || strings.EqualFold(field, "keys") && !isShortcut(value) {
		return "…"
	}
	return value
}

// isShortcut reports whether a chord types no character.
func isShortcut(text string) bool {
	chord, err := keys.Parse(text)
	if err != nil {
		return false
	}
	isCommandKey := func(key desktop.Key) bool { return key.Modifier() != 0 && key.Modifier() != desktop.Shift }
	return !chord[len(chord)-1].IsCharacter() || slices.ContainsFunc(chord, isCommandKey)
}

// noteUnsent logs the batch's steps from an index on, if ctx has ended.
func (b *batch) noteUnsent(ctx context.Context, from int) {
	var left []planner.Call
	for _, call := range b.calls[from:] {
		left = append(left, planner.Call{Tool: call.Tool, Args: call.Args})
	}
	b.executor.noteUnsent(ctx, b.from, left...)
}
