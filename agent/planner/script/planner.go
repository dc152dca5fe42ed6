package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/store"
	"reins/tools"
	"reins/tools/picture"
)

// Options say how a script is to be run.
type Options struct {
	Values
	// Skip is how many steps are done, counted through all the rows.
	Skip int
	// HandOver has a model take over where an anchor is gone.
	HandOver bool
	Tools    tools.Registry
	View     tools.View
}

// Planner hands out a script's steps one by one.
type Planner struct {
	script  Script
	options Options
	calls   []planner.Call // every step of every row
	next    int
	uses    map[string]bool
	// handedOver says that the last call was the model's turn.
	handedOver bool
}

// New checks the whole script, with every row's values.
func New(s Script, o Options) (*Planner, error) {
	if err := checkLength(len(s.Steps)); err != nil {
		return nil, err
	}
	switch total := len(o.Rows) * len(s.Steps); {
	case o.Rows != nil && total == 0:
		return nil, errors.New("there are no rows")
	case total > MostSteps:
		return nil, fmt.Errorf("%d rows of %d steps are more than the limit of %d steps: split the rows", len(o.Rows), len(s.Steps), MostSteps)
	}
	if err := CheckRows(s, o.Values); err != nil {
		return nil, err
	}
	base, err := newFiller(s, o.Values)
	if err != nil {
		return nil, err
	}
	p := &Planner{script: s, options: o, next: o.Skip, uses: map[string]bool{"subtask": o.HandOver}}
	for row := range max(1, len(o.Rows)) {
		values := base
		if o.Rows != nil {
			values = base.with(o.Rows[row])
		}
		for i := range s.Steps {
			call, err := p.prepare(i, values)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", p.place(len(p.calls)), err)
			}
			if o.Rows != nil {
				call.Row, call.EndsRow = row+1, i == len(s.Steps)-1
			}
			p.calls = append(p.calls, call)
		}
	}
	return p, nil
}

func (p *Planner) prepare(index int, values *filler) (call planner.Call, err error) {
	step, done := p.script.Steps[index], len(p.calls) < p.options.Skip
	if done || index < len(p.calls) && index >= p.options.Skip && !hasMarks(step) {
		// What is done may lack its secrets by now, and what has no marks was checked with the first row.
		call.Tool, call.Args, _ = split(step)
		call.Tool, call.Position, call.Settle = Fold(call.Tool), index+1, p.script.Settle
		return call, nil
	}
	name, args, err := split(step)
	if err == nil && values != nil && hasMarks(args) {
		args, err = values.fill(Fold(name), args)
	}
	if err != nil {
		return call, err
	}
	tool, action, err := p.options.Tools.Prepare(name, args, p.options.View)
	if err != nil {
		return call, err
	}
	p.uses[tool.Name] = true
	return planner.Call{Tool: tool.Name, Args: args, Position: index + 1, Settle: p.script.Settle}, p.checkImages(action)
}

func (p *Planner) checkImages(action tools.Action) error {
	pictured, ok := action.(tools.Pictured)
	if !ok {
		return nil
	}
	for _, name := range pictured.Images() {
		data, err := tools.ImageData(p.script.Images, name)
		if err == nil {
			_, err = picture.ReadPatch(data)
		}
		if err != nil {
			return fmt.Errorf("the image %.60q cannot be used: %w", name, err)
		}
	}
	return nil
}

// place names a call for a message.
func (p *Planner) place(call int) string {
	row, step := call/len(p.script.Steps), p.script.place(call%len(p.script.Steps))
	switch {
	case p.options.Rows == nil:
		return step
	case row < len(p.options.RowLines):
		return fmt.Sprintf("%s, for row %d (line %d of its file)", step, row+1, p.options.RowLines[row])
	}
	return fmt.Sprintf("%s, for row %d", step, row+1)
}

// Uses reports whether any step calls the named tool.
func (p *Planner) Uses(tool string) bool { return p.uses[tool] }

// Left returns the calls that have yet to be done, the one under way among them.
func (p *Planner) Left() []planner.Call {
	return p.calls[min(max(p.options.Skip, p.next-1), len(p.calls)):]
}

// Prepare says that a script counts in screen pixels.
func (*Planner) Prepare(context.Context) (planner.Traits, error) {
	return planner.Traits{Grid: tools.ScreenPixels}, nil
}

// Next returns the next step, or fails if the last one did.
func (p *Planner) Next(_ context.Context, news planner.News, _ planner.Stream) ([]planner.Call, error) {
	if len(news.Results) > 0 && news.Results[0].Err != nil {
		failure := fmt.Errorf("%s, %s: %w", p.place(p.next-1), p.calls[p.next-1].Tool, news.Results[0].Err)
		if !p.options.HandOver || p.handedOver || !errors.Is(failure, tools.ErrGone) {
			return nil, failure
		}
		p.handedOver = true
		return []planner.Call{p.handOver(news.Results[0].Err)}, nil
	}
	if p.handedOver {
		p.handedOver, p.next = false, p.next-p.calls[p.next-1].Position+len(p.script.Steps)
	}
	if p.next >= len(p.calls) {
		return nil, nil
	}
	p.next++
	return p.calls[p.next-1 : p.next], nil
}

// handOver returns the call by which a model does the rest of the script, or of the row.
func (p *Planner) handOver(cause error) planner.Call {
	failed := p.calls[p.next-1]
	steps := p.calls[p.next-failed.Position:][:len(p.script.Steps)]
	var goal strings.Builder
	fmt.Fprintf(&goal, "Finish what the script %q began.", p.script.Name)
	if p.script.Goal != "" {
		fmt.Fprintf(&goal, " Its goal was first put like this, and where the steps have other values, theirs count: %s", p.script.Goal)
	}
	const mostTold = 60
	done, left := steps[max(0, failed.Position-1-mostTold):failed.Position-1], steps[failed.Position-1:]
	fmt.Fprintf(&goal, "\n\nThese steps are done, so do not repeat them:\n%s\nThe next one failed: %v\n\nThese are left:\n%s", p.Describe(done), cause, p.Describe(left))
	fmt.Fprintf(&goal, "\nText shown as %s is withheld from you: if you need it, stop and say so.", store.Hidden)
	args, _ := json.Marshal(map[string]string{"goal": goal.String()}) // text cannot fail
	return planner.Call{Tool: "subtask", Args: args, Position: len(steps), Row: failed.Row, EndsRow: failed.Row > 0}
}

// Describe says what calls do, one to a line.
func (p *Planner) Describe(calls []planner.Call) string {
	var lines strings.Builder
	for call := range slices.Values(calls) {
		if _, action, err := p.options.Tools.Prepare(call.Tool, call.Args, p.options.View); err == nil {
			fmt.Fprintf(&lines, "%d. %s\n", call.Position, action.Describe())
		}
	}
	return lines.String()
}
