package chat

import (
	"errors"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/dialecttest"
	"reins/agent/planner/model/modeltest"
	"reins/store/config"
	"reins/tools"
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

var clicking = modeltest.Reply{Calls: []modeltest.Call{vendor.Click}}

// clickTwice has a model click twice, each time with a look at the screen after it.
func clickTwice(t *testing.T, model string, replies ...modeltest.Reply) *dialecttest.Session {
	named := vendor
	named.Model = model
	s := named.Start(t, replies...)
	s.Begin()
	for range 2 {
		s.Next(planner.News{Results: []planner.Result{{}}, Observed: &planner.Result{Picture: dialecttest.Picture(t, image.Pt(8, 8))}})
	}
	return s
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	s := clickTwice(t, modeltest.Reasoner, clicking, clicking, clicking)
	dialecttest.Contains(t, s.LastRequest().Body, `"reasoning_content"`, `"reasoning_details"`, `"extra_content"`)
}

func TestOnlyAModelThatTakesNoUserAfterAToolGetsAMessageBetweenThem(t *testing.T) {
	refusal := modeltest.Reply{Status: 400, Message: "Unexpected role 'user' after role 'tool'"}
	for model, c := range map[string]struct {
		replies []modeltest.Reply
		bridges int
	}{
		modeltest.StrictRoles: {[]modeltest.Reply{clicking, clicking, clicking}, 2},
		"under-another-name":  {[]modeltest.Reply{clicking, refusal, clicking, clicking}, 2},
		"any-other":           {[]modeltest.Reply{clicking, clicking, clicking}, 0},
	} {
		request := clickTwice(t, model, c.replies...).LastRequest()
		if got := strings.Count(request.Body, bridge); got != c.bridges || len(request.Images) != 2 {
			t.Errorf("%s got %d messages between, and %d pictures", model, got, len(request.Images))
		}
	}
}

func TestAModelThatCopiesThatMessageHasNotFinished(t *testing.T) {
	if _, err := vendor.Start(t, modeltest.Reply{Text: bridge}).Try(planner.News{Message: dialecttest.Goal}); !errors.Is(err, planner.ErrGoOn) {
		t.Errorf("the turn gave %v", err)
	}
}

func TestLlamaServerSaysWhatItsModelSeesAndHolds(t *testing.T) {
	s := clickTwice(t, modeltest.TextOnly, clicking, clicking, clicking)
	if s.Profile.Observe != "elements" || s.Profile.MaxTokens != modeltest.LlamaContext*2/3 {
		t.Errorf("the profile is %+v", s.Profile)
	}
}

func TestAModelThatIsLoadingIsWaitedFor(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) == 1 {
			http.Error(w, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`, http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `{"model_path":"/models/Qwen3-VL-8B.gguf","modalities":{"vision":true},"default_generation_settings":{"n_ctx":3000}}`)
	}))
	defer server.Close()
	profile, err := New(conversation.Options{Model: "m", BaseURL: server.URL + "/v1/", Settings: config.Model{Context: 9000}}).Prepare(t.Context())
	if err != nil || profile.Grid != tools.Thousandths || profile.MaxTokens != 2000 {
		t.Errorf("the profile is %+v, %v", profile, err)
	}
}
