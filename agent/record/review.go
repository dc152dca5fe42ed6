package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"reins/agent/export"
	"reins/store/redact"
	"reins/tools"
	"reins/tools/desktop"
	"reins/tools/ocr"
)

// Typed is a text that the person entered.
type Typed struct {
	N int `json:"n"`
	// Text is "" if it is secret or unsure.
	Text   string `json:"text"`
	Length int    `json:"length,omitempty"`
	Where  string `json:"where"`
	// Secret says that it is a password.
	Secret bool `json:"secret"`
	// Unsure says that it was not seen to show, and so becomes a secret unless the person says otherwise.
	Unsure bool `json:"unsure"`
}

// Choices are what the person has decided in the review.
type Choices struct {
	Name string `json:"name,omitempty"`
	// Params gives, for each parameter, the value that it is to stand for.
	Params map[string]string `json:"params,omitempty"`
	// Secrets are the numbers of the texts that are to be secrets too, and Plain those of unsure ones that are not.
	Secrets []int `json:"secrets,omitempty"`
	Plain   []int `json:"plain,omitempty"`
}

// name reports whether most of a text is a parameter's value, which the person would not give if it were a password.
func (c Choices) name(text string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Params)), func(value string) bool { return strings.Contains(text, value) && 2*len(value) > len(text) })
}

var paramName = regexp.MustCompile(`^[\pL\pN_-]+$`)

// CheckParam says why a name cannot stand for a value.
func CheckParam(name, value string) error {
	if !paramName.MatchString(name) || value == "" {
		return errors.New("a parameter is NAME=VALUE, with a name of letters and digits")
	}
	return nil
}

// review is a finished recording. It holds no pictures but its anchors.
type review struct {
	steps    []export.Step
	lines    []string
	texts    []enteredText
	warnings []string
}

type enteredText struct {
	step        int // its index
	text, where string
	secrecy     secrecy
}

// newReview makes the steps. reason says why the recording ended, or is nil if the person finished it.
func newReview(ctx context.Context, env *tools.Env, t *timeline, reason error) *review {
	t.recognize = func(frame desktop.Frame) string {
		lines, _ := ocr.ReadFrame(ctx, env, frame, nil) // with no tesseract, the text stays unsure
		return fmt.Sprint(lines)
	}
	actions, warnings := t.actions(errors.Is(reason, ErrLocked))
	r := &review{}
	if reason != nil {
		r.warnings = []string{"the recording ended by itself, as " + reason.Error()}
	}
	// Each step may run tesseract, and each that is under way holds its window's pixels.
	const mostAtOnce = 4
	var making sync.WaitGroup
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), mostAtOnce))
	r.steps = make([]export.Step, len(actions))
	for a, full := range t.withScenes(actions) {
		if ctx.Err() != nil {
			break
		}
		full.Note = strings.Join(slices.Concat(a.notes, a.pasteNote(full.Before)), "; ")
		index, line := len(r.lines), a.describe(full.Before)
		if a.entersText() {
			r.texts = append(r.texts, enteredText{step: index, text: a.text, where: line, secrecy: a.secrecy})
			line = fmt.Sprintf("Enter text %d into %s", len(r.texts), line)
		}
		r.lines = append(r.lines, line)
		turns <- struct{}{}
		making.Go(func() { r.steps[index] = export.NewStep(ctx, env, full); <-turns })
	}
	making.Wait()
	for i, step := range r.steps {
		if step.Note != "" {
			r.warnings = append(r.warnings, fmt.Sprintf("step %d: %s", i+1, step.Note))
		}
	}
	r.warnings = slices.Concat(r.warnings, warnings, uncheckedWarning(export.Unchecked(r.steps)))
	r.spreadSecrecy()
	return r
}

// uncheckedWarning names the steps whose failure a run would not notice, if there are any.
func uncheckedWarning(numbers []int) []string {
	if len(numbers) == 0 {
		return nil
	}
	steps := "step "
	if len(numbers) > 1 {
		steps = "steps "
	}
	steps += strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
	return []string{"reins saw nothing by which to check " + steps + ", so a run would not notice a failure there: add an expect where that matters"}
}

// shortestHidden is the length below which a password would be found in other texts by chance.
const shortestHidden = 4

// spreadSecrecy hides a password wherever else it was typed, as into the wrong field at first.
func (r *review) spreadSecrecy() {
	for _, secret := range slices.Clone(r.texts) {
		for i, other := range r.texts {
			if secret.secrecy == password && len(secret.text) >= shortestHidden && other.secrecy == plain && strings.Contains(other.text, secret.text) {
				r.texts[i].secrecy = unsure
			}
		}
	}
}

func (r *review) summary() (steps []string, typed []Typed, warnings []string) {
	var hidden []string
	for _, t := range r.texts {
		if t.secrecy != plain && len(t.text) >= shortestHidden {
			hidden = append(hidden, t.text, redact.Mark)
		}
	}
	// A window's title may show what was typed.
	mask := strings.NewReplacer(hidden...).Replace
	for i, t := range r.texts {
		entry := Typed{N: i + 1, Where: mask(t.where), Secret: t.secrecy == password, Unsure: t.secrecy == unsure}
		switch t.secrecy {
		case plain:
			entry.Text = t.text
		case unsure:
			entry.Length = utf8.RuneCountInString(t.text)
		case password:
		}
		typed = append(typed, entry)
	}
	for _, line := range r.lines {
		steps = append(steps, mask(line))
	}
	for _, warning := range r.warnings {
		warnings = append(warnings, mask(warning))
	}
	return steps, typed, warnings
}

func (r *review) script(choices Choices) ([]byte, error) {
	for _, n := range slices.Concat(choices.Secrets, choices.Plain) {
		switch {
		case n < 1 || n > len(r.texts):
			return nil, fmt.Errorf("there is no text %d: the recording has %d", n, len(r.texts))
		case slices.Contains(choices.Plain, n) && r.texts[n-1].secrecy == password:
			return nil, fmt.Errorf("text %d is a password, which reins does not write into a script", n)
		}
	}
	for name, value := range choices.Params {
		if err := CheckParam(name, value); err != nil {
			return nil, err
		}
	}
	steps := slices.Clone(r.steps)
	var hidden []string
	for i, t := range r.texts {
		if !slices.Contains(choices.Secrets, i+1) && (t.secrecy == plain || slices.Contains(choices.Plain, i+1) || t.secrecy == unsure && choices.name(t.text)) {
			continue
		}
		if t.text != "" {
			hidden = append(hidden, t.text)
		}
		steps[t.step].Args = asSecret(steps[t.step].Args)
	}
	return export.Write(choices.Name, steps, choices.Params, hidden...)
}

// asSecret returns a step's arguments with a secret's mark for their text.
func asSecret(args json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(args, &members) // export has just written it
	members["text"], _ = json.Marshal(redact.Mark)
	args, _ = json.Marshal(members)
	return args
}
