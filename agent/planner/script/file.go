package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"reins/tools"
	"reins/tools/spelling"
)

var errTooLarge = fmt.Errorf("the script is larger than %d MiB: split it", MostBytes>>20)

// ReadFile reads a script in YAML or JSON. It checks the form; New checks the rest.
func ReadFile(path string, registry tools.Registry) (Script, error) {
	file, err := os.Open(path)
	if err != nil {
		return Script{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MostBytes+1))
	if err != nil {
		return Script{}, err
	}
	s, err := Parse(data, registry)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	if s.Name == "" {
		s.Name = filepath.Base(path)
	}
	return s, nil
}

// Parse reads a script's text: a name and steps, or a bare list of steps.
func Parse(data []byte, registry tools.Registry) (s Script, err error) {
	if len(data) > MostBytes {
		return s, errTooLarge
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return s, err
	}
	// YAML would refuse the surrogate pairs in which JSON writers spell emoji.
	if json.Valid(data) && utf8.Valid(data) {
		s, err = parseJSON(data)
	} else {
		s, err = parseYAML(data, registry)
	}
	if err != nil {
		return s, err
	}
	return s, checkLength(len(s.Steps))
}

func unknownField(name string) string {
	return fmt.Sprintf("unknown field %q: %s", name, spelling.Hint(strings.ToLower(name), []string{"name", "steps"}))
}

var errScriptForm = errors.New("a script is a list under `steps:`, each a tool with its arguments")

// jsonReader walks valid JSON, and knows which line it is on.
type jsonReader struct {
	*json.Decoder
	data    []byte
	counted int
	lines   int
}

// line returns the line on which the next value begins.
func (r *jsonReader) line() int {
	start := len(r.data) - len(bytes.TrimLeft(r.data[r.InputOffset():], " \t\r\n,:"))
	r.lines += bytes.Count(r.data[r.counted:start], []byte("\n"))
	r.counted = start
	return r.lines + 1
}

func parseJSON(data []byte) (s Script, err error) {
	r := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data}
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
		switch name, _ := token.(string); strings.ToLower(name) {
		case "name":
			if r.Decode(&s.Name) != nil {
				err = fmt.Errorf("line %d: name must be text", line)
			}
		case "steps":
			if opening, _ := r.Token(); opening != json.Delim('[') || s.Steps != nil {
				return s, fmt.Errorf("line %d: steps must be one list", line)
			}
			err = r.steps(&s)
		default:
			err = fmt.Errorf("line %d: %s", line, unknownField(name))
		}
	}
	return s, err
}

func (r *jsonReader) steps(s *Script) error {
	for r.More() {
		s.Lines = append(s.Lines, r.line())
		var step json.RawMessage
		if err := r.Decode(&step); err != nil {
			return err
		}
		s.Steps = append(s.Steps, step)
	}
	_, err := r.Token()
	return err
}
