package chat

import (
	"encoding/json"
	"slices"

	sdk "github.com/openai/openai-go/v3"
)

// reasoning is what a server adds to an answer and wants back with it. Others refuse these fields,
// so each is sent only if it came.
type reasoning struct {
	// Content is DeepSeek's and llama-server's form.
	Content *string `json:"reasoning_content,omitempty"`
	// Details are OpenRouter's form. Their fields differ with the model behind it.
	Details []map[string]any `json:"reasoning_details,omitempty"`
	// CallExtras hold Gemini's thought signatures, by the ID of the call.
	CallExtras map[string]json.RawMessage `json:"call_extras,omitempty"`
}

// add takes in the next piece of a stream.
func (r *reasoning) add(delta sdk.ChatCompletionChunkChoiceDelta) {
	var piece reasoning
	_ = json.Unmarshal([]byte(delta.RawJSON()), &piece) // what has another form is not sent back
	switch {
	case r.Content == nil:
		r.Content = piece.Content
	case piece.Content != nil:
		*r.Content += *piece.Content
	}
	for _, detail := range piece.Details {
		r.addDetail(detail)
	}
}

// addDetail joins the pieces of one text or summary, as its signature covers the whole.
func (r *reasoning) addDetail(piece map[string]any) {
	if len(r.Details) == 0 || !continues(r.Details[len(r.Details)-1], piece) {
		r.Details = append(r.Details, piece)
		return
	}
	whole := r.Details[len(r.Details)-1]
	for field, value := range piece {
		before, _ := whole[field].(string)
		more, _ := value.(string)
		if field == "text" || field == "summary" {
			whole[field] = before + more
		} else if more != "" {
			whole[field] = more
		}
	}
}

func continues(whole, piece map[string]any) bool {
	kind, _ := piece["type"].(string)
	index, _ := piece["index"].(float64)
	wholeIndex, _ := whole["index"].(float64)
	return slices.Contains([]string{"reasoning.text", "reasoning.summary"}, kind) && whole["type"] == kind && index == wholeIndex
}

// addTo puts the reasoning into the message that it came with.
func (r *reasoning) addTo(message *sdk.ChatCompletionAssistantMessageParam) {
	fields := map[string]any{}
	if r.Content != nil {
		fields["reasoning_content"] = *r.Content
	}
	if r.Details != nil {
		fields["reasoning_details"] = r.Details
	}
	message.SetExtraFields(fields)
	for _, call := range message.ToolCalls {
		if extra := r.CallExtras[call.OfFunction.ID]; extra != nil {
			call.OfFunction.SetExtraFields(map[string]any{"extra_content": extra})
		}
	}
}
