package export

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"slices"
	"strings"
	"time"

	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/keys"
	"reins/tools/locate"
)

// Step is something that was done, by a task or by the person, with what a script needs to repeat and to check it.
type Step struct {
	Tool string
	Args json.RawMessage
	// Note tells the reader why the step needs a look, or is "".
	Note string

	// seen is what the screen showed of it. Its own arguments are not used.
	seen tools.Replay
	// waited is how long the person gave it.
	waited time.Duration
	// commits says that it pressed a button, Enter or the keys that save.
	commits bool
	// template says that Args is as the task's own script had it, with its marks.
	template bool
}

func (s Step) outcome() tools.Outcome {
	if s.seen.Outcome == nil {
		return tools.Outcome{}
	}
	return *s.seen.Outcome
}

// given returns the texts that the step entered, or chose its target by.
func (s Step) given() string {
	args := objectOf(s.Args)
	return args.text("text") + "\n" + args.text("label") + "\n" + objectOf(args.get("element")).text("name") + "\n" + string(args.get("args"))
}

// Action is one thing that the person did.
type Action struct {
	// Tool is click, drag, scroll, key, type, fill or launch, and Args are its arguments but for the place.
	Tool string
	Args json.RawMessage
	// Points are in screen pixels: one for a click or a scroll, and two for a drag.
	Points []image.Point
	// Field got the text or the keys. If it is zero, the element that had the focus in Before did.
	Field desktop.Element
	// Window got the action. It is zero for a launch, or for a shortcut of the desktop.
	Window desktop.Window
	// Before is the screen ahead of the action. After is the screen ahead of the next one, and may be nil.
	Before, After *locate.Scene
	// Waited is the time until the next action.
	Waited time.Duration
	Note   string
}

// NewStep works out an action's target and its check. It keeps no pixels but the target's. env serves only to run tesseract.
func NewStep(ctx context.Context, env *tools.Env, a Action) Step {
	if len(a.Points) > 0 {
		a.Window = a.Before.OwnerAt(a.Points[0])
	}
	step := Step{Tool: a.Tool, Note: a.Note, seen: a.Before.Replay(a.Window), waited: a.Waited}
	act, args := locate.Act{Window: a.Window}, objectOf(a.Args)
	target := func(at image.Point) locate.Target {
		recording := a.Before.Record(ctx, env, at, "")
		step.seen.Shows += recording.Shows + "\n"
		return recording.Target()
	}
	field := a.Field
	if field.Ref == "" {
		field = a.Before.FocusedIn(a.Window)
	}
	switch {
	case a.Tool == "scroll":
		args = append(objectFor(locate.InWindow(a.Points[0], a.Window, step.seen.Window)), args...)
	case len(a.Points) > 1:
		args = append(objectFor(target(a.Points[0])).with("to", target(a.Points[1])), args...)
	case len(a.Points) == 1:
		args = append(objectFor(target(a.Points[0])), args...)
		act.Control, act.Click = a.Before.ControlAt(a.Points[0]), true
	case a.Tool == "fill":
		name := a.Before.ElementName(a.Window, field)
		args = append(object{}.with("element", name), args...)
		if name.Nth > 0 && a.Before.Trees[a.Window.ID].Partial {
			step.Note = strings.TrimSpace(step.Note + " Not all of the window's fields were seen, so check this one's nth.")
		}
	case editsField(a.Tool, args):
		step.seen.Into = a.Before.Into(a.Window, field)
		act.Control, act.Enter = field, strings.HasSuffix(args.text("text"), "\n") || strings.HasSuffix(args.text("keys"), "enter")
	}
	step.Args = args.json()
	step.commits = act.Click && act.Control.Role == desktop.RoleButton || slices.Contains([]string{"enter", "ctrl+enter", "ctrl+s"}, args.text("keys"))
	if a.After != nil {
		step.seen.Outcome = new(a.Before.Outcome(a.After, act))
	}
	return step
}

func editsField(tool string, args object) bool {
	chord, err := keys.Parse(args.text("keys"))
	return tool == "type" || tool == "key" && err == nil && keys.EditsField(chord)
}

// Write returns, as YAML, a script that repeats the steps. Each of params takes the place of its value.
// No target or check has one of the hidden texts in it. In a step's own text, redact.Mark stands for a secret.
func Write(name string, steps []Step, params map[string]string, hidden ...string) ([]byte, error) {
	if len(steps) == 0 {
		return nil, errors.New("nothing was done that a script could repeat")
	}
	task := Task{}
	task.Title = name
	return newWriter(task, params).script(compose(steps, newData(params, hidden)))
}
