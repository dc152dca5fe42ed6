//go:build clients

package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
)

// codexItem is an item of OpenAI's Responses API, in either direction.
type codexItem struct {
	Type      string          `json:"type"`
	CallID    string          `json:"call_id,omitempty"`
	Execution string          `json:"execution,omitempty"`
	Namespace string          `json:"namespace,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Output    json.RawMessage `json:"output,omitempty"`
	// Tools are what a search has found, or the members of a namespace.
	Tools      []codexItem     `json:"tools,omitempty"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

const codexNamespace = "mcp__reins"

// underCodex starts `codex exec` with the manual's settings.
func underCodex(d desk) caller {
	var wanted toolCall
	m := newModel(d.t, "POST /v1/responses", func(m *model, body []byte, w io.Writer) error {
		var request struct{ Input []codexItem }
		err := json.Unmarshal(body, &request)
		if err != nil {
			return err
		}
		last := request.Input[len(request.Input)-1]
		if last.Type == "function_call_output" {
			m.outcomes <- codexOutcome(last.Output)
		}
		if last.Type != "tool_search_output" {
			if wanted, err = m.next(); err != nil {
				return err
			}
		}
		item := codexItem{CallID: fmt.Sprint("call_", len(request.Input))}
		// Codex shows a model an MCP tool only once it has searched for it.
		switch schema := codexSchema(request.Input, wanted.tool); {
		case schema != nil:
			item.Type, item.Namespace, item.Name = "function_call", codexNamespace, wanted.tool
			item.Arguments, _ = json.Marshal(string(wanted.args))
			err = checkArguments(schema, wanted)
		case last.Type == "tool_search_output":
			err = errors.New("a search for " + wanted.tool + " did not find it")
		default:
			item.Type, item.Execution, item.Arguments = "tool_search_call", "client", fmt.Appendf(nil, `{"query":%q}`, wanted.tool)
		}
		if err != nil {
			return err
		}
		return errors.Join(
			sendEvent(w, struct {
				Type string    `json:"type"`
				Item codexItem `json:"item"`
			}{"response.output_item.done", item}),
			sendEvent(w, json.RawMessage(`{"type":"response.completed","response":{"id":"resp"}}`)))
	})
	writeSettings(d.t, filepath.Join(d.home, ".codex", "config.toml"), fmt.Sprintf(`model = "gpt-5.5"
model_provider = "stand_in"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.stand_in = {name = "stand-in", base_url = "%s/v1", wire_api = "responses"}
`, m.URL)+documented(d.t, "Codex CLI"))
	return m.through(d.start(nil, "codex", "exec", "--skip-git-repo-check", "Fill in the form."))
}

// codexSchema returns a tool's schema as the model has been shown it, or nil.
func codexSchema(input []codexItem, tool string) json.RawMessage {
	for _, item := range input {
		for _, namespace := range item.Tools {
			for _, function := range namespace.Tools {
				if namespace.Name == codexNamespace && function.Name == tool {
					return function.Parameters
				}
			}
		}
	}
	return nil
}

// codexOutcome reads a function's output, which is a list of parts or a string.
func codexOutcome(output json.RawMessage) (got outcome) {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(output, &parts) != nil {
		_ = json.Unmarshal(output, &got.text) // any other kind leaves no text, which fails the test
	}
	for _, part := range parts {
		got.text += part.Text
		got.hasImage = got.hasImage || part.Type == "input_image"
	}
	return got
}
