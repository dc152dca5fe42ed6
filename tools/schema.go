package tools

import "encoding/json"

// Parameters is the tool's schema in the form that the vendors' SDKs take. An
// optional argument is simply one that is not required: many servers cannot
// read a type that is a list.
func (t Tool) Parameters() map[string]any {
	parameters := map[string]any{"type": "object", "properties": map[string]any{}}
	if t.foreign != nil {
		_ = json.Unmarshal(t.foreign, &parameters)
		delete(parameters, "$schema")
		return parameters
	}
	data, _ := json.Marshal(t.Schema) // it was made from a struct
	_ = json.Unmarshal(data, &parameters)
	dropNull(parameters)
	return parameters
}

func dropNull(schema map[string]any) {
	if kinds, isList := schema["type"].([]any); isList {
		schema["type"] = kinds[len(kinds)-1]
	}
	for _, value := range schema {
		if nested, isObject := value.(map[string]any); isObject {
			dropNull(nested)
		}
	}
}
