package script

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"reins/store/config/yamldoc"
	"reins/tools"
	"reins/tools/spelling"
)

func parseYAML(data []byte, registry tools.Registry) (s Script, err error) {
	root, err := yamldoc.Parse(data)
	if err != nil || root == nil {
		return s, err
	}
	if root.Kind == yaml.SequenceNode {
		return s, readSteps(&s, root, registry)
	}
	if root.Kind != yaml.MappingNode {
		return s, yamldoc.Fault(root, "%s", errScriptForm)
	}
	fields, err := yamldoc.Fields(root, "the script")
	for _, field := range fields {
		switch {
		case err != nil:
		case field.Name == "steps":
			err = readSteps(&s, field.Value, registry)
		default:
			err = readField(&s, field)
		}
	}
	return s, err
}

// readField goes by way of JSON, in which all but true and false is text as it was written.
func readField(s *Script, given yamldoc.Field) error {
	field, known := s.fields()[given.Name]
	if !known {
		return yamldoc.Fault(given.Key, "%s", unknownField(given.Key.Value))
	}
	text := &jsonschema.Schema{Type: "string"}
	schema := text
	switch {
	case given.Name == "settle":
		schema = &jsonschema.Schema{Type: "boolean"}
	case given.Value.Kind == yaml.MappingNode:
		schema = &jsonschema.Schema{Type: "object", AdditionalProperties: text}
	case given.Value.Kind == yaml.SequenceNode:
		schema = &jsonschema.Schema{Type: "array", Items: text}
	}
	if given.Name == "params" {
		if err := checkDefaults(given.Value); err != nil {
			return err
		}
	}
	w := &jsonWriter{}
	if err := w.value(given.Value, schema, given.Name); err != nil {
		return err
	}
	if json.Unmarshal(w.out, field.into) != nil {
		return yamldoc.Fault(given.Key, "%s must be %s", given.Name, field.form)
	}
	return nil
}

// checkDefaults refuses null as a default, which would be typed as that word.
func checkDefaults(params *yaml.Node) error {
	fields, _ := yamldoc.ExactFields(params, "params") // the caller reports any other form
	for _, param := range fields {
		if _, err := yamldoc.DefiniteText(param.Value, "the default of "+param.Name); err != nil {
			return err
		}
	}
	return nil
}

func readSteps(s *Script, list *yaml.Node, registry tools.Registry) error {
	if list.Kind != yaml.SequenceNode && !yamldoc.IsNull(list) {
		return yamldoc.Fault(list, "steps must be a list: begin each step with a dash")
	}
	if err := checkLength(len(list.Content)); err != nil {
		return err
	}
	for _, node := range list.Content {
		if yamldoc.IsNull(node) {
			continue // a dash left on a line of its own
		}
		w := &jsonWriter{registry: registry}
		if err := w.step(node); err != nil {
			return err
		}
		s.Steps, s.Lines = append(s.Steps, w.out), append(s.Lines, w.lines...)
	}
	return nil
}

// jsonWriter turns YAML into JSON by a tool's schema, so that text stays as it
// was written: `text: 007` types 007, and `keys: y` presses Y.
type jsonWriter struct {
	out      []byte
	registry tools.Registry
	// lines are those of the steps written, but for a batch's own, which count as the batch.
	lines   []int
	inBatch bool
}

func (w *jsonWriter) step(node *yaml.Node) error {
	if !w.inBatch {
		w.lines = append(w.lines, node.Line)
	}
	node = yamldoc.Resolve(node)
	key, args := node, &yaml.Node{Kind: yaml.MappingNode}
	if node.Kind != yaml.ScalarNode {
		fields, err := yamldoc.Fields(node, "a step")
		if err != nil && node.Kind == yaml.MappingNode {
			return err
		}
		if len(fields) == 0 {
			return yamldoc.Fault(node, "%s", tools.ErrStepForm)
		}
		if len(fields) > 1 {
			return yamldoc.Fault(fields[1].Key, "%s", tools.ManyTools([]string{fields[0].Name, fields[1].Name}))
		}
		key, args = fields[0].Key, fields[0].Value
	}
	tool, err := w.registry.Find(key.Value)
	if err != nil {
		return yamldoc.Fault(key, "%s", err)
	}
	w.out = fmt.Appendf(w.out, `{%q:`, tool.Name)
	outer := w.inBatch
	w.inBatch = outer || tool.Sequences
	err = w.value(args, withAs(tool.Schema), tool.Name)
	w.inBatch = outer
	w.out = append(w.out, '}')
	return err
}

// hasFreeNames reports whether an object, such as env, has names of the writer's own choosing, whose case matters.
func hasFreeNames(schema *jsonschema.Schema) bool {
	return schema.Properties == nil && schema.AdditionalProperties != nil && schema.AdditionalProperties.Not == nil
}

// withAs returns a tool's schema with the argument that keeps its value.
func withAs(schema *jsonschema.Schema) *jsonschema.Schema {
	if hasFreeNames(schema) {
		return schema
	}
	extended := *schema
	extended.Properties = with(schema.Properties, "as", &jsonschema.Schema{Type: "string", Description: "a name to keep the step's value under, for {{name}} in later steps"})
	return &extended
}

func (w *jsonWriter) value(node *yaml.Node, schema *jsonschema.Schema, name string) error {
	if schema == tools.StepSchema {
		return w.step(node)
	}
	node = yamldoc.Resolve(node)
	if schema.AnyOf != nil {
		// What is not a number is told of the other form.
		form := ""
		if _, err := strconv.Atoi(node.Value); err != nil {
			form = "object"
		}
		schema = tools.Form(schema, form)
	}
	is := func(kind string) bool { return schema.Type == kind }
	switch {
	case schema.Type == "":
		return w.untyped(node, name)
	case is("string"):
		return w.text(node, name)
	case yamldoc.IsNull(node):
		w.out = append(w.out, "null"...)
	case is("object"):
		return w.object(node, schema, name)
	case is("array"):
		return w.array(node, schema, name)
	case is("integer"):
		whole := strings.TrimSuffix(strings.TrimSpace(node.Value), ".0")
		n, err := strconv.ParseInt(whole, 10, 32)
		if err != nil {
			return yamldoc.Fault(node, "%s must be a whole number, not %q", name, node.Value)
		}
		w.out = strconv.AppendInt(w.out, n, 10)
	case is("boolean"):
		var b bool
		if node.Decode(&b) != nil {
			return yamldoc.Fault(node, "%s must be true or false, not %q", name, node.Value)
		}
		w.out = strconv.AppendBool(w.out, b)
	default:
		return w.text(node, name)
	}
	return nil
}

// untyped is for an MCP server's arguments, where only the YAML says what a value is.
func (w *jsonWriter) untyped(node *yaml.Node, name string) error {
	anything := &jsonschema.Schema{}
	switch node.Kind {
	case yaml.MappingNode:
		return w.object(node, &jsonschema.Schema{AdditionalProperties: anything}, name)
	case yaml.SequenceNode:
		return w.array(node, &jsonschema.Schema{Items: anything}, name)
	}
	// Unlike null, ~ is as likely to mean the home folder as nothing.
	read := yamldoc.Text
	if node.Value == "~" {
		read = yamldoc.DefiniteText
	}
	text, err := read(node, name)
	switch {
	case err != nil:
		return err
	case yamldoc.IsNull(node):
		w.out = append(w.out, "null"...)
	case node.ShortTag() != "!!str" && json.Valid([]byte(text)):
		w.out = append(w.out, text...)
	default:
		w.quote(text)
	}
	return nil
}

// text writes null only where nothing was written: `text: null` types that word.
func (w *jsonWriter) text(node *yaml.Node, name string) error {
	text, err := yamldoc.Text(node, name)
	if yamldoc.IsNull(node) && text == "" {
		w.out = append(w.out, "null"...)
	} else {
		w.quote(text)
	}
	return err
}

func (w *jsonWriter) quote(value string) {
	w.out = append(w.out, quoted(value)...)
}

func (w *jsonWriter) array(node *yaml.Node, schema *jsonschema.Schema, name string) error {
	if node.Kind != yaml.SequenceNode && schema.Items == tools.StepSchema {
		return yamldoc.Fault(node, "%s must be a list: begin each step with a dash", name)
	}
	if node.Kind != yaml.SequenceNode {
		return yamldoc.Fault(node, "%s must be a list such as [a, b]", name)
	}
	w.out = append(w.out, '[')
	for i, item := range node.Content {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		if yamldoc.IsNull(item) && item.Value == "" {
			return yamldoc.Fault(item, "%s has an empty entry: remove it or, if it is text that begins with #, put it in quotes", name)
		}
		if err := w.value(item, schema.Items, name); err != nil {
			return err
		}
	}
	w.out = append(w.out, ']')
	return nil
}

func (w *jsonWriter) object(node *yaml.Node, schema *jsonschema.Schema, name string) error {
	if node.Kind != yaml.MappingNode && len(schema.PropertyOrder) > 0 {
		return yamldoc.Fault(node, "%s %s", name, tools.ArgumentForm(schema))
	}
	free := hasFreeNames(schema)
	read := yamldoc.Fields
	if free {
		read = yamldoc.ExactFields
	}
	fields, err := read(node, name)
	if err != nil {
		return err
	}
	w.out = append(w.out, '{')
	for i, field := range fields {
		member := schema.Properties[field.Name]
		if free {
			member = schema.AdditionalProperties
		}
		if member == nil {
			return yamldoc.Fault(field.Key, "%s: unknown argument %q: %s", name, field.Key.Value, spelling.Hint(field.Name, schema.PropertyOrder))
		}
		if i > 0 {
			w.out = append(w.out, ',')
		}
		w.quote(field.Name)
		w.out = append(w.out, ':')
		if err := w.value(field.Value, member, field.Name); err != nil {
			return err
		}
	}
	w.out = append(w.out, '}')
	return nil
}
