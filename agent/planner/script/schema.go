package script

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"reins/tools"
)

// Schema returns the JSON Schema of a script's file, for editors. It describes the form alone, in lower case; New checks the rest.
func Schema(registry tools.Registry) ([]byte, error) {
	step := &jsonschema.Schema{Type: "object", MinProperties: new(1), MaxProperties: new(1), Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing()}
	bare := &jsonschema.Schema{}
	for _, tool := range withKeywords(registry) {
		arguments := tool.Schema
		if tool.MayHaveValue() {
			arguments = withAs(arguments)
		}
		written := forEditors(arguments)
		written.Description = tool.Description
		if tool.Name == Repeat {
			written.Required = append(slices.Clip(written.Required), "steps")
		}
		if tool.Name == If {
			written.AnyOf = []*jsonschema.Schema{{Required: []string{"then"}}, {Required: []string{"else"}}}
		}
		if len(written.Required) == 0 && !keywords.Has(tool.Name) {
			bare.Enum = append(bare.Enum, tool.Name)
			written.Type, written.Types = "", []string{"object", "null"}
		}
		step.Properties[tool.Name], step.PropertyOrder = written, append(step.PropertyOrder, tool.Name)
	}
	steps := &jsonschema.Schema{Type: "array", MinItems: new(1), Items: &jsonschema.Schema{Ref: stepRef}}
	file := &jsonschema.Schema{Type: "object", Required: []string{"steps"}, Properties: map[string]*jsonschema.Schema{"steps": steps}, AdditionalProperties: nothing()}
	for name, field := range new(Script).fields() {
		file.Properties[name] = forEditors(field.schema)
	}
	data, err := json.MarshalIndent(&jsonschema.Schema{
		Schema: "http://json-schema.org/draft-07/schema#", Title: "A reins script", AnyOf: []*jsonschema.Schema{file, steps},
		Definitions: map[string]*jsonschema.Schema{"step": {AnyOf: []*jsonschema.Schema{step, bare}}},
	}, "", "  ")
	return append(data, '\n'), err
}

const stepRef = "#/definitions/step"

func nothing() *jsonschema.Schema { return &jsonschema.Schema{Not: &jsonschema.Schema{}} }

// forEditors returns a copy of an argument's schema that fits YAML as an editor reads it, where `text: 007` is a number.
func forEditors(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	if schema == tools.StepSchema {
		return &jsonschema.Schema{Ref: stepRef}
	}
	written := *schema
	written.Description = strings.TrimPrefix(schema.Description, tools.ForScripts)
	if schema.Type == "string" {
		written.Type, written.Types = "", []string{"string", "number", "boolean"}
	}
	written.Items, written.AdditionalProperties = forEditors(schema.Items), forEditors(schema.AdditionalProperties)
	written.Properties, written.AnyOf = maps.Clone(schema.Properties), slices.Clone(schema.AnyOf)
	for name, argument := range written.Properties {
		written.Properties[name] = forEditors(argument)
	}
	for i, form := range written.AnyOf {
		written.AnyOf[i] = forEditors(form)
	}
	return &written
}
