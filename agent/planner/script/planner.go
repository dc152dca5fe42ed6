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
)

// Options say how a script is to be run.
type Options struct {
	Values
	// Later are names that may lack a value, for a script that is only checked.
	Later []string
	// From is where an earlier run left the script; nil starts it.
	From *store.Cursor
	// HandOver has a model take over where an anchor is gone.
	HandOver bool
	// Private says that the desktop is a private one.
	Private bool
	// Environ, if not nil, has the check look for each program to launch, as a run here with these variables would.
	Environ []string
	Tools   tools.Registry
	View    tools.View
}

// Sink takes the rows of a script's output as they come.
type Sink interface {
	// Open is called before the first step.
	Open() error
	Add(Cells) error
	// Close returns once all rows are written. It may be called again, and without Open.
	Close() error
}

// Planner hands out the step at its cursor. The loop tells it how each step went, and stores the cursor with that step.
type Planner struct {
	script  Script
	program program
	options Options
	tools   tools.Registry // those of the options, and the keywords
	values  *filler        // nil for a script that takes none
	sink    Sink           // nil if the output is only logged
	cursor  store.Cursor
	// newChecks has, by an action's position, the expects that want something new of it.
	newChecks map[int][]*instruction
	// holds is the answer to the last if or repeat.
	holds bool
	// takeover is non-nil while a model does some of the steps.
	takeover *takeover

	// What the steps that are left need.
	uses         map[string]bool
	needsDesktop bool
	passwords    map[int][]string
}

// New checks all that is left of the script, with every row's values.
func New(s Script, o Options) (*Planner, error) {
	p, err := unchecked(s, o)
	if err != nil {
		return nil, err
	}
	if err := p.check(); err != nil {
		return p, err
	}
	return p, p.linkNewChecks()
}

func unchecked(s Script, o Options) (*Planner, error) {
	steps, err := compile(s)
	if err == nil {
		err = checkSize(len(steps), o.Rows)
	}
	if err == nil {
		err = CheckRows(s, o.Values)
	}
	if err != nil {
		return nil, err
	}
	cursor := Start(o.Values)
	if o.From != nil {
		cursor = fromLog(*o.From)
	}
	values, err := newFiller(s, o)
	return &Planner{
		script: s, program: steps, options: o, tools: withKeywords(o.Tools), values: values, cursor: steps.entered(cursor),
		uses: map[string]bool{"subtask": o.HandOver}, passwords: map[int][]string{},
	}, err
}

// remaining yields each step that may yet be taken, with its row.
func (p *Planner) remaining() iter.Seq2[int, *instruction] {
	return func(yield func(int, *instruction) bool) {
		first := p.program.earliestFrom(p.cursor.Step)
		for row := p.cursor.Row; row <= len(p.options.Rows); row, first = row+1, 1 {
			for position := first; position <= len(p.program); position++ {
				if !yield(row, p.program.at(position)) {
					return
				}
			}
		}
	}
}

// call returns a step with a row's values filled in. later gives those that are known only during the run.
func (p *Planner) call(row int, this *instruction, later func(name string) (string, error)) (call planner.Call, err error) {
	call = planner.Call{Tool: this.Tool, Args: this.Args, Position: this.Position, Row: row, Settle: p.script.Settle}
	call.KeepsValue = this.As != ""
	call.SecretValue = call.KeepsValue && p.script.IsSecret(this.As)
	if p.values == nil || !hasMarks(this.Args) {
		return call, nil
	}
	values := p.values
	if row > 0 {
		values = values.with(p.options.Rows[row-1])
	}
	call.Args, err = values.fill(this.Tool, this.Args, later)
	return call, err
}

func (p *Planner) kept(name string) (string, error) {
	value, isKept := p.cursor.Kept[name]
	if !isKept {
		return "", fmt.Errorf("{{%s}} has no value: the step that keeps it was skipped, or it held a secret, which the log does not keep for a later run", name)
	}
	return value, nil
}

// place names a call for a message.
func (p *Planner) place(row int, step Step) string {
	switch {
	case row == 0:
		return step.place()
	case row <= len(p.options.RowLines):
		return fmt.Sprintf("%s, for row %d (line %d of its file)", step.place(), row, p.options.RowLines[row-1])
	}
	return fmt.Sprintf("%s, for row %d", step.place(), row)
}

// CopyOutputTo has a sink get the output. It must come before Prepare.
func (p *Planner) CopyOutputTo(sink Sink) { p.sink = sink }

// Uses reports whether any step that is left calls the named tool.
func (p *Planner) Uses(tool string) bool { return p.uses[tool] }

// Left returns the calls that may yet be made, the one under way among them.
func (p *Planner) Left() (calls []planner.Call) {
	for row, this := range p.remaining() {
		call, _, _ := p.foresee(row, this) // New has checked it
		calls = append(calls, call)
	}
	return calls
}

// Upcoming returns up to limit of the calls that have not been begun, and are sure to follow: those of this row, up to its next if or repeat.
func (p *Planner) Upcoming(limit int) (calls []planner.Call) {
	if p.cursor.Row > len(p.options.Rows) {
		return nil
	}
	for position := p.cursor.Step; position <= len(p.program) && len(calls) < limit; position = p.program.at(position).next {
		this := p.program.at(position)
		if position != p.cursor.Step || !p.cursor.Tried {
			call, _, _ := p.foresee(p.cursor.Row, this) // New has checked it
			calls = append(calls, call)
		}
		if listNames(this.Tool) != nil {
			break
		}
	}
	return calls
}

// AsksOnce reports whether one request is to cover all that is left. A plain list of steps asks as it goes.
func (p *Planner) AsksOnce() bool {
	return p.cursor.Row > 0 || slices.ContainsFunc(p.program, func(this instruction) bool { return !this.isPlain() })
}

// Outlook returns the calls that may yet be made, and words for them.
func (p *Planner) Outlook() (left []planner.Call, words string) {
	steps := p.describe(p.program.earliestFrom(p.cursor.Step), len(p.program))
	if p.cursor.Row == 0 {
		return p.Left(), "the script goes on with:\n" + steps
	}
	if p.cursor.Row == len(p.options.Rows) {
		return p.Left(), fmt.Sprintf("the script runs for row %d, the last:\n%s", p.cursor.Row, steps)
	}
	return p.Left(), fmt.Sprintf("the script runs for rows %d to %d. Row %[1]d is:\n%[3]s", p.cursor.Row, len(p.options.Rows), steps)
}

// describe says what the steps from one position to another do in the cursor's row, one to a line.
func (p *Planner) describe(first, last int) string {
	var lines []string
	for _, step := range p.outline(p.cursor.Row, first, last) {
		lines = append(lines, step.String())
	}
	return strings.Join(lines, "\n")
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
	for row, this := range p.remaining() {
		call, _, _ := p.foresee(row, this) // New has checked it
		if p.tools.NeedsDesktop(call.Tool, call.Args, p.options.Private) {
			return true
		}
		if tool, _ := p.tools.Find(call.Tool); !tool.Waits || keywords.Has(tool.Name) {
			return false
		}
	}
	return true
}

// Prepare says that a script counts in screen pixels, and reads no results.
func (p *Planner) Prepare(context.Context, tools.Registry) (planner.Traits, error) {
	traits := planner.Traits{Grid: tools.ScreenPixels, Blind: true, OwnTools: keywords}
	if p.sink == nil {
		return traits, nil
	}
	return traits, p.sink.Open()
}

// Close writes the rest of the output. It has nothing else to keep: the cursor is in the log.
func (p *Planner) Close(planner.News, error) {
	_ = p.closeSink() // the run has failed for another reason, and the log has the rows
}

func (p *Planner) closeSink() error {
	if p.sink == nil {
		return nil
	}
	return p.sink.Close()
}

// Next returns the step at the cursor, or fails if the last one did.
func (p *Planner) Next(_ context.Context, news planner.News) (planner.Turn, error) {
	if p.cursor.Step > len(p.program) || p.cursor.Row > len(p.options.Rows) {
		return planner.Turn{Done: true}, p.closeSink()
	}
	this := p.program.at(p.cursor.Step)
	if len(news.Results) == 0 || news.Results[0].Err == nil {
		call, err := p.call(p.cursor.Row, this, p.kept)
		call.Fault, call.Before = err, p.baselines(this.Position, this.Position)
		return planner.Turn{Calls: []planner.Call{call}}, nil
	}
	failure := news.Results[0].Err
	if p.takeover != nil {
		failure = fmt.Errorf("%s; a model took over, and did not finish: %w", p.takeover.cause.Error(), failure)
	} else if p.options.HandOver && this.isPlain() && errors.Is(failure, tools.ErrGone) {
		return planner.Turn{Calls: []planner.Call{p.handOver(failure)}}, nil
	}
	return planner.Turn{}, fmt.Errorf("%s, %s: %w", p.place(p.cursor.Row, this.Step), this.Tool, failure)
}
