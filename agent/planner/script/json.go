package script

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"reins/tools"
)

// jsonReader walks valid JSON, and knows which line it is on.
type jsonReader struct {
	*json.Decoder
	data    []byte
	counted int
	lines   int
}

func newJSONReader(data []byte) *jsonReader {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // or a token could fail for being too large
	return &jsonReader{Decoder: decoder, data: data}
}

// rest returns the text from the next value on.
func (r *jsonReader) rest() []byte { return bytes.TrimLeft(r.data[r.InputOffset():], " \t\r\n,:") }

// line returns the line on which the next value begins.
func (r *jsonReader) line() int {
	start := len(r.data) - len(r.rest())
	r.lines += bytes.Count(r.data[r.counted:start], []byte("\n"))
	r.counted = start
	return r.lines + 1
}

// checkNames refuses an object that has a name twice, in the next value or anywhere inside it.
func (r *jsonReader) checkNames() error {
	opening, err := r.Token()
	if err != nil || opening != json.Delim('{') && opening != json.Delim('[') {
		return err
	}
	seen := map[string]bool{}
	for r.More() {
		if opening == json.Delim('{') {
			line := r.line()
			token, _ := r.Token()
			name, _ := token.(string)
			if seen[name] {
				return fmt.Errorf("line %d: %q stands twice in one object", line, name)
			}
			seen[name] = true
		}
		if err := r.checkNames(); err != nil {
			return err
		}
	}
	_, err = r.Token()
	return err
}

func parseJSON(data []byte) (s Script, err error) {
	if err := newJSONReader(data).checkNames(); err != nil {
		return s, err
	}
	r := newJSONReader(data)
	switch opening, _ := r.Token(); opening {
	case json.Delim('['):
		return s, r.steps(&s)
	case json.Delim('{'):
	default:
		return s, errScriptForm
	}
	for err == nil && r.More() {
		line := r.line()
		token, _ := r.Token()
		name, _ := token.(string)
		switch field, known := s.fields()[strings.ToLower(name)]; {
		case strings.EqualFold(name, "steps"):
			if opening, _ := r.Token(); opening != json.Delim('[') || s.Steps != nil {
				return s, fmt.Errorf("line %d: steps must be one list", line)
			}
			err = r.steps(&s)
		case !known:
			err = fmt.Errorf("line %d: %s", line, unknownField(name))
		case r.Decode(field.into) != nil:
			err = fmt.Errorf("line %d: %s must be %s", line, name, field.form)
		}
	}
	return s, err
}

func (r *jsonReader) steps(s *Script) error {
	for r.More() {
		step, err := r.step(&s.Lines, 0)
		if err != nil {
			return err
		}
		s.Steps = append(s.Steps, step)
	}
	_, err := r.Token()
	return err
}

// step reads the next value as one, and adds its line and those of the steps inside it.
func (r *jsonReader) step(lines *[]int, depth int) (step json.RawMessage, err error) {
	line := r.line()
	*lines = append(*lines, line)
	if err := r.Decode(&step); err != nil {
		return nil, err
	}
	name, args, _ := tools.SplitStep(step) // Tree reports what is wrong with its form
	lists := listNames(Fold(name))
	if lists == nil || !bytes.HasPrefix(args, []byte("{")) || depth > maxNesting {
		return step, nil
	}
	inner := newJSONReader(step)
	inner.lines = line - 1
	for range 3 { // the step's brace, its tool, and the brace of its arguments
		_, _ = inner.Token()
	}
	for err == nil && inner.More() {
		token, _ := inner.Token()
		argument, _ := token.(string)
		if slices.Contains(lists, Fold(argument)) && bytes.HasPrefix(inner.rest(), []byte("[")) {
			err = inner.innerSteps(lines, depth+1)
		} else {
			err = inner.Decode(new(json.RawMessage))
		}
	}
	return step, err
}

func (r *jsonReader) innerSteps(lines *[]int, depth int) error {
	_, err := r.Token()
	for err == nil && r.More() {
		_, err = r.step(lines, depth)
	}
	if err == nil {
		_, err = r.Token()
	}
	return err
}
