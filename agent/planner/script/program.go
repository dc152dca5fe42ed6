package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// program is a script's steps by position, each with the way on from it.
type program []instruction

type instruction struct {
	Step
	// next is the position that follows the step and all inside it. After a repeat's last step, it is that repeat.
	next int
	// yes and no are the positions that follow the answer to an if or a repeat.
	yes, no int
	// max is a repeat's bound.
	max int
	// runsFirst marks a repeat whose condition tests a value that only its own steps keep, and so cannot be asked before them.
	runsFirst bool
	// outermost is the position of the outermost repeat that the step lies in, or else its own.
	outermost int
	depth     int
}

func (p program) at(position int) *instruction { return &p[position-1] }

// compile also makes sure that each kept value is there wherever it is used, whichever way the script goes.
func compile(s Script) (program, error) {
	tree, err := s.Tree()
	if err != nil {
		return nil, err
	}
	var p program
	for step := range walk(tree) {
		p = append(p, instruction{Step: *step})
	}
	p.link(tree, len(p)+1, 0, 0)
	flow := flow{program: p, keptAt: keptIn(tree)}
	return p, flow.check(tree, map[string]bool{})
}

// link goes through a list of steps that is followed by end. inRepeat is the position of the outermost repeat around it, or 0.
func (p program) link(steps []Step, end, inRepeat, depth int) {
	for i, step := range steps {
		this := p.at(step.Position)
		this.next, this.outermost, this.depth = firstOf(steps[i+1:], end), step.Position, depth
		if inRepeat > 0 {
			this.outermost = inRepeat
		}
		switch step.Tool {
		case If:
			this.yes, this.no = firstOf(step.Then, this.next), firstOf(step.Else, this.next)
			p.link(step.Then, this.next, inRepeat, depth+1)
			p.link(step.Else, this.next, inRepeat, depth+1)
		case Repeat:
			var bound struct{ Max int }
			_ = json.Unmarshal(step.Args, &bound) // the tool's own check finds what is wrong
			this.yes, this.no, this.max = this.next, step.Position+1, bound.Max
			p.link(step.Then, step.Position, this.outermost, depth+1)
		}
	}
}

func firstOf(steps []Step, otherwise int) int {
	if len(steps) == 0 {
		return otherwise
	}
	return steps[0].Position
}

// keptIn returns the names that steps keep, each with the first step that does.
func keptIn(steps []Step) map[string]*Step {
	kept := map[string]*Step{}
	for step := range walk(steps) {
		if step.As != "" && kept[step.As] == nil {
			kept[step.As] = step
		}
	}
	return kept
}

// flow follows which names are sure to have been kept at each step.
type flow struct {
	program program
	keptAt  map[string]*Step
}

// check adds to sure the names that steps keep on every way through them.
func (f flow) check(steps []Step, sure map[string]bool) (err error) {
	for _, step := range steps {
		switch step.Tool {
		case If:
			err = f.checkIf(step, sure)
		case Repeat:
			err = f.checkRepeat(step, sure)
		default:
			err = f.checkUses(step, sure)
		}
		if err != nil {
			return err
		}
		if step.As != "" {
			sure[step.As] = true
		}
	}
	return nil
}

// checkApart returns the names that are sure after steps and were not before, and leaves sure as it was.
func (f flow) checkApart(steps []Step, sure map[string]bool) (added []string, err error) {
	unsure := slices.DeleteFunc(slices.Collect(maps.Keys(keptIn(steps))), func(name string) bool { return sure[name] })
	err = f.check(steps, sure)
	for _, name := range unsure {
		if sure[name] {
			added = append(added, name)
		}
		delete(sure, name)
	}
	return added, err
}

func (f flow) checkIf(step Step, sure map[string]bool) error {
	if err := f.checkUses(step, sure); err != nil {
		return err
	}
	afterThen, err := f.checkApart(step.Then, sure)
	if err != nil {
		return err
	}
	afterElse, err := f.checkApart(step.Else, sure)
	for _, name := range afterThen {
		sure[name] = slices.Contains(afterElse, name)
	}
	return err
}

func (f flow) checkRepeat(step Step, sure map[string]bool) error {
	if f.checkUses(step, sure) == nil {
		_, err := f.checkApart(step.Then, sure)
		return err
	}
	f.program.at(step.Position).runsFirst = true
	if err := f.check(step.Then, sure); err != nil {
		return err
	}
	return f.checkUses(step, sure)
}

func (f flow) checkUses(step Step, sure map[string]bool) error {
	if len(f.keptAt) == 0 {
		return nil
	}
	for _, name := range namesIn(step.Args) {
		keeper := f.keptAt[name]
		switch {
		case keeper == nil || sure[name]:
		case keeper.Position >= step.Position && step.Tool != Repeat:
			return step.fault(fmt.Errorf("{{%s}} is used before it is kept, at %s", name, keeper.place()))
		default:
			return step.fault(fmt.Errorf("{{%s}} may have no value here, as %s, which keeps it, %w", name, keeper.place(), errMayNotRun))
		}
	}
	return nil
}

var errMayNotRun = errors.New("may not have run: keep it in both branches of an if, or before the if or repeat")
