package chat

import (
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/dialecttest"
	"reins/agent/planner/model/modeltest"
)

var vendor = dialecttest.Vendor{
	New: New, Model: "qwen3-vl", BasePath: "/v1",
	Click:      modeltest.Call{Name: "click", Input: `{"x":1,"y":2}`},
	Screenshot: modeltest.Call{Name: "screenshot", Input: `{}`},
}

func TestConversation(t *testing.T) { vendor.CheckConversation(t) }

func TestActionsBecomeCalls(t *testing.T) {
	vendor.CheckActions(t, []dialecttest.Action{
		{Name: "click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2}`},
		{Name: "type", Input: `{"text":"Grüße"}`, Want: `type {"text":"Grüße"}`},
		{Name: "click", Input: `{"x":1,`, Want: `fault: not valid JSON`},
	})
}

func TestArgumentsThatAreNotJSONStayOutOfTheHistory(t *testing.T) {
	s := vendor.Start(t, modeltest.Reply{Calls: []modeltest.Call{{Name: "click", Input: `{"x":`}}}, modeltest.Reply{Text: "Done."})
	s.Next(planner.News{Results: []planner.Result{{Err: s.Begin()[0].Fault}}})
	dialecttest.Contains(t, s.LastRequest().Body, `"arguments":"{}"`, "not valid JSON")
}
