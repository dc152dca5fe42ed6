// Package export turns a task's log into a script that repeats it, or into a page that shows it.
package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"reins/agent/planner/script"
	"reins/store"
	"reins/store/redact"
	"reins/tools"
	"reins/tools/locate"
)

// Task is all that the log has of one.
type Task struct {
	store.TaskDetail
	// Source is the script that it ran, with no steps if a model planned it. Values are those that the script was given.
	Source script.Script
	Values script.Values
}

// Script returns, as YAML, a script that has the task's effect. Each of params takes the place of its value.
func (t Task) Script(registry tools.Registry, params map[string]string) ([]byte, error) {
	// What the log has of a table is particular to a row, and what it has of a branch or a loop to one run.
	if t.Values.Rows != nil || t.Source.UsesLanguage() {
		tree, err := t.Source.Tree()
		if err != nil {
			return nil, err
		}
		return newWriter(t, params).script(t.linesOf(tree, nil))
	}
	steps, err := t.stepsFor(lastAttempts(t.Steps), registry)
	if err != nil {
		return nil, err
	}
	if len(steps) == 0 {
		return nil, errors.New("the task did nothing that a script could repeat")
	}
	return newWriter(t, params).script(compose(steps, t.data(params)))
}

// data returns the task's, in which a window keeps the name that its script has for it: the author chose what may change there.
func (t Task) data(params map[string]string) data {
	d := newData(params, nil)
	for _, step := range t.Source.All() {
		name, isRecorded := locate.ParseWindowName(objectOf(step.Args).text("window"))
		if isRecorded && strings.Contains(name.Title, "*") && !name.Saved && !slices.Contains(d.written, name) {
			d.written = append(d.written, name)
		}
	}
	return d
}

// linesOf returns steps of the task's own script, with those replaced that have a patch at their position.
func (t Task) linesOf(steps []script.Step, patches map[int]patch) []line {
	return sourceLines(steps, patches, t.Source.TakesValues(t.Values))
}

// sourceLines is handed template, as working that out reads the whole script.
func sourceLines(steps []script.Step, patches map[int]patch, template bool) (lines []line) {
	for i := 0; i < len(steps); i++ {
		step := steps[i]
		if p, patched := patches[step.Position]; patched {
			lines, i = append(lines, p.lines...), i+p.count-1
			continue
		}
		if step.As != "" {
			step.Args = objectOf(step.Args).with("as", step.As).json()
		}
		lines = append(lines, line{tool: step.Tool, args: step.Args, template: template, then: sourceLines(step.Then, patches, template), otherwise: sourceLines(step.Else, patches, template)})
	}
	return lines
}

func (t Task) stepsFor(log []store.Step, registry tools.Registry) (steps []Step, err error) {
	template := t.Source.TakesValues(t.Values)
	watched := -1 // the step whose outcome a later one may have seen more of
	for _, logged := range log {
		var replay tools.Replay
		if len(logged.Replay) > 0 {
			err = json.Unmarshal(logged.Replay, &replay)
		}
		if replay.Earlier != nil && watched >= 0 {
			steps[watched].seen.Outcome = replay.Earlier
		}
		step, wanted, stepErr := t.stepFor(logged, replay, registry, template)
		if err := cmp.Or(err, stepErr); err != nil {
			return nil, fmt.Errorf("step %d: %w", logged.N, err)
		}
		if replay.Window != "" {
			watched = -1
		}
		if wanted && replay.Window != "" && logged.Status == store.StepOK {
			watched = len(steps)
		}
		if wanted {
			steps = append(steps, step)
		}
	}
	return steps, nil
}

// lastAttempts leaves one entry for each step of a script, however often it was tried.
func lastAttempts(logged []store.Step) (steps []store.Step) {
	latest := map[int]int{} // where each position stands in steps
	for _, step := range logged {
		if step.Tool == "subtask" {
			continue // its own steps follow
		}
		if at, retried := latest[step.Position]; retried && step.Position > 0 {
			earlier := steps[at]
			steps[at].Status, steps[at].Effect = store.StepCancelled, false
			if step.Status != store.StepOK && !step.Effect {
				step = earlier
			}
		}
		latest[step.Position] = len(steps)
		steps = append(steps, step)
	}
	return steps
}

func (t Task) stepFor(logged store.Step, replay tools.Replay, registry tools.Registry, template bool) (step Step, wanted bool, err error) {
	tool, unknown := registry.Find(cmp.Or(replay.Tool, logged.Tool))
	if logged.Status != store.StepOK && !logged.Effect || tool.Looks || unknown != nil && !logged.Effect {
		return step, false, nil // a question to the person is no step
	}
	if unknown != nil {
		return step, false, fmt.Errorf("a script cannot call %s", logged.Tool)
	}
	step = Step{Tool: tool.Name, Args: logged.Args, seen: replay}
	if replay.Args != nil {
		step.Args = replay.Args
	}
	if logged.Status != store.StepOK {
		step, err = sentPart(step, logged, registry)
		return step, true, err
	}
	// The log has the values filled in, and may have a mark where a secret stood in a step by chance.
	if logged.Position > 0 && logged.Position <= len(t.Source.Steps) {
		source := Step{template: template}
		source.Tool, source.Args = t.Source.Step(logged.Position)
		if source.template && strings.Contains(string(source.Args), "{{") || strings.Contains(string(step.Args), redact.Mark) {
			source.seen = step.seen
			step = source
		}
	}
	return step, true, nil
}

// sentPart cuts a step that failed down to the input that went out.
func sentPart(step Step, logged store.Step, registry tools.Registry) (Step, error) {
	step.Note = fmt.Sprintf("When it was recorded, this step ended as %s: %s", logged.Status, logged.Error)
	_, action, _ := registry.Prepare(step.Tool, step.Args, tools.NewView(tools.LargestScreen, tools.ScreenPixels)) // a masked key is none
	parts := tools.PartsOf(action)
	if parts == 0 {
		return step, nil
	}
	if logged.Sent == 0 {
		return step, errors.New("reins ended in the middle of it, so how much of it a script should repeat is not known")
	}
	var typed struct{ Text string }
	_ = json.Unmarshal(step.Args, &typed) // it has just been read
	// A mark is not as long as the password that it stands for.
	if before, _, masked := strings.Cut(typed.Text, redact.Mark); masked && utf8.RuneCountInString(before) < logged.Sent {
		return step, errors.New("it broke off in a text that holds a password, so a script cannot repeat the part that was sent")
	}
	var err error
	step.Args, err = json.Marshal(action.(tools.Divisible).Part(0, min(logged.Sent, parts)))
	return step, err
}

// names lists those that the exported script takes from the task's own.
func (t Task) names() []string {
	var names []string
	for _, parameter := range t.Source.Parameters(t.Values) {
		names = append(names, parameter.Name)
	}
	return names
}
