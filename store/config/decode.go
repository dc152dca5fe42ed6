package config

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"reins/store/config/yamldoc"
)

// Hint ends a message about an unknown name, given the known ones.
type Hint func(word string, known []string) string

// decode fills config from YAML. Unlike the library's own decoding it ignores
// the case of names, and words each fault for the person who wrote the file.
func (hint Hint) decode(data []byte, config *Config) error {
	data, err := yamldoc.UTF8(data)
	if err != nil {
		return err
	}
	if plain, isJSON := yamldoc.JSON(data); isJSON {
		data = plain
	}
	root, err := yamldoc.Parse(data)
	if err != nil || root == nil {
		return err
	}
	return hint.decodeValue(root, reflect.ValueOf(config).Elem(), "the file")
}

func (hint Hint) decodeValue(node *yaml.Node, into reflect.Value, name string) error {
	switch target := into.Addr().Interface().(type) {
	case *string:
		return decodeText(node, target, name)
	case *[]string:
		return decodeList(node, target, name)
	case *map[string]string:
		return decodeVariables(node, target, name)
	}
	if yamldoc.IsNull(node) {
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case *time.Duration:
		d, err := time.ParseDuration(strings.ReplaceAll(node.Value, " ", ""))
		if err != nil || d <= 0 {
			return yamldoc.Fault(node, "%s must be a time with its unit, such as 500ms, 30s or 5m, not %q", name, node.Value)
		}
		*target = d
	case *int:
		n, err := strconv.Atoi(strings.ReplaceAll(node.Value, "_", ""))
		if err != nil || n <= 0 {
			return yamldoc.Fault(node, "%s must be a whole number above 0, not %q", name, node.Value)
		}
		*target = n
	case *bool:
		return decodeYesNo(node, target, name)
	case **bool:
		*target = new(bool)
		return decodeYesNo(node, *target, name)
	default:
		return hint.decodeFields(node, into, name)
	}
	return nil
}

func decodeYesNo(node *yaml.Node, into *bool, name string) error {
	switch strings.ToLower(node.Value) {
	case "yes", "true", "on":
		*into = true
	case "no", "false", "off":
		*into = false
	default:
		return yamldoc.Fault(node, "%s must be yes or no, not %q", name, node.Value)
	}
	return nil
}

func decodeText(node *yaml.Node, into *string, name string) error {
	text, err := yamldoc.Text(node, name)
	// YAML reads ~ as nothing, but as a folder it is the home.
	if !yamldoc.IsNull(node) || name == "cwd" && text == "~" {
		*into = text
	}
	return err
}

// decodeList takes one value for a list of one.
func decodeList(node *yaml.Node, into *[]string, name string) error {
	items := node.Content
	switch {
	case node.Kind == yaml.MappingNode:
		return yamldoc.Fault(node, "%s must be a list such as [a, b]", name)
	case yamldoc.IsNull(node):
		_, err := yamldoc.Text(node, name)
		return err
	case node.Kind == yaml.ScalarNode:
		items = []*yaml.Node{node}
	}
	*into = []string{}
	for _, item := range items {
		text, err := yamldoc.DefiniteText(item, "an entry of "+name)
		if err != nil {
			return err
		}
		if !yamldoc.IsNull(yamldoc.Resolve(item)) { // a dash left on a line of its own
			*into = append(*into, text)
		}
	}
	return nil
}

// decodeVariables minds the case of names: http_proxy is not HTTP_PROXY.
func decodeVariables(node *yaml.Node, into *map[string]string, name string) error {
	fields, err := yamldoc.ExactFields(node, name)
	if err != nil || yamldoc.IsNull(node) {
		return err
	}
	*into = map[string]string{}
	for _, field := range fields {
		text, err := yamldoc.DefiniteText(field.Value, field.Name)
		if err != nil {
			return err
		}
		(*into)[field.Key.Value] = text
	}
	return nil
}

func (hint Hint) decodeFields(node *yaml.Node, into reflect.Value, name string) error {
	fields, err := yamldoc.Fields(node, name)
	if err != nil {
		return err
	}
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for _, field := range fields {
		value, err := hint.placeFor(field, into)
		if err == nil {
			err = hint.decodeValue(field.Value, value, field.Name)
		}
		if err != nil {
			return err
		}
		switch {
		case into.Kind() != reflect.Map:
		case into.Type() != reflect.TypeFor[map[string]time.Duration]():
			into.SetMapIndex(reflect.ValueOf(field.Key.Value), value) // another program may mind the case of these names
		case !value.IsZero():
			into.SetMapIndex(reflect.ValueOf(field.Name), value)
		}
	}
	return nil
}

func (hint Hint) placeFor(field yamldoc.Field, into reflect.Value) (reflect.Value, error) {
	if into.Kind() == reflect.Map {
		return reflect.New(into.Type().Elem()).Elem(), nil
	}
	var known []string
	for member, value := range into.Fields() {
		name := member.Tag.Get("yaml")
		if strings.EqualFold(name, field.Name) {
			return value, nil
		}
		known = append(known, name)
	}
	return into, yamldoc.Fault(field.Key, "unknown setting %q: %s", field.Key.Value, hint(field.Name, known))
}
