package modeltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type openAIItem struct {
	Type, Role string
	CallID     string `json:"call_id"`
	Encrypted  string `json:"encrypted_content"`
	Output     json.RawMessage
	Content    []struct {
		Text     string
		ImageURL string `json:"image_url"`
	}
	Pending      []struct{ ID string } `json:"pending_safety_checks"`
	Acknowledged []struct{ ID string } `json:"acknowledged_safety_checks"`
}

func inspectOpenAI(_ *http.Request, body []byte) (seen Seen, err error) {
	var request struct {
		Store        *bool
		Stream       bool
		Include      []string
		Instructions string
		Tools        []struct {
			Type, Name string
			Parameters json.RawMessage
		}
		Input []openAIItem
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return seen, err
	}
	if request.Store == nil || *request.Store || !request.Stream || !slices.Contains(request.Include, "reasoning.encrypted_content") {
		return seen, errors.New("store must be false, with the reasoning included")
	}
	for _, tool := range request.Tools {
		seen.Tools = append(seen.Tools, cmp.Or(tool.Name, tool.Type))
		switch tool.Type {
		case "computer":
		case "function":
			err = errors.Join(err, checkSchema(tool.Name, tool.Parameters))
		default:
			return seen, fmt.Errorf("there is no tool of type %q", tool.Type)
		}
	}
	if slices.Contains(seen.Tools, "computer") && bytes.Count(body, []byte(`"type":"input_image"`)) > 1 {
		return seen, errors.New("computer tool cannot use multiple image inputs")
	}
	seen.System = request.Instructions
	return seen, errors.Join(err, seen.addOpenAIItems(request.Input))
}

func (s *Seen) addOpenAIItems(items []openAIItem) (err error) {
	var open pending
	checks, reasoned := map[string]int{}, false
	for _, item := range items {
		switch {
		case item.Type == "reasoning" && item.Encrypted == signature:
			err, reasoned, s.Told = errors.Join(err, open.checkAllAnswered()), true, ""
		case item.Type == "computer_call" || item.Type == "function_call":
			open, checks[item.CallID] = append(open, item.CallID), len(item.Pending)
			if !reasoned {
				return errors.New("a call came back without its reasoning")
			}
		case item.Type == "function_call_output":
			var text string
			err = errors.Join(err, open.answer(item.CallID), json.Unmarshal(item.Output, &text))
			s.Told, reasoned = s.Told+text+"\n", false
		case item.Type == "computer_call_output":
			var output struct {
				URL string `json:"image_url"`
			}
			err, reasoned = errors.Join(err, open.answer(item.CallID), json.Unmarshal(item.Output, &output), s.addImageURL(output.URL)), false
			if len(item.Acknowledged) != checks[item.CallID] {
				return errors.New("the safety checks are not acknowledged as they were asked")
			}
		case item.Role == "user":
			err = errors.Join(err, open.checkAllAnswered())
			for _, part := range item.Content {
				s.Told += part.Text + "\n"
				if part.ImageURL != "" {
					err = errors.Join(err, s.addImageURL(part.ImageURL))
				}
			}
		case item.Role != "assistant":
			return fmt.Errorf("an item of type %q is not taken", item.Type)
		}
	}
	return errors.Join(err, open.checkAllAnswered())
}

// streamOpenAI sends a run of the computer tool's actions as one call.
func streamOpenAI(out output, reply Reply, number int) {
	out.event("response.created", `,"response":{"status":"in_progress"}`)
	for _, delta := range halves(`,"delta":%s`, reply.Text) {
		out.event("response.output_text.delta", delta)
	}
	if out.cutShort(reply) {
		return
	}
	items := []string{
		fmt.Sprintf(`{"type":"reasoning","id":"rs_%d","summary":[],"encrypted_content":%q}`, number, signature),
		fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","status":"completed","content":[{"type":"output_text","annotations":[],"text":%s}]}`, number, quote(reply.Text)),
	}
	checks := ""
	if reply.Safety != "" {
		checks = fmt.Sprintf(`{"id":"check_%d","code":"sensitive_domain","message":%s}`, number, quote(reply.Safety))
	}
	var actions []string
	for i, call := range reply.Calls {
		id := fmt.Sprintf("call_%d_%d", number, i)
		if call.Function {
			items = append(items, fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, id, call.Name, quote(call.Input)))
			continue
		}
		actions = append(actions, strings.Replace(fmt.Sprintf(`{"type":%q,%s`, call.Name, call.Input[1:]), ",}", "}", 1))
		if i == len(reply.Calls)-1 || reply.Calls[i+1].Function {
			items = append(items, fmt.Sprintf(`{"type":"computer_call","id":"cu_%s","call_id":%[1]q,"status":"completed","pending_safety_checks":[%s],"actions":[%s]}`,
				id, checks, strings.Join(actions, ",")))
			actions, checks = nil, ""
		}
	}
	out.event("response.completed", fmt.Sprintf(`,"response":{"status":"completed","output":[%s],"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		strings.Join(items, ","), InputTokens, OutputTokens))
}
