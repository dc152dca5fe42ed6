package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// ollamaModels are the installed models, with what each can do.
var ollamaModels = map[string]string{
	"qwen3-vl": `"vision","tools"`, "qwen2.5vl": `"vision","tools"`, "ui-tars-1.5": `"vision"`, "blind": `"tools"`, "mute": `"vision"`,
}

// OllamaContext is the longest context that those were trained for.
const OllamaContext = 16_384

// chatRequest is the form that Chat Completions and Ollama share.
type chatRequest struct {
	Model    string
	Tools    []struct{ Function struct{ Name string } }
	Messages []struct {
		Role       string
		Content    json.RawMessage
		Images     [][]byte
		ToolCallID string                `json:"tool_call_id"`
		ToolCalls  []struct{ ID string } `json:"tool_calls"`
	}
	Options struct {
		Context int `json:"num_ctx"`
	}
	Truncate, Shift *bool
}

func inspectChat(_ *http.Request, body []byte) (Seen, error) {
	seen, _, err := readChat(body)
	return seen, err
}

func readChat(body []byte) (seen Seen, request chatRequest, err error) {
	if err := json.Unmarshal(body, &request); err != nil {
		return seen, request, err
	}
	for _, tool := range request.Tools {
		seen.Tools = append(seen.Tools, tool.Function.Name)
	}
	var open pending
	for _, message := range request.Messages {
		parts := make([]struct {
			Text  string
			Image struct{ URL string } `json:"image_url"`
		}, 1)
		if json.Unmarshal(message.Content, &parts[0].Text) != nil && (message.Role != "user" || json.Unmarshal(message.Content, &parts) != nil) {
			return seen, request, fmt.Errorf("the content of a %s message must be a string", message.Role)
		}
		if message.Role == "tool" {
			err = errors.Join(err, open.answer(message.ToolCallID))
		} else {
			err = errors.Join(err, open.checkAllAnswered())
		}
		for _, call := range message.ToolCalls {
			open = append(open, call.ID)
		}
		for _, picture := range message.Images {
			err = errors.Join(err, seen.addImage("", picture))
		}
		for _, part := range parts {
			seen.Told += part.Text + "\n"
			if part.Image.URL != "" {
				err = errors.Join(err, seen.addImageURL(part.Image.URL))
			}
		}
		if message.Role == "assistant" || message.Role == "system" {
			seen.Told = ""
		}
	}
	return seen, request, errors.Join(err, open.checkAllAnswered())
}

func streamChat(out output, reply Reply, number int) {
	send := func(delta, finish string) {
		out.send("data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%s}]}\n\n", delta, finish)
	}
	for _, delta := range halves(`{"content":%s}`, reply.Text) {
		send(delta, "null")
	}
	if out.cutShort(reply) {
		return
	}
	for i, call := range reply.Calls {
		send(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call_%d_%[1]d","type":"function","function":{"name":%[3]q}}]}`, i, number, call.Name), "null")
		for _, delta := range halves(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%%s}}]}`, i), call.Input) {
			send(delta, "null")
		}
	}
	send("{}", `"stop"`)
	out.send("data: {\"choices\":[],\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":%d}}\n\ndata: [DONE]\n\n", InputTokens, OutputTokens)
}

func (s *Server) inspectOllama(_ *http.Request, body []byte) (Seen, error) {
	seen, request, err := readChat(body)
	switch can := ollamaModels[strings.TrimSuffix(request.Model, ":latest")]; {
	case request.Options.Context != OllamaContext || request.Truncate == nil || *request.Truncate || request.Shift == nil || *request.Shift:
		return seen, errors.New("the prompt could be cut short without a word")
	case len(seen.Images) > 0 && !strings.Contains(can, "vision"), len(seen.Tools) > 0 && !strings.Contains(can, "tools"):
		return seen, errors.New("the model takes no images, or no tools")
	}
	s.loaded = true
	return seen, err
}

func streamOllama(out output, reply Reply, number int) {
	for _, content := range halves(`"content":%s`, reply.Text) {
		out.send("{\"message\":{\"role\":\"assistant\",%s},\"done\":false}\n", content)
	}
	if out.cutShort(reply) {
		return
	}
	for i, call := range reply.Calls {
		out.send("{\"message\":{\"role\":\"assistant\",\"tool_calls\":[{\"id\":\"call_%d_%d\",\"function\":{\"name\":%q,\"arguments\":%s}}]},\"done\":false}\n", number, i, call.Name, call.Input)
	}
	out.send("{\"message\":{\"role\":\"assistant\"},\"done\":true,\"done_reason\":\"stop\",\"prompt_eval_count\":%d,\"eval_count\":%d}\n", InputTokens, OutputTokens)
}

// serveOllamaModels answers the questions about models, and reports whether this was one.
func (s *Server) serveOllamaModels(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for name := range ollamaModels {
		names = append(names, fmt.Sprintf(`{"name":"%s:latest"}`, name))
	}
	switch r.URL.Path {
	case "/api/ps", "/api/tags":
		if r.URL.Path == "/api/ps" && !s.loaded {
			names = nil
		}
		fmt.Fprintf(w, `{"models":[%s]}`, strings.Join(names, ","))
	case "/api/show":
		var asked struct{ Model string }
		if json.NewDecoder(r.Body).Decode(&asked) != nil || ollamaModels[strings.TrimSuffix(asked.Model, ":latest")] == "" {
			http.Error(w, `{"error":"model not found"}`, http.StatusNotFound)
			break
		}
		fmt.Fprintf(w, `{"capabilities":["completion",%s],"model_info":{"general.architecture":"x","x.context_length":%d}}`, ollamaModels[strings.TrimSuffix(asked.Model, ":latest")], OllamaContext)
	default:
		return false
	}
	return true
}
