package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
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
	// From is where an earlier run left the script; nil starts it.
	From *store.Cursor
	// HandOver has a model take over where an anchor is gone.
	HandOver bool
	// Private says that the desktop is a private one.
	Private bool
	Tools   tools.Registry
	View    tools.View
}

// Planner hands out the step at its cursor. The loop tells it how each step went, and stores the cursor with that step.
type Planner struct {
	script       Script
	options      Options
	values       *filler // nil for a script that takes none
	cursor       store.Cursor
	uses         map[string]bool
	needsDesktop bool
	passwords    map[int][]string
	// takeover is non-nil while a model does the rest of the script, or of the row.
	takeover *takeover
}

// New checks all that is left of the script, with every row's values.
func New(s Script, o Options) (*Planner, error) {
	if err := checkLength(len(s.Steps)); err != nil {
		return nil, err
	}
	switch total := len(o.Rows) * len(s.Steps); {
	case o.Rows != nil && total == 0:
		return nil, errors.New("there are no rows")
	case total > MaxSteps:
		return nil, fmt.Errorf("%d rows of %d steps are more than the limit of %d steps: split the rows", len(o.Rows), len(s.Steps), MaxSteps)
	}
	if err := CheckRows(s, o.Values); err != nil {
		return nil, err
	}
	values, err := newFiller(s, o.Values)
	if err != nil {
		return nil, err
	}
	p := &Planner{script: s, options: o, values: values, cursor: Start(o.Values), uses: map[string]bool{"subtask": o.HandOver}, passwords: map[int][]string{}}
	if o.From != nil {
		p.cursor = *o.From
	}
	return p, p.check()
}

func (p *Planner) check() error {
	soundImages := map[string]bool{}
	for row, step := range p.remaining() {
		// A step with no marks is the same in every row.
		if row > p.cursor.Row && step >= p.cursor.Step && !hasMarks(p.script.Steps[step-1]) {
			continue
		}
		call, err := p.call(row, step)
		if err == nil {
			err = p.checkCall(call, soundImages)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.place(row, step), err)
		}
	}
	return nil
}

func (p *Planner) checkCall(call planner.Call, soundImages map[string]bool) error {
	tool, action, err := p.options.Tools.Prepare(call.Tool, call.Args, p.options.View)
	if err != nil {
		return err
	}
	p.uses[tool.Name] = true
	if confidential, ok := action.(tools.Confidential); ok {
		p.passwords[call.Position] = append(p.passwords[call.Position], confidential.Passwords()...)
	}
	p.needsDesktop = p.needsDesktop || p.options.Tools.NeedsDesktop(call.Tool, call.Args, p.options.Private)
	pictured, ok := action.(tools.Pictured)
	if !ok {
		return nil
	}
	for _, name := range pictured.Images() {
		if soundImages[name] {
			continue
		}
		data, err := tools.ImageData(p.script.Images, name)
		if err == nil {
			_, err = picture.ReadPatch(data)
		}
		if err != nil {
			return fmt.Errorf("the image %q cannot be used: %w", tools.Shorten(name, 60), err)
		}
		soundImages[name] = true
	}
	return nil
}

// remaining yields the row and the step of each call from the cursor on.
func (p *Planner) remaining() iter.Seq2[int, int] {
	return func(yield func(row, step int) bool) {
		for at := p.cursor; !p.isEnd(at); at = after(at, len(p.script.Steps)) {
			if !yield(at.Row, at.Step) {
				return
			}
		}
	}
}

func (p *Planner) isEnd(at store.Cursor) bool {
	return at.Step > len(p.script.Steps) || at.Row > len(p.options.Rows)
}

// call returns a step with a row's values filled in.
func (p *Planner) call(row, step int) (planner.Call, error) {
	name, args, err := tools.SplitStep(p.script.Steps[step-1])
	if err == nil && p.values != nil && hasMarks(args) {
		values := p.values
		if row > 0 {
			values = values.with(p.options.Rows[row-1])
		}
		args, err = values.fill(Fold(name), args)
	}
	return planner.Call{Tool: Fold(name), Args: args, Position: step, Row: row, EndsRow: row > 0 && step == len(p.script.Steps), Settle: p.script.Settle}, err
}

// place names a call for a message.
func (p *Planner) place(row, step int) string {
	inScript := p.script.place(step - 1)
	switch {
	case row == 0:
		return inScript
	case row <= len(p.options.RowLines):
		return fmt.Sprintf("%s, for row %d (line %d of its file)", inScript, row, p.options.RowLines[row-1])
	}
	return fmt.Sprintf("%s, for row %d", inScript, row)
}

// Uses reports whether any step that is left calls the named tool.
func (p *Planner) Uses(tool string) bool { return p.uses[tool] }

// Left returns the calls that have yet to be done, the one under way among them.
func (p *Planner) Left() (calls []planner.Call) {
	for row, step := range p.remaining() {
		call, _ := p.call(row, step) // New has checked it
		calls = append(calls, call)
	}
	return calls
}

// Outlook returns the calls that are left of a table, and words for them.
func (p *Planner) Outlook() (left []planner.Call, words string) {
	if p.cursor.Row == 0 {
		return nil, ""
	}
	left = p.Left()
	restOfRow := p.Describe(left[:len(p.script.Steps)-p.cursor.Step+1])
	return left, fmt.Sprintf("the script runs for rows %d to %d. Row %[1]d is:\n%[3]s", p.cursor.Row, len(p.options.Rows), strings.TrimSuffix(restOfRow, "\n"))
}

// CallToRaise returns the call that brings a window to the front.
func (*Planner) CallToRaise(title string) planner.Call {
	args, _ := json.Marshal(map[string]string{"title": title}) // text cannot fail
	return planner.Call{Tool: "focus", Args: args}
}

// Passwords returns, by position, the texts that the steps which are left call secret.
func (p *Planner) Passwords() map[int][]string { return p.passwords }

// NeedsDesktop reports whether any step that is left needs one.
func (p *Planner) NeedsDesktop() bool { return p.needsDesktop }

// BeginsOnDesktop reports whether the script's first work is on the desktop. Waits count with what follows them.
func (p *Planner) BeginsOnDesktop() bool {
	for row, step := range p.remaining() {
		call, _ := p.call(row, step) // New has checked it
		if p.options.Tools.NeedsDesktop(call.Tool, call.Args, p.options.Private) {
			return true
		}
		if tool, _ := p.options.Tools.Find(call.Tool); !tool.Waits {
			return false
		}
	}
	return true
}

// Prepare says that a script counts in screen pixels, and reads no results.
func (*Planner) Prepare(context.Context, tools.Registry) (planner.Traits, error) {
	return planner.Traits{Grid: tools.ScreenPixels, Blind: true}, nil
}

// Close has nothing to keep: the cursor is in the log.
func (*Planner) Close(planner.News, error) {}

// Next returns the step at the cursor, or fails if the last one did.
func (p *Planner) Next(_ context.Context, news planner.News) (planner.Turn, error) {
	if p.isEnd(p.cursor) {
		return planner.Turn{Done: true}, nil
	}
	call, err := p.call(p.cursor.Row, p.cursor.Step)
	if err != nil || len(news.Results) == 0 || news.Results[0].Err == nil {
		return planner.Turn{Calls: []planner.Call{call}}, err
	}
	failure := news.Results[0].Err
	if p.takeover != nil {
		failure = fmt.Errorf("%s; a model took over, and did not finish: %w", p.takeover.cause.Error(), failure)
	} else if p.options.HandOver && errors.Is(failure, tools.ErrGone) {
		return planner.Turn{Calls: []planner.Call{p.handOver(failure)}}, nil
	}
	return planner.Turn{}, fmt.Errorf("%s, %s: %w", p.place(call.Row, call.Position), call.Tool, failure)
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
