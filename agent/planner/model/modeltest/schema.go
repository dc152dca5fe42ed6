package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
)

// checkSchema refuses what Anthropic or OpenAI refuses in a function's schema. A chat server may stand in front of either.
func checkSchema(name string, raw json.RawMessage) error {
	var schema map[string]any
	if err := json.Unmarshal(raw, &schema); err != nil || schema["type"] != "object" {
		return fmt.Errorf("the schema of %s must have the type object", name)
	}
	for _, keyword := range []string{"oneOf", "allOf", "anyOf", "enum", "not"} {
		if schema[keyword] != nil {
			return fmt.Errorf("the schema of %s has %s at the top level", name, keyword)
		}
	}
	if err := checkArrays(schema); err != nil {
		return fmt.Errorf("the schema of %s: %w", name, err)
	}
	return nil
}

func checkArrays(value any) (err error) {
	switch value := value.(type) {
	case []any:
		for _, nested := range value {
			err = errors.Join(err, checkArrays(nested))
		}
	case map[string]any:
		if value["type"] == "array" && value["items"] == nil {
			return errors.New("array schema missing items")
		}
		for _, nested := range value {
			err = errors.Join(err, checkArrays(nested))
		}
	}
	return err
}
