package conversation

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"reins/tools"
)

// maxReferences ends the following of a schema that refers to itself.
const maxReferences = 64

type schema = map[string]any

// Parameters returns a tool's schema in a form that every vendor takes, since one that is refused fails the whole request.
// Anthropic and OpenAI want a plain object at the top level. The result may accept more than the original,
// by which the tool still checks its arguments.
func Parameters(tool tools.Tool) map[string]any {
	root := schema{}
	maps.Copy(root, tool.Parameters())
	flat := (&flattener{root: root}).flatten(root)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const", "required"} {
		delete(root, keyword)
	}
	root["type"], root["properties"] = "object", flat.properties
	if len(flat.required) > 0 {
		root["required"] = flat.required
	}
	if len(flat.choices) > 0 {
		description, _ := root["description"].(string)
		root["description"] = strings.TrimSpace(description + " " + strings.Join(flat.choices, " "))
	}
	// The parts are shared with $defs and with each other, and tidy changes them in place.
	data, _ := json.Marshal(root) // it was just read from JSON
	var own schema
	_ = json.Unmarshal(data, &own)
	tidy(own)
	return own
}

// object is an object's schema with no alternatives.
type object struct {
	properties schema
	required   []string
	// choices say in words what the alternatives required.
	choices []string
}

type flattener struct {
	root       schema
	references int
}

func (f *flattener) flatten(value any) object {
	s, _ := value.(schema)
	flat := object{properties: schema{}}
	own, _ := s["properties"].(schema)
	flat.addProperties(own)
	for _, name := range listOf(s["required"]) {
		flat.required = append(flat.required, fmt.Sprint(name))
	}
	parts := listOf(s["allOf"])
	if reference, refers := s["$ref"].(string); refers {
		parts = append(slices.Clip(parts), f.resolve(reference))
	}
	for _, part := range parts {
		flat.include(f.flatten(part))
	}
	for _, keyword := range []string{"oneOf", "anyOf"} {
		flat.include(f.unite(listOf(s[keyword])))
	}
	return flat
}

// unite returns an object with the properties of all the alternatives, which requires only what they all require.
func (f *flattener) unite(alternatives []any) object {
	united := object{properties: schema{}}
	var forms []string
	for i, alternative := range alternatives {
		flat := f.flatten(alternative)
		united.addProperties(flat.properties)
		forms = append(forms, "{"+strings.Join(flat.required, ", ")+"}")
		if i == 0 {
			united.required = flat.required
		}
		united.required = slices.DeleteFunc(united.required, func(name string) bool { return !slices.Contains(flat.required, name) })
	}
	forms = slices.Compact(forms)
	if len(forms) > 1 {
		united.choices = []string{"Give one of: " + strings.Join(forms, " or ") + "."}
	}
	return united
}

// resolve returns nil for a reference that leads out of the schema, or nowhere.
func (f *flattener) resolve(reference string) any {
	f.references++
	path, local := strings.CutPrefix(reference, "#/")
	if !local || f.references > maxReferences {
		return nil
	}
	var found any = f.root
	for name := range strings.SplitSeq(path, "/") {
		parent, _ := found.(schema)
		found = parent[name]
	}
	return found
}

func (o *object) include(part object) {
	o.addProperties(part.properties)
	for _, name := range part.required {
		if !slices.Contains(o.required, name) {
			o.required = append(o.required, name)
		}
	}
	o.choices = append(o.choices, part.choices...)
}

// addProperties lets a property that is described in two ways be either.
func (o *object) addProperties(properties schema) {
	for name, property := range properties {
		earlier, known := o.properties[name]
		if known && !reflect.DeepEqual(earlier, property) {
			property = schema{"anyOf": slices.Concat(alternativesOf(earlier), alternativesOf(property))}
		}
		o.properties[name] = property
	}
}

func alternativesOf(property any) []any {
	s, _ := property.(schema)
	if len(s) == 1 && s["anyOf"] != nil {
		return listOf(s["anyOf"])
	}
	return []any{property}
}

func listOf(value any) []any {
	list, _ := value.([]any)
	return list
}

// tidy rewrites what some vendor cannot read: OpenAI an array with no items,
// and Ollama a schema that is a bare true, or an old draft's "required": true.
func tidy(value any) schema {
	s, isObject := value.(schema)
	if !isObject {
		return schema{}
	}
	if listOf(s["required"]) == nil {
		delete(s, "required")
	}
	if s["type"] == "array" || slices.Contains(listOf(s["type"]), any("array")) {
		s["items"] = tidy(s["items"])
	}
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		named, _ := s[keyword].(schema)
		for name := range named {
			named[name] = tidy(named[name])
		}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		parts := listOf(s[keyword])
		for i := range parts {
			parts[i] = tidy(parts[i])
		}
	}
	return s
}
