package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"reins/agent/planner"
	"reins/tools"
	"reins/tools/picture"
)

// checkSize refuses a script that is too long, counted through its rows.
func checkSize(steps int, rows RowList) error {
	switch total := len(rows) * steps; {
	case checkLength(steps) != nil:
		return checkLength(steps)
	case rows != nil && total == 0:
		return errNoRows
	case total > MaxSteps:
		return fmt.Errorf("%d rows of %d steps are more than the limit of %d steps: split the rows", len(rows), steps, MaxSteps)
	}
	return nil
}

// check tries every step that is left, in every branch and with every row's values, and notes what they need.
func (p *Planner) check() error {
	soundImages := map[string]bool{}
	first := p.program.earliestFrom(p.cursor.Step)
	for row, this := range p.remaining() {
		// A step with no marks is the same in every row.
		if row > p.cursor.Row && this.Position >= first && !hasMarks(this.Args) {
			continue
		}
		call, action, err := p.foresee(row, this)
		if err == nil {
			err = cmp.Or(p.checkKeeping(this.Step, action), p.checkImages(action, soundImages), p.checkProgram(call))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.place(row, this.Step), err)
		}
		p.uses[call.Tool] = true
		p.needsDesktop = p.needsDesktop || p.tools.NeedsDesktop(call.Tool, call.Args, p.options.Private)
		if confidential, ok := action.(tools.Confidential); ok && !call.Open {
			p.passwords[call.Position] = append(p.passwords[call.Position], confidential.Passwords()...)
		}
	}
	return nil
}

// standIns take the place of a value that is not known yet, where its own mark will not do: as a number or a key, and as a URL.
var standIns = []string{"1", "https://example.com/"}

// foresee returns a step as far as it is known before the run. The call is open if it has a mark for a value that comes later.
// Such a step is refused only if no kind of value would make it right; it is checked again when its turn comes.
func (p *Planner) foresee(row int, this *instruction) (call planner.Call, action tools.Action, err error) {
	try := func(standIn string) (planner.Call, tools.Action, error) {
		open := false
		call, err := p.call(row, this, func(name string) (string, error) {
			open = true
			return cmp.Or(standIn, "{{"+name+"}}"), nil
		})
		call.Open = open
		if err != nil {
			return call, nil, err
		}
		_, action, err := p.tools.Prepare(call.Tool, call.Args, p.options.View)
		return call, action, err
	}
	call, action, err = try("")
	if err == nil || !call.Open {
		return call, action, err
	}
	for _, standIn := range standIns {
		if call, action, err := try(standIn); err == nil {
			return call, action, nil
		}
	}
	return call, nil, err
}

func errNoValue(tool string) error {
	return fmt.Errorf("%s: this step has no value for `as` to keep", tool)
}

func (p *Planner) checkKeeping(step Step, action tools.Action) error {
	if step.As == "" {
		return nil
	}
	_, isParameter := folded(p.script.Params)[step.As]
	switch valued, ok := action.(tools.Valued); {
	case !ok || !valued.HasValue():
		return errNoValue(step.Tool)
	case isParameter:
		return fmt.Errorf("as: %s is a parameter already: keep the value under another name", step.As)
	case step.As == today:
		return errors.New("as: today is the date: keep the value under another name")
	}
	return nil
}

func (p *Planner) checkImages(action tools.Action, sound map[string]bool) error {
	pictured, ok := action.(tools.Pictured)
	if !ok {
		return nil
	}
	for _, name := range slices.DeleteFunc(pictured.Images(), func(name string) bool { return sound[name] }) {
		data, err := tools.ImageData(p.script.Images, name)
		if err == nil {
			_, err = picture.ReadPatch(data)
		}
		if err != nil {
			return fmt.Errorf("the image %q cannot be used: %w", tools.Shorten(name, 60), err)
		}
		sound[name] = true
	}
	return nil
}
