package export

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"reins/agent/planner/script"
	"reins/store"
	"reins/store/redact"
	"reins/tools"
)

// ErrNoRepair says that no model has repaired a step of a task's script, or that the script's own check did not bear it out.
var ErrNoRepair = errors.New("no model has repaired a step of this task's script")

// Repair is what a model did in the place of a script's steps, as a change to that script. Nothing applies it but the person.
type Repair struct {
	// Diff leads from the script, as an export writes it, to Script.
	Diff    string   `json:"diff"`
	Script  string   `json:"script"`
	Changes []Change `json:"changes"`
	// Images are the pictures that the changes add.
	Images map[string][]byte `json:"images,omitempty"`
}

// Change replaces Count steps of one list, from the one at Position on, with the YAML list Steps.
type Change struct {
	Position int    `json:"position"`
	Count    int    `json:"count"`
	Steps    string `json:"steps"`
}

// patch is a Change before it is written.
type patch struct {
	count int
	lines []line
}

// Repair returns the first repair of each step that has had one. It fails with ErrNoRepair.
func (t Task) Repair(registry tools.Registry) (Repair, error) {
	tree, err := t.Source.Tree()
	if err != nil {
		return Repair{}, err
	}
	patches, err := t.patches(tree, registry)
	if err != nil {
		return Repair{}, err
	}
	if len(patches) == 0 {
		return Repair{}, ErrNoRepair
	}
	// The values of this run are not to become the script's defaults.
	bare := t
	bare.Values.Set = nil
	before, beforeErr := newWriter(bare, nil).script(t.linesOf(tree, nil))
	w := newWriter(bare, nil)
	after, afterErr := w.script(t.linesOf(tree, patches))
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return Repair{}, err
	}
	repair := Repair{Diff: udiff.Unified("script", "repaired", string(before), string(after)), Script: string(after), Images: map[string][]byte{}}
	for _, position := range slices.Sorted(maps.Keys(patches)) {
		list, _ := w.steps(patches[position].lines) // they have just been written
		steps, _ := encode(list)
		repair.Changes = append(repair.Changes, Change{Position: position, Count: patches[position].count, Steps: string(steps)})
	}
	for _, image := range w.images {
		if t.Source.Images[image.name] == nil {
			repair.Images[image.name] = image.file
		}
	}
	return repair, nil
}

// patches returns the repairs in the log, by the position of the step that failed.
func (t Task) patches(tree []script.Step, registry tools.Registry) (map[int]patch, error) {
	patches := map[int]patch{}
	for i, logged := range t.Steps {
		if _, known := patches[logged.Position]; known || logged.Tool != "subtask" || logged.Position == 0 || logged.Status != store.StepOK {
			continue
		}
		rest := t.Steps[i+1:]
		end := slices.IndexFunc(rest, func(step store.Step) bool { return step.Depth == 0 })
		if end < 0 {
			end = len(rest)
		}
		replaced, checked := plainStepsAt(tree, logged.Position)
		if len(replaced) == 0 || replaced[0].Tool == logged.Tool || checked && !passesChecks(rest[end:]) {
			continue
		}
		steps, err := t.stepsFor(lastAttempts(rest[:end]), registry)
		if err != nil {
			return nil, err
		}
		if len(steps) > 0 {
			patches[logged.Position] = t.patchFor(replaced, steps, logged.Row, checked)
		}
	}
	return patches, nil
}

// plainStepsAt returns those that a model takes over at a position, and whether an expect follows them.
func plainStepsAt(steps []script.Step, position int) (plain []script.Step, checked bool) {
	for i, step := range steps {
		if step.Position == position {
			count := slices.IndexFunc(steps[i:], func(next script.Step) bool { return scriptOf(next).UsesLanguage() })
			if count < 0 {
				return steps[i:], false
			}
			return steps[i : i+count], steps[i+count].Tool == script.Expect
		}
		for _, inside := range [][]script.Step{step.Then, step.Else} {
			if plain, checked := plainStepsAt(inside, position); plain != nil {
				return plain, checked
			}
		}
	}
	return nil, false
}

func scriptOf(steps ...script.Step) (s script.Script) {
	s.SetTree(steps)
	return s
}

// passesChecks reports whether a log begins with expects, none of which failed.
func passesChecks(log []store.Step) (passes bool) {
	for _, step := range log {
		if step.Tool != script.Expect {
			break
		}
		if step.Status != store.StepOK {
			return false
		}
		passes = true
	}
	return passes
}

// patchFor puts a model's steps in the place of the script's. checked says that the script has its own check of the last.
func (t Task) patchFor(replaced []script.Step, steps []Step, row int, checked bool) patch {
	// Where the model only went on as the script would have, the script's own steps stay.
	for len(replaced) > 1 && len(steps) > 1 && repeats(steps[len(steps)-1], replaced[len(replaced)-1]) {
		replaced, steps, checked = replaced[:len(replaced)-1], steps[:len(steps)-1], true
	}
	values := t.valuesIn(row)
	active := steps[0].seen.Window
	if replaced[0].Tool == "wait" || replaced[0].Tool == "focus" {
		active = ""
	}
	c := composed(steps, t.data(values), active)
	if !checked {
		c.lines = append(c.lines, c.checks...)
	}
	for _, name := range scriptOf(replaced...).Names() {
		if _, known := values[name]; !known {
			c.lines[0].note += "The steps that these replace used {{" + name + "}}: put it back in the place of its value. "
		}
	}
	return patch{count: len(replaced), lines: withValues(c.lines, values)}
}

// repeats reports whether a model's step sent the keys of a script's.
func repeats(done Step, written script.Step) bool {
	sendsKeys := done.Tool == "type" || done.Tool == "fill" || done.Tool == "key"
	same := func(name string) bool {
		return objectOf(done.Args).text(name) == objectOf(written.Args).text(name) || bytes.Contains(objectOf(written.Args).get(name), []byte("{{"))
	}
	return done.Tool == written.Tool && sendsKeys && same("text") && same("keys")
}

func withValues(lines []line, values map[string]string) []line {
	for i := range lines {
		lines[i].values = values
		withValues(lines[i].then, values)
	}
	return lines
}

// valuesIn returns what the script's marks stood for in a row, from 1, or in a run with no rows.
func (t Task) valuesIn(row int) map[string]string {
	sources := []map[string]script.Text{t.Source.Defaults(), t.Values.Set}
	if row > 0 && row <= len(t.Values.Rows) {
		sources = append(sources, t.Values.Rows[row-1])
	}
	values := map[string]string{}
	for _, source := range sources {
		for name, value := range source {
			values[script.Fold(name)] = string(value)
		}
	}
	used := t.Source.Names()
	maps.DeleteFunc(values, func(name, value string) bool {
		return value == "" || redact.HasMark(value) || !slices.Contains(used, name)
	})
	return values
}
