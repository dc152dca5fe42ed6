package modeltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"
)

const signature = "c2lnbmVk"

// Request is the body of a request to the Messages API.
type Request struct {
	Model     string          `json:"model"`
	MaxTokens int             `json:"max_tokens"`
	Stream    bool            `json:"stream"`
	System    []Block         `json:"system"`
	Tools     []Tool          `json:"tools"`
	Messages  []Message       `json:"messages"`
	Cache     json.RawMessage `json:"cache_control"`
}

// Tool is an entry of a request's tools.
type Tool struct {
	Type        string                            `json:"type"`
	Name        string                            `json:"name"`
	Description string                            `json:"description"`
	Schema      json.RawMessage                   `json:"input_schema"`
	Configs     map[string]struct{ Enabled bool } `json:"configs"`
}

// Message is one turn of a conversation.
type Message struct {
	Role    string  `json:"role"`
	Content []Block `json:"content"`
}

// Block is any kind of content.
type Block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	Signature string          `json:"signature"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	Toolset   string          `json:"toolset_name"`
	ToolUseID string          `json:"tool_use_id"`
	IsError   bool            `json:"is_error"`
	Content   []Block         `json:"content"`
	Source    struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	} `json:"source"`
}

// Last returns the content of the request's last message.
func (r Request) Last() []Block { return r.Messages[len(r.Messages)-1].Content }

func checkAnthropic(r *http.Request, body []byte, earlier []Request) (request Request, err error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&request); {
	case err != nil:
		return request, err
	case r.Method != http.MethodPost || r.URL.Path != "/v1/messages" || r.Header.Get("Anthropic-Version") == "":
		return request, fmt.Errorf("%s %s is not the Messages API", r.Method, r.URL.Path)
	case r.Header.Get("Anthropic-Beta") != "":
		return request, errors.New("the toolset takes no beta header")
	case !strings.HasPrefix(request.Model, "claude-") || request.MaxTokens < 1 || !request.Stream:
		return request, errors.New("model, max_tokens or stream is wrong")
	case len(request.Messages)%2 == 0:
		return request, errors.New("a conversation begins and ends with the user")
	}
	for _, tool := range request.Tools {
		switch {
		case tool.Type == "computer_toolset_20260801" && tool.Name == "":
		case tool.Type == "" && tool.Name != "":
			err = errors.Join(err, checkSchema(tool.Name, tool.Schema))
		default:
			return request, fmt.Errorf("the tool %+v is neither the toolset nor a function", tool)
		}
	}
	for i, message := range request.Messages {
		if message.Role != []string{"user", "assistant"}[i%2] {
			return request, fmt.Errorf("message %d is from the %s", i, message.Role)
		}
		err = errors.Join(err, checkBlocks(message.Content))
		if i%2 == 1 {
			err = errors.Join(err, checkResults(message.Content, request.Messages[i+1].Content))
		}
	}
	return request, errors.Join(err, checkHistory(request, earlier))
}

func checkBlocks(blocks []Block) (err error) {
	if len(blocks) == 0 {
		return errors.New("content is empty")
	}
	for _, block := range blocks {
		switch block.Type {
		case "text":
			if strings.TrimSpace(block.Text) == "" {
				return errors.New("a text block is empty")
			}
		case "thinking":
			if block.Signature != signature {
				return errors.New("a thinking block has lost its signature")
			}
		case "tool_result":
			err = errors.Join(err, checkBlocks(block.Content))
		case "image":
			err = errors.Join(err, new(Seen).addImage(block.Source.MediaType, block.Source.Data))
		}
	}
	return err
}

// checkResults wants a result for each call, in order, with its toolset, before all else.
func checkResults(said, answered []Block) error {
	for _, use := range said {
		if use.Type != "tool_use" {
			continue
		}
		if len(answered) == 0 || answered[0].ToolUseID != use.ID || answered[0].Toolset != use.Toolset {
			return fmt.Errorf("%s has no result in its place, with its toolset_name", use.ID)
		}
		answered = answered[1:]
	}
	for _, block := range answered {
		if block.Type == "tool_result" {
			return fmt.Errorf("%s answers no call", block.ToolUseID)
		}
	}
	return nil
}

// checkHistory refuses a change to anything that came before a thinking block.
func checkHistory(request Request, earlier []Request) error {
	if len(request.Messages) == 1 {
		return nil
	}
	before := request.Messages[:len(request.Messages)-2]
	for _, old := range earlier {
		if reflect.DeepEqual(old.Messages, before) && reflect.DeepEqual(old.Tools, request.Tools) && reflect.DeepEqual(old.System, request.System) {
			return nil
		}
	}
	return errors.New("the history differs from the request that the last reply answered")
}

func (s *Server) inspectAnthropic(r *http.Request, body []byte) (seen Seen, err error) {
	request, err := checkAnthropic(r, body, s.requests)
	if err != nil {
		return seen, err
	}
	s.requests = append(s.requests, request)
	if s.Respond != nil {
		s.requests = s.requests[max(0, len(s.requests)-2):] // a long run's would fill the memory
	}
	var inspect func(blocks []Block)
	inspect = func(blocks []Block) {
		for _, block := range blocks {
			seen.Told += block.Text + "\n"
			if block.Type == "image" {
				_ = seen.addImage(block.Source.MediaType, block.Source.Data) // checked above
			}
			inspect(block.Content)
		}
	}
	for _, message := range request.Messages {
		seen.Told = ""
		inspect(message.Content)
	}
	for _, block := range request.System {
		seen.System += block.Text
	}
	for _, tool := range request.Tools {
		seen.Tools = append(seen.Tools, cmp.Or(tool.Name, "computer"))
	}
	return seen, nil
}

func streamAnthropic(out output, reply Reply, number int) {
	send := func(kind, format string, args ...any) {
		out.event(kind, fmt.Sprintf(format, args...))
	}
	index := -1
	block := func(start string, deltas ...string) {
		index++
		send("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		for _, delta := range deltas {
			send("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		}
	}
	end := func() { send("content_block_stop", `,"index":%d`, index) }

	send("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`, number, InputTokens)
	for until := time.Now().Add(reply.PingFor); time.Now().Before(until); time.Sleep(20 * time.Millisecond) {
		send("ping", "")
	}
	block(`{"type":"thinking","thinking":"","signature":""}`, `{"type":"thinking_delta","thinking":"Hm."}`, `{"type":"signature_delta","signature":"`+signature+`"}`)
	end()
	block(`{"type":"text","text":""}`, halves(`{"type":"text_delta","text":%s}`, reply.Text)...)
	if out.cutShort(reply) {
		return
	}
	end()
	stopReason := "end_turn"
	for i, call := range reply.Calls {
		toolset := `,"toolset_name":"computer"`
		if call.Function {
			toolset = ""
		}
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}%s}`, number, i, call.Name, toolset),
			halves(`{"type":"input_json_delta","partial_json":%s}`, call.Input)...)
		end()
		stopReason = "tool_use"
	}
	if reply.StopReason != "" {
		stopReason = reply.StopReason
	}
	send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stopReason, OutputTokens)
	send("message_stop", "")
}
