package tools

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemaFor describes the arguments of an action. An optional argument is simply
// one that is not required: many servers cannot read a type that is a list.
func schemaFor[A Action]() *jsonschema.Schema {
	schema, err := jsonschema.For[A](schemaOptions)
	if err != nil {
		panic(err) // a mistake in A, which any test of the tool finds
	}
	for part := range parts(schema) {
		kinds := slices.DeleteFunc(part.Types, func(kind string) bool { return kind == "null" })
		part.Types = nil
		if len(kinds) > 0 {
			part.Type = kinds[0]
		}
	}
	return schema
}

// parts yields a schema and all those inside it.
func parts(schema *jsonschema.Schema) iter.Seq[*jsonschema.Schema] {
	return func(yield func(*jsonschema.Schema) bool) {
		for left := []*jsonschema.Schema{schema}; len(left) > 0; left = left[1:] {
			part := left[0]
			if part == nil {
				continue
			}
			if !yield(part) {
				return
			}
			left = slices.Concat(left, part.AnyOf, slices.Collect(maps.Values(part.Properties)), []*jsonschema.Schema{part.Items, part.AdditionalProperties})
		}
	}
}

// ForScripts begins the description of an argument that no model is told of.
const ForScripts = "(scripts) "

// Parameters is the tool's schema in the form that the vendors' SDKs take. It goes
// with every request, so it leaves out that unknown arguments are refused.
func (t Tool) Parameters() map[string]any {
	data := t.foreign
	if data == nil {
		schema := t.Schema.CloneSchemas()
		for part := range parts(schema) {
			if part.AdditionalProperties != nil && part.AdditionalProperties.Not != nil {
				part.AdditionalProperties = nil
			}
			maps.DeleteFunc(part.Properties, func(_ string, argument *jsonschema.Schema) bool {
				return strings.HasPrefix(argument.Description, ForScripts)
			})
			part.PropertyOrder = slices.DeleteFunc(slices.Clone(part.PropertyOrder), func(name string) bool { return part.Properties[name] == nil })
		}
		data, _ = json.Marshal(schema) // it was made from a struct
	}
	parameters := map[string]any{"type": "object", "properties": map[string]any{}}
	_ = json.Unmarshal(data, &parameters) // a server's faulty schema counts as an empty one
	delete(parameters, "$schema")
	return parameters
}

// SharingArguments drops the descriptions that the tool has in common with
// another, at any depth, so that a model reads them once. note refers it there.
func (t Tool) SharingArguments(other Tool, note string) Tool {
	described := map[string]bool{}
	for part := range parts(other.Schema) {
		described[part.Description] = !strings.HasPrefix(part.Description, ForScripts)
	}
	t.Schema, t.Description = t.Schema.CloneSchemas(), t.Description+" "+note
	for part := range parts(t.Schema) {
		if described[part.Description] {
			part.Description = ""
		}
	}
	return t
}
