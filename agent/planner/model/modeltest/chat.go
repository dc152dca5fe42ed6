package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// A chat model whose name holds one of these words stands for a kind of server.
const (
	// StrictRoles takes no user message after a tool's, as Mistral's models do not.
	StrictRoles = "mistral"
	// Reasoner sends its reasoning, as DeepSeek and OpenRouter do, and wants it back.
	Reasoner = "reasoner"
	// TextOnly is on llama-server, which says that it cannot see and has a context of LlamaContext.
	TextOnly = "text-only"
)

// LlamaContext is the context size of a TextOnly model.
const LlamaContext = 12_288

const (
	reasoning        = "Hm, so."
	reasoningDetails = `[{"index":0,"signature":"` + signature + `","text":"` + reasoning + `","type":"reasoning.text"},{"data":"` + signature + `","index":0,"type":"reasoning.encrypted"}]`
)

// chatRequest is the form that Chat Completions and Ollama share.
type chatRequest struct {
	Model string
	Tools []struct {
		Function struct {
			Name       string
			Parameters json.RawMessage
		}
	}
	Messages []chatMessage
	Options  struct {
		Context int `json:"num_ctx"`
	}
	Truncate, Shift *bool
}

type chatMessage struct {
	Role       string
	Content    json.RawMessage
	Images     [][]byte
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID    string
		Extra json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
	Thinking         string
	Reasoning        *string         `json:"reasoning_content"`
	ReasoningDetails json.RawMessage `json:"reasoning_details"`
}

func inspectChat(_ *http.Request, body []byte) (Seen, error) {
	seen, request, err := readChat(body)
	if strings.Contains(request.Model, TextOnly) && len(seen.Images) > 0 {
		return seen, errors.New("image input is not supported")
	}
	for i, message := range request.Messages {
		if strings.Contains(request.Model, StrictRoles) && message.Role == "user" && request.Messages[i-1].Role == "tool" {
			return seen, errors.New("unexpected role 'user' after role 'tool'")
		}
		err = errors.Join(err, message.checkReasoning(strings.Contains(request.Model, Reasoner)))
	}
	return seen, err
}

func (m chatMessage) checkReasoning(wasSent bool) error {
	switch {
	case !wasSent && (m.Reasoning != nil || m.ReasoningDetails != nil):
		return errors.New("reasoning is not supported")
	case !wasSent || len(m.ToolCalls) == 0:
		return nil
	case m.Reasoning == nil || *m.Reasoning != reasoning || string(m.ReasoningDetails) != reasoningDetails:
		return fmt.Errorf("the reasoning must be passed back whole, not as %s", m.ReasoningDetails)
	case !strings.Contains(string(m.ToolCalls[0].Extra), signature):
		return errors.New("a call has lost its thought signature")
	}
	return nil
}

func readChat(body []byte) (seen Seen, request chatRequest, err error) {
	if err := json.Unmarshal(body, &request); err != nil {
		return seen, request, err
	}
	seen.Model = request.Model
	for _, tool := range request.Tools {
		seen.Tools = append(seen.Tools, tool.Function.Name)
		err = errors.Join(err, checkSchema(tool.Function.Name, tool.Function.Parameters))
	}
	var open pending
	for _, message := range request.Messages {
		if message.Role == "tool" {
			err = errors.Join(err, open.answer(message.ToolCallID))
		} else {
			err = errors.Join(err, open.checkAllAnswered())
		}
		for _, call := range message.ToolCalls {
			open = append(open, call.ID)
		}
		err = errors.Join(err, seen.addChatContent(message))
		switch message.Role {
		case "system":
			seen.System, seen.Told = seen.Told, ""
		case "assistant":
			seen.Told, seen.Turns = "", seen.Turns+1
		}
	}
	return seen, request, errors.Join(err, open.checkAllAnswered())
}

func (s *Seen) addChatContent(message chatMessage) (err error) {
	parts := make([]struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}, 1)
	if json.Unmarshal(message.Content, &parts[0].Text) != nil && (message.Role != "user" || json.Unmarshal(message.Content, &parts) != nil) {
		return fmt.Errorf("the content of a %s message must be a string", message.Role)
	}
	for _, picture := range message.Images {
		err = errors.Join(err, s.addImage("", picture))
	}
	for _, part := range parts {
		s.Told += part.Text + "\n"
		if part.Image.URL != "" {
			err = errors.Join(err, s.addImageURL(part.Image.URL))
		}
	}
	return err
}

func streamChat(out output, reply Reply, number int) {
	send := func(delta, finish string) {
		out.send("data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%s}]}\n\n", delta, finish)
	}
	signed := ""
	if strings.Contains(out.model, Reasoner) {
		for _, delta := range halves(`{"reasoning_content":%[1]s,"reasoning_details":[{"type":"reasoning.text","index":0,"text":%[1]s,"signature":null}]}`, reasoning) {
			send(delta, "null")
		}
		send(`{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"`+signature+`"},{"type":"reasoning.encrypted","index":0,"data":"`+signature+`"}]}`, "null")
		signed = `,"extra_content":{"google":{"thought_signature":"` + signature + `"}}`
	}
	for _, delta := range halves(`{"content":%s}`, reply.Text) {
		send(delta, "null")
	}
	if out.cutShort(reply) {
		return
	}
	for i, call := range reply.Calls {
		send(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call_%d_%[1]d","type":"function","function":{"name":%[3]q}%s}]}`, i, number, call.Name, signed), "null")
		for _, delta := range halves(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%%s}}]}`, i), call.Input) {
			send(delta, "null")
		}
	}
	send("{}", `"stop"`)
	out.send("data: {\"choices\":[],\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":%d}}\n\ndata: [DONE]\n\n", InputTokens, OutputTokens)
}

// serveProps answers as llama-server does for a TextOnly model, and as any other server does for the rest.
func serveProps(w http.ResponseWriter, r *http.Request) {
	if !strings.Contains(r.URL.Query().Get("model"), TextOnly) {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `{"modalities":{"vision":false},"default_generation_settings":{"n_ctx":%d}}`, LlamaContext)
}
