package ollama

import (
	"image"
	"slices"
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/dialecttest"
	"reins/agent/planner/model/modeltest"
)

var vendor = dialecttest.Vendor{
	New: New, Model: "qwen3-vl",
	Click:      modeltest.Call{Name: "click", Input: `{"x":1,"y":2}`},
	Screenshot: modeltest.Call{Name: "screenshot", Input: `{}`},
}

func TestConversation(t *testing.T) { vendor.CheckConversation(t) }

func TestActionsBecomeCalls(t *testing.T) {
	vendor.CheckActions(t, []dialecttest.Action{
		{Name: "click", Input: `{"x":1,"y":2}`, Want: `click {"x":1,"y":2}`},
		{Name: "type", Input: `{"text":"Grüße"}`, Want: `type {"text":"Grüße"}`},
	})
}

func TestAModelThatIsMissingOrCannotCallToolsIsRefused(t *testing.T) {
	for model, want := range map[string]string{"absent": "check the model's name", "mute": "cannot call tools"} {
		unfit := vendor
		unfit.Model = model
		err := unfit.Open(t).Prepare()
		if err == nil {
			t.Fatalf("%s was accepted", model)
		}
		dialecttest.Contains(t, err.Error(), want)
	}
}

func TestAModelWithoutVisionIsSentNoPictures(t *testing.T) {
	blind := vendor
	blind.Model = "blind"
	s := blind.Start(t, modeltest.Reply{Text: "Done."})
	s.Next(planner.News{Observed: &planner.Result{Text: "1 button Save", Picture: dialecttest.Picture(t, image.Pt(8, 8))}})
	request := s.LastRequest()
	dialecttest.Contains(t, request.Told, "1 button Save")
	if len(request.Images) > 0 || slices.Contains(request.Tools, "screenshot") {
		t.Errorf("it got the pictures %v and the tools %v", request.Images, request.Tools)
	}
}

func TestThePersonIsToldOnceThatTheModelIsLoading(t *testing.T) {
	s := vendor.Start(t, modeltest.Reply{Text: "Done."}, modeltest.Reply{Text: "Done again."})
	s.Begin()
	s.Next(planner.News{Message: "Again"})
	if !slices.Equal(s.Stream.Notes, []string{"loading qwen3-vl, which can take minutes"}) {
		t.Errorf("the notes are %q", s.Stream.Notes)
	}
}
