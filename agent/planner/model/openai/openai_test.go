package openai

import (
	"errors"
	"slices"
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/dialecttest"
	"reins/agent/planner/model/modeltest"
)

var vendor = dialecttest.Vendor{
	New: New, Model: "gpt-test", BasePath: "/v1",
	Click:      modeltest.Call{Name: "click", Input: `{"x":1,"y":2,"button":"left"}`},
	Screenshot: modeltest.Call{Name: "screenshot", Input: `{}`},
}

func TestConversation(t *testing.T) { vendor.CheckConversation(t) }

func TestActionsBecomeCalls(t *testing.T) {
	vendor.CheckActions(t, []dialecttest.Action{
		{Name: "screenshot", Input: `{}`, Want: `screenshot {}`},
		{Name: "click", Input: `{"x":0,"y":2,"button":"left","keys":["CTRL","SHIFT"]}`, Want: `click {"x":0,"y":2,"button":"left","keys":"CTRL+SHIFT"}`},
		{Name: "click", Input: `{"x":1,"y":2,"button":"right"}`, Want: `click {"x":1,"y":2,"button":"right"}`},
		{Name: "click", Input: `{"x":1,"y":2,"button":"wheel"}`, Want: `click {"x":1,"y":2,"button":"middle"}`},
		{Name: "click", Input: `{"x":1,"y":2,"button":"back"}`, Want: `key {"keys":"alt+left"}`},
		{Name: "click", Input: `{"x":1,"y":2,"button":"forward"}`, Want: `key {"keys":"alt+right"}`},
		{Name: "double_click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2,"count":2}`},
		{Name: "drag", Input: `{"path":[{"x":1,"y":2},{"x":3,"y":4},{"x":5,"y":6}]}`, Want: `drag {"path":[[1,2],[3,4],[5,6]]}`},
		{Name: "scroll", Input: `{"x":1,"y":2,"scroll_x":-10,"scroll_y":320}`, Want: `scroll {"x":1,"y":2,"dx":-1,"dy":3}`},
		{Name: "move", Input: `{"x":1,"y":2}`, Want: `move {"x":1,"y":2}`},
		{Name: "keypress", Input: `{"keys":["CTRL","S"]}`, Want: `key {"keys":"CTRL+S"}`},
		{Name: "type", Input: `{"text":"Grüße"}`, Want: `type {"text":"Grüße"}`},
		{Name: "wait", Input: `{}`, Want: `wait {"ms":2000}`},
		{Name: "click", Input: `{"x":"a","y":2}`, Want: `fault: click`},
		{Name: "drag", Input: `{"path":[{"x":1,"y":2},{"x":3}]}`, Want: `fault: each point needs x and y`},
		{Name: "teleport", Input: `{}`, Want: `fault: no action of that name`},
	})
}

func TestSafetyPrompts(t *testing.T) { vendor.CheckSafetyPrompts(t) }

func TestATaskWithoutComputerToolsGetsNoComputerTool(t *testing.T) {
	limited := vendor
	limited.Tools = []string{"windows"}
	s := limited.Start(t, modeltest.Reply{Text: "Done."})
	s.Begin()
	if got := s.LastRequest().Tools; !slices.Equal(got, []string{"windows"}) {
		t.Errorf("the model was offered %v", got)
	}
}

func TestTheModelHearsHowFarAFailedComputerCallGot(t *testing.T) {
	s := vendor.Start(t, modeltest.Reply{Calls: slices.Repeat([]modeltest.Call{vendor.Click}, 3)}, modeltest.Reply{Text: "Done."})
	s.Begin()
	s.Next(planner.News{Results: []planner.Result{{}, {Err: errors.New("off the screen")}}})
	dialecttest.Contains(t, s.LastRequest().Told, "off the screen", "Only the first 1 of these 3 actions")
}
