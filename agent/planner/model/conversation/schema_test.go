package conversation

import (
	"encoding/json"
	"testing"

	"reins/tools"
)

func TestASchemaBecomesAPlainObjectThatAcceptsAllThatItDid(t *testing.T) {
	for original, want := range map[string]string{
		`{"properties":{"a":{"anyOf":[{"type":"integer"},{"type":"object"}]}},"required":["a"]}`: `{"properties":{"a":{"anyOf":[{"type":"integer"},{"type":"object"}]}},"required":["a"],"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1},"a":{}},"required":["k","a"]},{"properties":{"k":{"const":2},"b":{}},"required":["k","b"]}]}`: `{"description":"Give one of: {k, a} or {k, b}.",` +
			`"properties":{"a":{},"b":{},"k":{"anyOf":[{"const":1},{"const":2}]}},"required":["k"],"type":"object"}`,
		`{"allOf":[{"$ref":"#/$defs/A"},{"required":["b"]}],"$defs":{"A":{"required":["a"]}}}`: `{"$defs":{"A":{"required":["a"]}},"properties":{},"required":["a","b"],"type":"object"}`,
		`{"$ref":"#/$defs/A","$defs":{"A":{"$ref":"#/$defs/A"}}}`:                              `{"$defs":{"A":{"$ref":"#/$defs/A"}},"properties":{},"type":"object"}`,
		`{"properties":{"required":true,"list":{"type":"array","required":true}}}`:             `{"properties":{"list":{"items":{},"type":"array"},"required":{}},"type":"object"}`,
		`null`: `{"properties":{},"type":"object"}`,
	} {
		got, err := json.Marshal(Parameters(tools.Foreign("tool", "", "", json.RawMessage(original), nil)))
		if err != nil || string(got) != want {
			t.Errorf("%s\nbecame %s, %v\nwant   %s", original, got, err, want)
		}
	}
}
