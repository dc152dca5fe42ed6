package script

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/control/userpath"
	"reins/store/config/yamldoc"
	"reins/tools"
	"reins/tools/spelling"
)

var errTooLarge = fmt.Errorf("the file is larger than %d MiB: split it", MaxBytes>>20)

// ReadFile reads a script in YAML or JSON, and the image files that it names. It checks the form; New checks the rest.
func ReadFile(path string, registry tools.Registry) (Script, error) {
	data, err := readLimited(path)
	if err != nil {
		return Script{}, err
	}
	s, err := Parse(data, registry)
	if err == nil {
		err = s.readImages(path, registry)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	if s.Name == "" {
		s.Name = filepath.Base(path)
	}
	return s, nil
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

func (s *Script) readImages(path string, registry tools.Registry) error {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	for name, step := range s.MissingImages(registry) {
		data, err := readLimited(userpath.Real(dir, name))
		if err != nil {
			return step.fault(fmt.Errorf("the image is neither under images: nor a file beside the script: %w", err))
		}
		if s.Images == nil {
			s.Images = map[string][]byte{}
		}
		s.Images[name] = data
	}
	return nil
}

// MissingImages yields the name of each image that a step looks for and the script does not hold by then, with that step.
func (s *Script) MissingImages(registry tools.Registry) iter.Seq2[string, Step] {
	registry = withKeywords(registry)
	return func(yield func(string, Step) bool) {
		for _, step := range s.All() {
			if !bytes.Contains(bytes.ToLower(step.Args), []byte(`"image"`)) {
				continue
			}
			action, _ := registry.Decode(step.Tool, step.Args) // New reports what is wrong with a step
			pictured, ok := action.(tools.Pictured)
			if !ok {
				continue
			}
			for _, name := range pictured.Images() {
				if s.Images[name] == nil && !strings.HasPrefix(name, "data:") && !yield(name, step) {
					return
				}
			}
		}
	}
}

func decodeText(data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	return yamldoc.UTF8(data)
}

// Parse reads a script's text: its fields and steps, or a bare list of steps.
func Parse(data []byte, registry tools.Registry) (s Script, err error) {
	if data, err = decodeText(data); err != nil {
		return s, err
	}
	// YAML would refuse the surrogate pairs in which JSON writers spell emoji.
	if plain, isJSON := yamldoc.JSON(data); isJSON {
		s, err = parseJSON(plain)
	} else {
		s, err = parseYAML(data, withKeywords(registry))
	}
	if err != nil {
		return s, err
	}
	if err := s.Flatten(registry); err != nil {
		return s, err
	}
	return s, cmp.Or(s.checkParams(), checkLength(len(s.Steps)))
}

// checkParams refuses two spellings of one name, of which either might win.
func (s Script) checkParams() error {
	seen := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		if other, twice := seen[Fold(name)]; twice {
			return fmt.Errorf("params has both %q and %q, which are one name: remove one", other, name)
		}
		seen[Fold(name)] = name
	}
	return nil
}

// field is one of a script's, beside its steps.
type field struct {
	into any
	// form is for a message, and schema for editors.
	form   string
	schema *jsonschema.Schema
}

func (s *Script) fields() map[string]field {
	text, anyDefault := &jsonschema.Schema{Type: "string"}, &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}}
	return map[string]field{
		"name":   {&s.Name, "text", &jsonschema.Schema{Type: "string", Description: "The task's title."}},
		"goal":   {&s.Goal, "text", &jsonschema.Schema{Type: "string", Description: "What a model is told if it takes over."}},
		"settle": {&s.Settle, "true or false", &jsonschema.Schema{Type: "boolean", Description: "Has each action wait for the screen to settle."}},
		"params": {&s.Params, "names, each with its default or with nothing",
			&jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: anyDefault, Description: "Names, each with a default or with nothing."}},
		"secrets": {&s.Secrets, "a list of names, such as [password]",
			&jsonschema.Schema{Type: "array", Items: text, Description: "Names whose values stay out of the log."}},
		"images": {&s.Images, "names, each with a PNG in base64",
			&jsonschema.Schema{Type: "object", AdditionalProperties: text, Description: "PNG files in base64, by name."}},
	}
}

func unknownField(name string) string {
	known := append(slices.Sorted(maps.Keys(new(Script).fields())), "steps")
	return fmt.Sprintf("unknown field %q: %s", name, spelling.Hint(strings.ToLower(name), known))
}

var errScriptForm = errors.New("a script is a list under `steps:`, each a tool with its arguments")
