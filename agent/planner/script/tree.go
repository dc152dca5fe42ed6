package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"reins/tools"
)

// maxNesting is how many lists of steps may lie inside one another.
const maxNesting = 20

// Step is one step of a script, taken apart.
type Step struct {
	// Position counts all steps in reading order, from 1. Line is 0 where it is not known.
	Position, Line int
	Tool           string
	// Args are without as, and without the lists of steps.
	Args json.RawMessage
	// As is the name under which the step's value is kept, folded, or "".
	As string
	// Then and Else are the branches of an if. A repeat's steps are its Then.
	Then, Else []Step
}

// listNames returns the arguments of a tool that hold steps: the one for Then, and the one for Else.
func listNames(tool string) []string {
	switch tool {
	case If:
		return []string{"then", "else"}
	case Repeat:
		return []string{"steps"}
	}
	return nil
}

// place names a step for a message.
func (s Step) place() string {
	if s.Line > 0 {
		return fmt.Sprintf("line %d (step %d)", s.Line, s.Position)
	}
	return fmt.Sprintf("step %d", s.Position)
}

func (s Step) fault(err error) error { return fmt.Errorf("%s: %w", s.place(), err) }

// isPlain reports whether the step only calls a tool.
func (s Step) isPlain() bool { return s.As == "" && !keywords.Has(s.Tool) }

// JSON returns the step as a script writes it.
func (s Step) JSON() json.RawMessage {
	var added []member
	if s.As != "" {
		added = append(added, member{"as", quoted(s.As)})
	}
	for i, name := range listNames(s.Tool) {
		if steps := [][]Step{s.Then, s.Else}[i]; len(steps) > 0 {
			list, _ := json.Marshal(stepsJSON(steps)) // each is JSON already
			added = append(added, member{name, list})
		}
	}
	args := s.Args
	if len(added) > 0 {
		own, _ := membersOf(args) // they were written from members
		args = objectOf(append(own, added...))
	}
	if args == nil {
		return quoted(s.Tool)
	}
	return objectOf([]member{{s.Tool, args}})
}

func stepsJSON(steps []Step) []json.RawMessage {
	written := make([]json.RawMessage, len(steps))
	for i, step := range steps {
		written[i] = step.JSON()
	}
	return written
}

// walk yields steps and all those inside them, in reading order.
func walk(steps []Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walkUntil(steps, yield) }
}

func walkUntil(steps []Step, yield func(*Step) bool) (goOn bool) {
	for i := range steps {
		if !yield(&steps[i]) || !walkUntil(steps[i].Then, yield) || !walkUntil(steps[i].Else, yield) {
			return false
		}
	}
	return true
}

// Tree takes the steps apart. It finds what is wrong with their form; New finds the rest.
func (s Script) Tree() ([]Step, error) {
	reader := treeReader{lines: s.Lines}
	steps, err := reader.list(s.Steps, 0)
	position := 0
	for step := range walk(steps) {
		position++ // the reader has counted an else that was written before its then too early
		step.Position = position
	}
	return steps, err
}

// All returns every step, nested ones too, in the order of their positions. It has none if Tree fails.
func (s Script) All() (all []Step) {
	tree, _ := s.Tree()
	for step := range walk(tree) {
		all = append(all, *step)
	}
	return all
}

// SetTree replaces the steps.
func (s *Script) SetTree(steps []Step) {
	s.Steps, s.Lines = stepsJSON(steps), nil
	for step := range walk(steps) {
		if step.Line > 0 {
			s.Lines = append(s.Lines, step.Line)
		}
	}
}

// Rewritten returns the steps with the arguments that change gives for each.
func (s Script) Rewritten(change func(position int, args json.RawMessage) json.RawMessage) []json.RawMessage {
	if s.Steps == nil {
		return nil
	}
	tree, _ := s.Tree() // only a script that has been checked is rewritten
	for step := range walk(tree) {
		step.Args = change(step.Position, step.Args)
	}
	return stepsJSON(tree)
}

// UsesLanguage reports whether any step is more than a call of a tool.
func (s Script) UsesLanguage() bool {
	return slices.ContainsFunc(s.All(), func(step Step) bool { return !step.isPlain() })
}

// treeReader goes through steps in the order in which they were written, which is that of their lines.
type treeReader struct {
	lines []int
	count int
}

func (r *treeReader) list(written []json.RawMessage, depth int) ([]Step, error) {
	steps := make([]Step, len(written))
	for i := range written {
		if err := r.step(&steps[i], written[i], depth); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func (r *treeReader) step(step *Step, written json.RawMessage, depth int) error {
	if r.count < len(r.lines) {
		step.Line = r.lines[r.count]
	}
	r.count++
	name, args, err := tools.SplitStep(written)
	step.Position, step.Tool, step.Args = r.count, Fold(name), args
	lists := listNames(step.Tool)
	switch {
	case err != nil:
		return step.fault(err)
	case depth > maxNesting:
		return step.fault(fmt.Errorf("steps lie more than %d deep inside one another", maxNesting))
	case step.Tool == Output || lists == nil && !bytes.Contains(bytes.ToLower(args), []byte(`"as"`)):
		return nil
	}
	given, _ := membersOf(args)
	if len(given) == 0 {
		return nil // the tool says what form it wants
	}
	var own []member
	for _, argument := range given {
		switch at := slices.Index(lists, Fold(argument.name)); {
		case at >= 0:
			err = r.inner(step, []*[]Step{&step.Then, &step.Else}[at], argument, depth)
		case Fold(argument.name) == "as":
			err = step.readName(argument.value)
		default:
			own = append(own, argument)
		}
		if err != nil {
			return err
		}
	}
	step.Args = objectOf(own)
	if lists != nil && len(step.Then)+len(step.Else) == 0 {
		return step.fault(fmt.Errorf("%s: needs a list of steps under %s", step.Tool, lists[0]))
	}
	return nil
}

func (r *treeReader) inner(outer *Step, into *[]Step, argument member, depth int) (err error) {
	var written []json.RawMessage
	if json.Unmarshal(argument.value, &written) != nil || *into != nil {
		return outer.fault(fmt.Errorf("%s: %s must be one list of steps", outer.Tool, argument.name))
	}
	*into, err = r.list(written, depth+1)
	return err
}

func (s *Step) readName(value json.RawMessage) error {
	var name string
	if json.Unmarshal(value, &name) != nil || Fold(name) == "" || bytes.ContainsAny([]byte(name), "{}") {
		return s.fault(errors.New("as takes a name with no braces, as in `as: total`"))
	}
	s.As = Fold(name)
	return nil
}

func membersOf(object json.RawMessage) ([]member, error) {
	return members(json.NewDecoder(bytes.NewReader(object)))
}

func objectOf(all []member) json.RawMessage {
	object := []byte("{")
	for i, entry := range all {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, quoted(entry.name)...), ':'), entry.value...)
	}
	return append(object, '}')
}

func quoted(text string) json.RawMessage {
	data, _ := json.Marshal(text) // a string cannot fail
	return data
}
