package conversation

import (
	"encoding/json"
	"image"
	"regexp"
	"strings"
	"testing"

	"reins/tools"
	"reins/tools/builtin"
)

func TestAModelIsSteeredOnlyToToolsThatItHas(t *testing.T) {
	all := builtin.All()
	for _, tool := range []string{"launch", "batch", "fill", "read"} {
		names := regexp.MustCompile(`\b` + tool + `\b`).MatchString
		if names(Instructions(all)) != all.Has(tool) || names(Instructions(all.Without(tool))) {
			t.Errorf("%s must be named if it is offered, and only then", tool)
		}
	}
}

func TestTheExampleInTheInstructionsIsABatchThatReinsTakes(t *testing.T) {
	all, view := builtin.All(), tools.NewView(image.Pt(1280, 800), tools.ShotPixels)
	_, from, _ := strings.Cut(Instructions(all), "An example: ")
	var example json.RawMessage
	if err := json.NewDecoder(strings.NewReader(from)).Decode(&example); err != nil {
		t.Fatal(err)
	}
	_, action, err := all.Prepare("batch", example, view)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range action.(tools.Sequence).Calls() {
		if _, _, err := all.Prepare(step.Tool, step.Args, view); err != nil {
			t.Error(err)
		}
	}
}
