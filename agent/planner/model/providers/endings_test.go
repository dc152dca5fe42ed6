package providers

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"reins/agent/planner"
	"reins/store"
	"reins/store/config"
	"reins/tools/builtin"
)

type unwatched struct{}

func (unwatched) Alive()            {}
func (unwatched) Text(string)       {}
func (unwatched) Usage(store.Usage) {}
func (unwatched) Note(string)       {}
func (unwatched) Compacting()       {}

func event(kind, fields string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields)
}

func claudeSays(text, delta string) string {
	return event("message_start", `,"message":{"role":"assistant","content":[]}`) +
		event("content_block_start", fmt.Sprintf(`,"index":0,"content_block":{"type":"text","text":%q}`, text)) + event("content_block_stop", `,"index":0`) +
		event("message_delta", `,"delta":{`+delta+`}`) + event("message_stop", "")
}

func openAISays(status, fields string) string {
	return event("response."+status, fmt.Sprintf(`,"response":{"status":%q,%s}`, status, fields))
}

func openAIMessage(text, fields string) string {
	return fmt.Sprintf(`"output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]%s}]`, text, fields)
}

func geminiSays(text, reason string) string {
	return fmt.Sprintf("data: {\"candidates\":[{\"content\":{\"parts\":[{\"text\":%q}]},\"finishReason\":%q}]}\n\n", text, reason)
}

func chatSends(delta, reason string) string {
	return fmt.Sprintf("data: {\"choices\":[{\"delta\":%s,\"finish_reason\":%q}]}\n\n", delta, reason)
}

func chatSays(text, reason string) string {
	return chatSends(fmt.Sprintf(`{"content":%q}`, text), reason)
}

func ollamaSays(text, reason string) string {
	return fmt.Sprintf("{\"message\":{\"content\":%q},\"done\":%t,\"done_reason\":%q}\n", text, reason != "", reason)
}

// endings are streams by provider, each with what the planner must make of it.
var endings = map[string]map[string]string{
	"anthropic": {
		claudeSays("Saved.", `"stop_reason":"end_turn"`):                                "done",
		claudeSays("", `"stop_reason":"end_turn"`):                                      "goes on",
		claudeSays("", `"stop_reason":"refusal","stop_details":{"explanation":"Risk"}`): "failed: the model declined to go on with this task: Risk",
		claudeSays("I", `"stop_reason":"max_tokens"`):                                   "failed: the model's answer was cut off",
		claudeSays("I", `"stop_reason":"model_context_window_exceeded"`):                "failed: the conversation does not fit",
		claudeSays("I", `"stop_reason":"pause_turn"`):                                   "goes on",
		claudeSays("I will click.", `"stop_reason":"tool_use"`):                         "retried: .*a call that",
		claudeSays("I", `"stop_reason":null`):                                           "retried: .*ended before",
		claudeSays("I", `"stop_reason":"new_reason"`):                                   "failed: .*new_reason",
		event("message_start", `,"message":{}`):                                         "retried: .*ended before",
		event("error", `,"error":{"message":"Overloaded"}`):                             "retried: .*Overloaded",
	},
	"openai": {
		openAISays("completed", openAIMessage("Saved.", "")):                                                   "done",
		openAISays("completed", `"output":[{"type":"reasoning"}]`):                                             "goes on",
		openAISays("completed", `"output":[{"type":"message","content":[{"type":"refusal","refusal":"No"}]}]`): "failed: the model declined to go on with this task: No",
		openAISays("completed", openAIMessage("Next I will save.", `,"phase":"commentary"`)):                   "goes on",
		openAISays("completed", openAIMessage("I", `,"status":"incomplete"`)):                                  "failed: the model's answer was cut off",
		openAISays("incomplete", `"incomplete_details":{"reason":"max_output_tokens"}`):                        "failed: the model's answer was cut off",
		openAISays("incomplete", `"incomplete_details":{"reason":"content_filter"}`):                           "failed: the model declined",
		openAISays("incomplete", `"incomplete_details":{"reason":"max_messages"}`):                             "failed: .*max_messages",
		openAISays("failed", `"error":{"code":"invalid_prompt","message":"No"}`):                               "failed: invalid_prompt: No",
		event("response.completed", `,"response":{"status":"cancelled",`+openAIMessage("I", "")+"}"):           "failed: .*cancelled",
		openAISays("failed", `"error":{"code":"rate_limit_exceeded","message":"Please try again in 11.5s."}`):  "retried: .* after 11.5s",
		event("error", `,"code":"rate_limit_exceeded","message":"Please try again in 2s."`):                    "retried: .* after 2s",
		event("error", `,"error":{"code":"insufficient_quota","message":"Pay first"}`):                         "failed: .*Pay first",
		event("response.output_text.delta", `,"delta":"I"`):                                                    "retried: .*ended before",
	},
	"gemini": {
		geminiSays("Saved.", "STOP"):                                     "done",
		geminiSays("", "STOP"):                                           "goes on",
		geminiSays("I", "MAX_TOKENS"):                                    "failed: the model's answer was cut off",
		geminiSays("I", "CONTINUATION"):                                  "failed: the model's answer was cut off",
		geminiSays("I", "SAFETY"):                                        "failed: the model declined to go on with this task: SAFETY",
		geminiSays("I", "OTHER"):                                         "retried: .*does not name",
		geminiSays("I", "MALFORMED_FUNCTION_CALL"):                       "retried: .*a call that",
		geminiSays("I", ""):                                              "retried: .*ended before",
		"data: {\"promptFeedback\":{\"blockReason\":\"BLOCKLIST\"}}\n\n": "failed: the model declined to go on with this task: BLOCKLIST",
	},
	"chat": {
		chatSays("Saved.", "stop"): "done",
		chatSays("Saved.", "eos"):  "done",
		chatSays(`<think>Was it <tool_call>?</think> It has {"name": "Ada"}`, "stop"): "done",
		chatSays(" \n", "stop"):                  "goes on",
		chatSays("<think>Hm.</think>\n", "stop"): "goes on",
		chatSends(`{"refusal":"I can"}`, "") + chatSends(`{"refusal":"not"}`, "stop"): "failed: the model declined to go on with this task: I cannot",
		chatSays("I", "content_filter"):                                               "failed: the model declined",
		chatSays("I", "length"):                                                       "failed: the model's answer was cut off",
		chatSays("I", "abort"):                                                        "failed: .*abort",
		chatSays("I will click.", "tool_calls"):                                       "retried: .*a call that",
		chatSays(`OK <tool_call>{"name": "click"`, "stop"):                            "retried: .*as text",
		chatSays("```json\n{\"name\": \"click\", \"arguments\": {}}\n```", "stop"):    "retried: .*as text",
		chatSends(`{"content":"OK","function_call":{"name":"windows"}}`, "stop"):      "retried: .*a call that",
		chatSays("I", "") + "data: [DONE]\n\n":                                        "retried: .*ended before",
	},
	"ollama": {
		ollamaSays("Saved.", "stop"):                   "done",
		ollamaSays("", "stop"):                         "goes on",
		ollamaSays("I", "length"):                      "failed: the conversation does not fit",
		ollamaSays("I", "unload"):                      "failed: .*unload",
		ollamaSays("<function=click>", "stop"):         "retried: .*as text",
		ollamaSays("I", ""):                            "retried: .*ended before",
		ollamaSays("I", "") + `{"error":"it crashed"}`: "retried: .*it crashed",
	},
}

func TestOnlyAFinishedAnswerEndsATask(t *testing.T) {
	for provider, streams := range endings {
		for stream, want := range streams {
			if got := outcomeOf(t, provider, stream); !regexp.MustCompile("^" + want).MatchString(got) {
				t.Errorf("%s: %q\ngave %q, want %q", provider, stream, got, want)
			}
		}
	}
}

// outcomeOf has a provider's own SDK read a stream.
func outcomeOf(t *testing.T, provider, stream string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/api/show") {
			fmt.Fprint(w, `{"capabilities":["tools"]}`)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, stream)
	}))
	defer server.Close()
	found, err := Find(provider)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(found.urlVariable, server.URL)
	t.Setenv(config.KeyVariable(provider), "key")
	model, err := Open(provider+"/m", config.Default(), config.NewKeys(config.Home(t.TempDir()), config.NewSecrets()), builtin.All())
	if err == nil {
		_, err = model.Prepare(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	calls, err := model.Next(t.Context(), planner.News{Message: "Save it"}, unwatched{})
	transient, mayPass := errors.AsType[*planner.Transient](err)
	switch {
	case errors.Is(err, planner.ErrGoOn):
		return "goes on"
	case mayPass:
		return fmt.Sprint("retried: ", err, " after ", transient.After)
	case err != nil:
		return "failed: " + err.Error()
	case len(calls) > 0:
		return "calls"
	}
	return "done"
}
