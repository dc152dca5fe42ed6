package script

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"reins/tools/builtin"
)

const (
	docs            = "../../../docs/"
	publishedSchema = docs + "script.schema.json"
)

var update = flag.Bool("update", false, "write "+publishedSchema+" anew")

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	want, err := Schema(builtin.All())
	if err == nil && *update {
		err = os.WriteFile(publishedSchema, want, 0o644)
	}
	if got, _ := os.ReadFile(publishedSchema); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the tools have changed (%v): run go test ./agent/planner/script -run Schema -update", err)
	}
}

// samples returns the example files, and the scripts in the manual's page.
func samples(t *testing.T) (texts []string) {
	t.Helper()
	paths, _ := filepath.Glob(docs + "examples/*.yaml")
	for _, path := range append(paths, docs+"scripts.md") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(path) == ".yaml" {
			texts = append(texts, string(data))
		}
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(data, -1) {
			texts = append(texts, string(block[1]))
		}
	}
	if len(paths) == 0 || len(texts) == len(paths) {
		t.Fatal("the examples or the manual's scripts were not found")
	}
	return texts
}

func TestAnotherValidatorAgreesWithReinsByTheSchema(t *testing.T) {
	schema, err := validator.NewCompiler().Compile(publishedSchema)
	if err != nil {
		t.Fatal(err)
	}
	judge := func(text string, sound bool) {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		s, own := Parse([]byte(text), builtin.All())
		if own == nil {
			_, own = Inspect(s, Options{Tools: builtin.All(), Later: s.Declared()})
		}
		if other := schema.Validate(document); (other == nil) != sound || (own == nil) != sound {
			t.Errorf("%s\nreins: %v\nthe validator: %v", text, own, other)
		}
	}
	for _, text := range append(samples(t), clean, counting, "[windows, {screenshot: }, {type: {text: 007}}, {click: {element: 3}}]") {
		judge(text, true)
	}
	for _, text := range []string{
		"steps: []", "name: x", "{step: [windows]}", "[clikc]", "[type]", "[{click: {x: one, y: 1}}]", "[{type: {txt: a}}]", "[{type: {text: a}, key: {keys: b}}]",
		"[{key: {keys: a, as: v}}]", "[{output: {}}]", "[{output: {a: [b]}}]", "[{expect: {txt: a}}]", "[{if: {then: [windows]}}]", "[{if: {when: {text: a}}}]",
		"[{if: {when: {text: a}, then: [{clikc: {}}]}}]", "[{repeat: {until: {text: a}, steps: [windows]}}]", "[{repeat: {until: {text: a}, max: 2}}]",
		"{secrets: pw, steps: [windows]}",
	} {
		judge(text, false)
	}
}
