package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/tools/spelling"
)

func (t Tool) parse(args json.RawMessage) (Action, error) {
	if len(args) == 0 || isNull(args) {
		args = json.RawMessage("{}")
	}
	if t.foreign != nil || t.freeNames {
		return t.decode(args)
	}
	if err := checkFields(t.Schema, args); err != nil {
		return nil, err
	}
	action, err := t.decode(args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s must be %s, not a %s", embedded.ReplaceAllString(wrong.Field, ""), kindOf(wrong.Type), wrong.Value)
	}
	return action, err
}

// embedded matches the Go name of an embedded struct in a field's path.
var embedded = regexp.MustCompile(`\b[A-Z]\w*\.`)

func isNull(value json.RawMessage) bool { return bytes.Equal(bytes.TrimSpace(value), []byte("null")) }

// ArgumentForm tells someone who gave a bare value what to write.
func ArgumentForm(schema *jsonschema.Schema) string {
	if len(schema.PropertyOrder) == 0 {
		return "takes no arguments"
	}
	return "wants named arguments, as in {" + schema.PropertyOrder[0] + ": ...}"
}

// Form returns the form of a kind, such as "object", among those that an argument may take; else its first.
func Form(schema *jsonschema.Schema, kind string) *jsonschema.Schema {
	if len(schema.AnyOf) == 0 {
		return schema
	}
	return schema.AnyOf[max(0, slices.IndexFunc(schema.AnyOf, func(form *jsonschema.Schema) bool { return form.Type == kind }))]
}

// checkFields finds unknown and missing names, which json.Unmarshal lets pass.
func checkFields(schema *jsonschema.Schema, value json.RawMessage) error {
	var given map[string]json.RawMessage
	if json.Unmarshal(value, &given) != nil {
		return errors.New(ArgumentForm(schema))
	}
	missing := slices.Clone(schema.Required)
	for _, written := range slices.Sorted(maps.Keys(given)) {
		name := strings.ToLower(written)
		field, known := schema.Properties[name]
		if !known {
			return fmt.Errorf("unknown argument %q: %s", written, spelling.Hint(name, schema.PropertyOrder))
		}
		if isNull(given[written]) {
			continue
		}
		missing = slices.DeleteFunc(missing, func(required string) bool { return required == name })
		if bytes.HasPrefix(given[written], []byte("{")) {
			field = Form(field, "object")
		}
		if field.Properties != nil {
			if err := checkFields(field, given[written]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("needs %s", strings.Join(missing, " and "))
	}
	return nil
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "name: value pairs"
	default:
		return "a whole number"
	}
}
