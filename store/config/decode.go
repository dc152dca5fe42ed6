package config

import (
	"bytes"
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
	if plain, isJSON := yamldoc.JSON(bytes.TrimPrefix(data, []byte("\uFEFF"))); isJSON {
		data = plain
	}
	root, err := yamldoc.Parse(data)
	if err != nil || root == nil {
		return err
	}
	return hint.decodeValue(root, reflect.ValueOf(config).Elem(), "the file")
}

func (hint Hint) decodeValue(node *yaml.Node, into reflect.Value, name string) error {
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
	case **bool:
		yes, known := map[string]bool{"yes": true, "true": true, "on": true, "no": false, "false": false, "off": false}[strings.ToLower(node.Value)]
		if !known {
			return yamldoc.Fault(node, "%s must be yes or no, not %q", name, node.Value)
		}
		*target = &yes
	case *string:
		if node.Kind != yaml.ScalarNode {
			return yamldoc.Fault(node, "%s must be text", name)
		}
		*target = node.Value
	case *[]string:
		if node.Kind == yaml.ScalarNode {
			*target = []string{node.Value}
		} else if node.Decode(target) != nil {
			return yamldoc.Fault(node, "%s must be a list such as [a, b]", name)
		}
	default:
		return hint.decodeFields(node, into, name)
	}
	return nil
}

func (hint Hint) decodeFields(node *yaml.Node, into reflect.Value, name string) error {
	read := yamldoc.Fields
	if into.Type() == reflect.TypeFor[map[string]string]() {
		read = yamldoc.ExactFields // http_proxy is not HTTP_PROXY
	}
	fields, err := read(node, name)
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
