package local

import (
	"errors"
	"strings"
	"testing"

	"reins/agent/planner/model/conversation"
	"reins/store/config"
	"reins/tools"
)

var offered = tools.Registry{{Name: "screenshot"}, {Name: "click"}}

func TestCoordinatesFollowTheSettingsThenTheNameThenTheFamily(t *testing.T) {
	for _, c := range []struct {
		name, family, setting string
		want                  tools.Grid
	}{
		{name: "llava", want: tools.ShotPixels},
		{name: "Qwen3-VL-8B", want: tools.Thousandths},
		{name: "qwen2.5vl:7b", want: tools.PixelsBy28},
		{name: "UI-TARS-7B", want: tools.Thousandths},
		{name: "UI-TARS-1.5-7B", want: tools.PixelsBy28},
		{name: "mine", family: "qwen25vl", want: tools.PixelsBy28},
		{name: "qwen3-vl", family: "qwen25vl", want: tools.Thousandths},
		{name: "qwen3-vl", setting: config.Pixels, want: tools.ShotPixels},
		{name: "llava", setting: config.Thousandths, want: tools.Thousandths},
	} {
		model := Describe(conversation.Options{Model: c.name, Settings: config.Model{Coordinates: c.setting}}, c.family, true, DefaultContext)
		if model.Profile.Grid != c.want {
			t.Errorf("%+v has the grid %v", c, model.Profile.Grid)
		}
	}
}

func TestOnlyAModelThatSeesGetsScreenshots(t *testing.T) {
	for _, c := range []struct {
		serverSaysItSees bool
		setting          *bool
		want             string
	}{{true, nil, "screenshot"}, {false, nil, "elements"}, {true, new(false), "elements"}, {false, new(true), "screenshot"}} {
		model := Describe(conversation.Options{Tools: offered, Settings: config.Model{Vision: c.setting}}, "", c.serverSaysItSees, DefaultContext)
		if model.Profile.Observe != c.want || model.Functions.Has("screenshot") != (c.want == "screenshot") {
			t.Errorf("%+v observes %s, and has the tools %v", c, model.Profile.Observe, model.Functions.Names())
		}
	}
}

func TestAUITARSModelGetsItsActionsAsText(t *testing.T) {
	model := Describe(conversation.Options{Model: "ui-tars", Tools: offered}, "", true, DefaultContext)
	if len(model.Functions) > 0 || !strings.Contains(model.Instructions, "## Action Space") {
		t.Errorf("it has the tools %v and the instructions %q", model.Functions.Names(), model.Instructions)
	}
}

func TestOnlyAClosingWordEndsATask(t *testing.T) {
	for text, want := range map[string]error{
		"Saved.":                               nil,
		"<think>A <tool_call>?</think> Saved.": nil,
		"<think>Hm.":                           conversation.ErrEmpty,
		"Hm.</think>\n":                        conversation.ErrEmpty,
		"[TOOL_CALLS] click":                   errTextCall,
		`{"name": "click", "parameters": {}}`:  errTextCall,
	} {
		if err := (Model{Functions: offered}).Check(conversation.Reply{Text: text}); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", text, err, want)
		}
	}
}
