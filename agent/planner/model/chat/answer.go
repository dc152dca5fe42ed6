package chat

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/openai/openai-go/v3"

	"reins/agent/planner/model/conversation"
)

// answer gathers the pieces of a stream.
type answer struct {
	text, refusal, finish string
	calls                 map[int64]partialCall
	reasoning             reasoning
	// hasLegacyCall says that a call came as the deprecated function_call, which has no ID to answer.
	hasLegacyCall bool
}

// partialCall is a tool call whose pieces are still arriving.
type partialCall struct{ id, name, args, extra string }

func (a *answer) add(choice sdk.ChatCompletionChunkChoice) {
	a.reasoning.add(choice.Delta)
	a.text += choice.Delta.Content
	a.refusal += choice.Delta.Refusal
	a.finish = cmp.Or(choice.FinishReason, a.finish)
	a.hasLegacyCall = a.hasLegacyCall || choice.Delta.FunctionCall.Name != "" //nolint:staticcheck // some servers still send it
	for _, piece := range choice.Delta.ToolCalls {
		call := a.calls[piece.Index]
		a.calls[piece.Index] = partialCall{
			id: cmp.Or(call.id, piece.ID), name: cmp.Or(call.name, piece.Function.Name), args: call.args + piece.Function.Arguments,
			extra: cmp.Or(call.extra, piece.JSON.ExtraFields["extra_content"].Raw()),
		}
	}
}

// checkEnding returns nil for an answer that the model finished. streamErr is why the stream ended, if that is known.
func (a *answer) checkEnding(streamErr error) error {
	if a.refusal != "" {
		return conversation.Declined(a.refusal)
	}
	callsTools := a.hasLegacyCall
	switch a.finish {
	case "stop", "eos", "eos_token", "stop_sequence", "end_turn": // servers have their own words for it
	case "tool_calls", "function_call":
		callsTools = true
	case "", "error":
		return conversation.Unfinished(streamErr)
	case "length":
		return conversation.ErrCutOff
	case "content_filter":
		return conversation.Declined(a.finish)
	default:
		return conversation.UnknownEnding(a.finish)
	}
	if callsTools && len(a.calls) == 0 {
		return conversation.ErrUnreadableCall
	}
	return nil
}

func (a *answer) reply() conversation.Reply {
	reply := conversation.Reply{Text: a.text}
	a.reasoning.CallExtras = map[string]json.RawMessage{}
	for _, index := range slices.Sorted(maps.Keys(a.calls)) {
		call := a.calls[index]
		// Some servers send no ID, and then want one back.
		id := cmp.Or(call.id, rand.Text()[:9])
		reply.ToolCalls = append(reply.ToolCalls, conversation.FunctionCall(id, call.name, json.RawMessage(call.args)))
		if call.extra != "" {
			a.reasoning.CallExtras[id] = json.RawMessage(call.extra)
		}
	}
	reply.Raw, _ = json.Marshal(a.reasoning) // it was just read from JSON
	return reply
}
