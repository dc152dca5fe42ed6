package builtin

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestEveryToolHasItsOwnNameAndASchemaWithNoListOfTypes(t *testing.T) {
	seen := map[string]bool{}
	for _, tool := range All() {
		schema, err := json.Marshal(tool.Parameters())
		if err != nil || seen[tool.Name] || tool.Description == "" || strings.Contains(string(schema), `"type":[`) {
			t.Errorf("%s (%q) has the schema %s, %v", tool.Name, tool.Description, schema, err)
		}
		seen[tool.Name] = true
	}
}

func TestOnlyTheseToolsDeclareNoScope(t *testing.T) {
	var free []string
	for _, tool := range All() {
		if tool.Scope == "" {
			free = append(free, tool.Name)
		}
	}
	if !slices.Equal(free, []string{"wait", "batch", "skill", "retrieve", "subtask"}) {
		t.Errorf("they are %q", free)
	}
}

func TestWhichCallsNeedADesktop(t *testing.T) {
	all := All()
	for _, c := range []struct {
		tool, args    string
		private, want bool
	}{
		{"click", `{}`, false, true}, {"browser", `{}`, false, true}, {"read_file", `{}`, true, false},
		{"shell", `{}`, false, false}, {"shell", `{}`, true, true},
		{"wait", `{"ms":1}`, true, false}, {"wait", `{"for":{"file":"a","equals":""}}`, true, false}, {"wait", `{"for":{"window":"a"}}`, false, true},
	} {
		if all.NeedsDesktop(c.tool, []byte(c.args), c.private) != c.want {
			t.Errorf("want %+v", c)
		}
	}
}
