package anthropic

import (
	"slices"
	"testing"

	"reins/agent/planner/model/dialecttest"
	"reins/agent/planner/model/modeltest"
)

var vendor = dialecttest.Vendor{
	New: New, Model: "claude-test",
	Click:      modeltest.Call{Name: "left_click", Input: `{"coordinate":[1,2]}`},
	Screenshot: modeltest.Call{Name: "screenshot", Input: `{}`},
}

func TestConversation(t *testing.T) { vendor.CheckConversation(t) }

func TestActionsBecomeCalls(t *testing.T) {
	vendor.CheckActions(t, []dialecttest.Action{
		{Name: "screenshot", Input: `{}`, Want: `screenshot {}`},
		{Name: "zoom", Input: `{"region":[10,20,110,70]}`, Want: `screenshot {"region":[10,20,100,50]}`},
		{Name: "cursor_position", Input: `{}`, Want: `cursor {}`},
		{Name: "mouse_move", Input: `{"coordinate":[1,2]}`, Want: `move {"x":1,"y":2}`},
		{Name: "left_click", Input: `{"coordinate":[0,2],"text":"ctrl"}`, Want: `click {"x":0,"y":2,"keys":"ctrl"}`},
		{Name: "left_click", Input: `{}`, Want: `click {"here":true}`},
		{Name: "right_click", Input: `{"coordinate":[1,2]}`, Want: `click {"x":1,"y":2,"button":"right"}`},
		{Name: "middle_click", Input: `{"coordinate":[1,2]}`, Want: `click {"x":1,"y":2,"button":"middle"}`},
		{Name: "double_click", Input: `{"coordinate":[1,2]}`, Want: `click {"x":1,"y":2,"count":2}`},
		{Name: "triple_click", Input: `{"coordinate":[1,2]}`, Want: `click {"x":1,"y":2,"count":3}`},
		{Name: "left_click_drag", Input: `{"start_coordinate":[1,2],"coordinate":[3,4]}`, Want: `drag {"x":1,"y":2,"to_x":3,"to_y":4}`},
		{Name: "left_mouse_down", Input: `{}`, Want: `mouse_down {}`},
		{Name: "left_mouse_up", Input: `{}`, Want: `mouse_up {}`},
		{Name: "scroll", Input: `{"coordinate":[1,2],"scroll_direction":"up","scroll_amount":3}`, Want: `scroll {"x":1,"y":2,"dy":-3}`},
		{Name: "scroll", Input: `{"scroll_direction":"right","scroll_amount":1}`, Want: `scroll {"here":true,"dx":1}`},
		{Name: "type", Input: `{"text":"Grüße"}`, Want: `type {"text":"Grüße"}`},
		{Name: "key", Input: `{"text":"ctrl+s","repeat":2}`, Want: `key {"keys":"ctrl+s","repeat":2}`},
		{Name: "hold_key", Input: `{"text":"shift","duration":0.5}`, Want: `key {"keys":"shift","hold_ms":500}`},
		{Name: "wait", Input: `{"duration":2}`, Want: `wait {"ms":2000}`},
		{Name: "left_click", Input: `{"coordinate":["a",1]}`, Want: `fault: left_click`},
		{Name: "left_click", Input: `{"coordinate":[1]}`, Want: `fault: a coordinate is [x, y]`},
		{Name: "zoom", Input: `{"region":[1,2]}`, Want: `fault: region is [x0, y0, x1, y1]`},
		{Name: "scroll", Input: `{"scroll_direction":"inward","scroll_amount":1}`, Want: `fault: needs a direction`},
		{Name: "teleport", Input: `{}`, Want: `fault: no action of that name`},
	})
}

func TestActionsWhoseToolTheTaskLacksAreDisabled(t *testing.T) {
	limited := vendor
	limited.Tools = []string{"screenshot", "windows"}
	s := limited.Start(t, modeltest.Reply{Text: "Done."})
	s.Begin()
	if got := s.LastRequest().Tools; !slices.Equal(got, []string{"computer", "windows"}) {
		t.Errorf("the model was offered %v", got)
	}
	configs := s.Server.Requests()[0].Tools[0].Configs
	for action := range toolForAction {
		config, listed := configs[action]
		enabled := !listed || config.Enabled
		if want := action == "screenshot" || action == "zoom"; enabled != want {
			t.Errorf("%s: enabled is %t, want %t", action, enabled, want)
		}
	}
}

func TestATaskWithoutComputerToolsGetsNoToolset(t *testing.T) {
	limited := vendor
	limited.Tools = []string{"windows"}
	s := limited.Start(t, modeltest.Reply{Text: "Done."})
	s.Begin()
	if got := s.LastRequest().Tools; !slices.Equal(got, []string{"windows"}) {
		t.Errorf("the model was offered %v", got)
	}
}
