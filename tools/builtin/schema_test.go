package builtin

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"reins/tools"
)

// places are every form of a place.
var places = []string{
	`"x":1,"y":2`, `"here":true`, `"element":3`, `"element":{"role":"button","name":"OK","nth":2},"window":"Save","timeout_ms":5`, `"label":"Save","window":"a"`, `"image":"data:image/png;base64,AA=="`,
	`"label":"Save","x":1,"y":1,"size":[5,5],"or":[{"element":{"role":"field","near":"a"}}]`,
}

// acceptedCalls use each argument of each tool. PLACE stands for each of places.
var acceptedCalls = map[string][]string{
	"screenshot": {`{}`, `{"region":[0,0,5,5]}`, `{"monitor":1}`, `{"window":"a"}`, `{"active":true}`},
	"batch":      {`{"steps":[{"click":{PLACE}},"mouse_up"],"look":"window"}`},
	"click":      {`{PLACE,"button":"right","count":2,"keys":"ctrl"}`},
	"move":       {`{PLACE}`},
	"drag":       {`{PLACE,"to":{PLACE},"button":"left","keys":"ctrl"}`, `{"x":1,"y":1,"to_x":2,"to_y":2}`, `{"x":1,"y":1,"path":[[2,2],[3,3]]}`},
	"scroll":     {`{PLACE,"dx":1,"dy":-1,"keys":"ctrl"}`},
	"mouse_down": {`{PLACE,"button":"left"}`},
	"mouse_up":   {`{}`},
	"cursor":     {`{}`},
	"type":       {`{"text":"a","delay_ms":1,"secret":true,"verify":false,"window":"a","into":{"role":"field"}}`},
	"fill":       {`{"element":{"role":"field","name":"a","nth":1},"window":"b","text":"c"}`, `{"element":1,"text":""}`},
	"key":        {`{"keys":"a","hold_ms":1}`, `{"keys":"a","repeat":2,"window":"a","into":{"role":"field"}}`},
	"wait":       {`{"ms":1}`, `{"for":{"text":"a","gone":true}}`, `{"for":{"element":{"name":"OK"}}}`, `{"for":{"element":2}}`, `{"for":{"role":"button","name":"OK","window":"a"}}`, `{"for":{"file":"a","equals":"b"}}`},
	"launch":     {`{"command":"a","args":["b"],"cwd":"c","env":{"D":"e"}}`},
	"windows":    {`{}`},
	"focus":      {`{"title":"a"}`},
	"elements":   {`{"window":"a","query":"b"}`},
	"read":       {`{"window":"a","element":{"name":"b"},"offset":1}`, `{"element":1}`, `{"region":[0,0,5,5]}`},
	"clipboard":  {`{"text":"a"}`, `{"offset":1}`},
	"read_file":  {`{"path":"a","offset":1,"encoding":"latin1"}`},
	"write_file": {`{"path":"a","content":"b"}`},
	"edit_file":  {`{"path":"a","old":"b","new":"c","all":true,"encoding":"latin1"}`},
	"web_search": {`{"query":"a"}`},
	"web_fetch":  {`{"url":"https://example.org","offset":1}`},
	"shell":      {`{"command":"a","cwd":"b","env":{"C":"d"},"may_exit":1}`},
	"browser": {
		`{"action":"navigate","url":"https://example.org"}`, `{"action":"read","offset":1}`, `{"action":"click","ref":1}`,
		`{"action":"fill","name":"a","text":"b"}`, `{"action":"switch_tab","tab":1}`,
		`{"action":"fill","fields":[{"ref":1,"text":"a"},{"name":"b","nth":2,"text":""}]}`, `{"action":"click","name":"a","nth":1,"count":2,"button":"left","save_to":"b"}`,
		`{"action":"drag","ref":1,"to":{"name":"a"},"dx":1,"dy":1}`, `{"action":"key","keys":"enter"}`, `{"action":"upload","path":"a"}`,
		`{"action":"dialog","accept":false}`, `{"action":"wait","text":"a","gone":true,"ms":1}`,
	},
	"skill":    {`{"name":"a","file":"b","offset":1}`},
	"retrieve": {`{"query":"a"}`},
	"mcp":      {`{"server":"a","tool":"b","args":{"c":[1,null]}}`},
	"subtask":  {`{"goal":"a","model":"b"}`},
}

func decodeJSON(t *testing.T, data []byte) any {
	t.Helper()
	value, err := validator.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return value
}

// compile hands the schema, as a client gets it, to a library that had no part in making it.
func compile(t *testing.T, tool tools.Tool) *validator.Schema {
	t.Helper()
	published, _ := json.Marshal(tool.Parameters())
	compiler := validator.NewCompiler()
	if err := compiler.AddResource("tool.json", decodeJSON(t, published)); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("tool.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestAValidatorAcceptsTheCallsThatReinsAccepts(t *testing.T) {
	all, view := All(), tools.NewView(tools.LargestScreen, tools.ScreenPixels)
	for _, tool := range all {
		t.Run(tool.Name, func(t *testing.T) {
			schema, untried := compile(t, tool), maps.Clone(tool.Schema.Properties)
			for _, pattern := range acceptedCalls[tool.Name] {
				for _, place := range places {
					args := []byte(strings.ReplaceAll(pattern, "PLACE", place))
					if _, _, err := all.Prepare(tool.Name, args, view); err != nil {
						t.Errorf("reins refuses %s: %v", args, err)
					}
					value := decodeJSON(t, args)
					if err := schema.Validate(value); err != nil {
						t.Errorf("the schema refuses %s: %v", args, err)
					}
					for name := range value.(map[string]any) {
						delete(untried, name)
					}
				}
			}
			if len(untried) > 0 || acceptedCalls[tool.Name] == nil {
				t.Errorf("add calls to acceptedCalls that use %q", slices.Sorted(maps.Keys(untried)))
			}
		})
	}
}

func TestAValidatorRefusesAnElementOfTheWrongKind(t *testing.T) {
	click, _ := All().Find("click")
	for _, args := range []string{`{"element":"OK"}`, `{"element":{"nth":"2"}}`, `{"x":"1"}`} {
		if compile(t, click).Validate(decodeJSON(t, []byte(args))) == nil {
			t.Errorf("the schema accepts %s", args)
		}
	}
}
