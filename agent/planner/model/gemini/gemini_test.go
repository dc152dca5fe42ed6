package gemini

import (
	"slices"
	"testing"

	"reins/agent/planner/model/dialecttest"
	"reins/agent/planner/model/modeltest"
)

var vendor = dialecttest.Vendor{
	New: New, Model: "gemini-test",
	Click:      modeltest.Call{Name: "click", Input: `{"x":1,"y":2}`},
	Screenshot: modeltest.Call{Name: "take_screenshot", Input: `{}`},
}

func TestConversation(t *testing.T) { vendor.CheckConversation(t) }

func TestActionsBecomeCalls(t *testing.T) {
	vendor.CheckActions(t, []dialecttest.Action{
		{Name: "take_screenshot", Input: `{}`, Want: `screenshot {}`},
		{Name: "click", Input: `{"x":0,"y":2,"intent":"Save"}`, Want: `click {"x":0,"y":2}`},
		{Name: "double_click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2,"count":2}`},
		{Name: "triple_click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2,"count":3}`},
		{Name: "middle_click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2,"button":"middle"}`},
		{Name: "right_click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2,"button":"right"}`},
		{Name: "mouse_down", Input: `{"x":1,"y":2}`, Want: `mouse_down {"x":1,"y":2}`},
		{Name: "mouse_up", Input: `{"x":1,"y":2}`, Want: `move {"x":1,"y":2}; mouse_up {}`},
		{Name: "mouse_up", Input: `{}`, Want: `mouse_up {}`},
		{Name: "move", Input: `{"x":1,"y":2}`, Want: `move {"x":1,"y":2}`},
		{Name: "type", Input: `{"text":"Grüße"}`, Want: `type {"text":"Grüße"}`},
		{Name: "type", Input: `{"text":"a","press_enter":true}`, Want: `type {"text":"a"}; key {"keys":"enter"}`},
		{Name: "drag_and_drop", Input: `{"start_x":1,"start_y":2,"end_x":3,"end_y":4}`, Want: `drag {"x":1,"y":2,"to_x":3,"to_y":4}`},
		{Name: "drag_and_drop", Input: `{"x":1,"y":2,"destination_x":3,"destination_y":4}`, Want: `drag {"x":1,"y":2,"to_x":3,"to_y":4}`},
		{Name: "scroll", Input: `{"x":1,"y":2,"direction":"down"}`, Want: `scroll {"x":1,"y":2,"dy":3}`},
		{Name: "scroll", Input: `{"x":1,"y":2,"direction":"left","magnitude_in_pixels":500}`, Want: `scroll {"x":1,"y":2,"dx":-5}`},
		{Name: "scroll", Input: `{"direction":"up","magnitude":200}`, Want: `scroll {"here":true,"dy":-2}`},
		{Name: "wait", Input: `{}`, Want: `wait {"ms":1000}`},
		{Name: "wait", Input: `{"seconds":2.5}`, Want: `wait {"ms":2500}`},
		{Name: "press_key", Input: `{"key":"Enter"}`, Want: `key {"keys":"Enter"}`},
		{Name: "hotkey", Input: `{"keys":["Control","s"]}`, Want: `key {"keys":"Control+s"}`},
		{Name: "click", Input: `{"x":"a","y":2}`, Want: `fault: click`},
		{Name: "scroll", Input: `{"direction":"inward"}`, Want: `fault: needs a direction`},
	})
}

func TestSafetyPrompts(t *testing.T) { vendor.CheckSafetyPrompts(t) }

func TestActionsWhoseToolTheTaskLacksAreExcluded(t *testing.T) {
	limited := vendor
	limited.Tools = []string{"screenshot", "click", "windows"}
	s := limited.Start(t, modeltest.Reply{Text: "Done."})
	s.Begin()
	if got := s.LastRequest().Tools; !slices.Equal(got, []string{"computer", "windows"}) {
		t.Errorf("the model was offered %v", got)
	}
	dialecttest.Contains(t, s.LastRequest().Body,
		`["drag_and_drop","hotkey","key_down","key_up","mouse_down","mouse_up","move","press_key","scroll","type","wait"]`)
}
