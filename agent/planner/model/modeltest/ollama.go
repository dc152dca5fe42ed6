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

func (s *Server) inspectOllama(_ *http.Request, body []byte) (Seen, error) {
	seen, request, err := readChat(body)
	switch can := ollamaModels[strings.TrimSuffix(request.Model, ":latest")]; {
	case request.Options.Context != OllamaContext || request.Truncate == nil || *request.Truncate || request.Shift == nil || *request.Shift:
		return seen, errors.New("the prompt could be cut short without a word")
	case len(seen.Images) > 0 && !strings.Contains(can, "vision"), len(seen.Tools) > 0 && !strings.Contains(can, "tools"):
		return seen, errors.New("the model takes no images, or no tools")
	}
	for _, message := range request.Messages {
		if len(message.ToolCalls) > 0 && message.Thinking != reasoning {
			return seen, errors.New("a call came back without its thinking")
		}
	}
	s.loaded = true
	return seen, err
}

func streamOllama(out output, reply Reply, number int) {
	for _, thinking := range halves(`"thinking":%s`, reasoning) {
		out.send("{\"message\":{\"role\":\"assistant\",%s},\"done\":false}\n", thinking)
	}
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
