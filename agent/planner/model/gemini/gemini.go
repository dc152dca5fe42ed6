// Package gemini is the dialect of Google's Gemini API, with its desktop computer use.
package gemini

import (
	"context"
	"encoding/json"
	"slices"

	"google.golang.org/genai"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/store"
	"reins/tools"
)

type dialect struct {
	options conversation.Options
	config  *genai.GenerateContentConfig
	client  *genai.Client // nil until Prepare
}

// New returns the dialect.
func New(options conversation.Options) conversation.Dialect {
	return &dialect{options: options, config: &genai.GenerateContentConfig{
		SystemInstruction: genai.NewContentFromText(conversation.Instructions, genai.RoleUser),
		Tools:             declare(options.Tools),
	}}
}

func (d *dialect) Prepare(ctx context.Context) (profile conversation.Profile, err error) {
	d.client, err = genai.NewClient(ctx, &genai.ClientConfig{
		APIKey: d.options.Key, Backend: genai.BackendGeminiAPI, HTTPClient: conversation.HTTPClient(), HTTPOptions: genai.HTTPOptions{BaseURL: d.options.BaseURL},
	})
	return conversation.Profile{Traits: planner.Traits{Grid: tools.Thousandths, Observe: "screenshot"}, MaxImages: 8, KeptImages: 3, MaxTokens: 110_000}, err
}

func (d *dialect) Ask(ctx context.Context, history []conversation.Exchange, stream planner.Stream) (conversation.Reply, error) {
	contents, err := render(history)
	if err != nil {
		return conversation.Reply{}, conversation.Final(err)
	}
	var parts []*genai.Part
	var finish genai.FinishReason
	for chunk, err := range d.client.Models.GenerateContentStream(ctx, d.options.Model, contents, d.config) {
		if err != nil {
			return conversation.Reply{}, err
		}
		if u := chunk.UsageMetadata; u != nil {
			stream.Usage(store.Usage{
				InputTokens:  int64(u.PromptTokenCount - u.CachedContentTokenCount),
				OutputTokens: int64(u.CandidatesTokenCount + u.ThoughtsTokenCount), CacheReadTokens: int64(u.CachedContentTokenCount),
			})
		}
		if chunk.PromptFeedback != nil && chunk.PromptFeedback.BlockReason != "" {
			return conversation.Reply{}, conversation.Declined(string(chunk.PromptFeedback.BlockReason))
		}
		if len(chunk.Candidates) == 0 {
			continue
		}
		if candidate := chunk.Candidates[0]; candidate.FinishReason != "" {
			finish = candidate.FinishReason
		}
		if content := chunk.Candidates[0].Content; content != nil {
			for _, part := range content.Parts {
				parts = append(parts, part)
				if !part.Thought {
					stream.Text(part.Text)
				}
			}
		}
	}
	return replyOf(parts, finish)
}

func replyOf(parts []*genai.Part, finish genai.FinishReason) (reply conversation.Reply, err error) {
	switch finish {
	case genai.FinishReasonStop:
	case "":
		return reply, conversation.Unfinished(nil)
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return reply, conversation.ErrCutOff
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall, genai.FinishReasonMalformedResponse:
		return reply, conversation.ErrUnreadableCall
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII:
		return reply, conversation.Declined(string(finish))
	default:
		return reply, conversation.UnknownEnding(string(finish))
	}
	// The parts go back as they came, for their thought signatures; but an empty one is refused.
	parts = slices.DeleteFunc(parts, func(part *genai.Part) bool {
		return part.Text == "" && part.FunctionCall == nil && part.ThoughtSignature == nil
	})
	for _, part := range parts {
		if !part.Thought {
			reply.Text += part.Text
		}
		if part.FunctionCall != nil {
			reply.ToolCalls = append(reply.ToolCalls, translate(part.FunctionCall))
		}
	}
	reply.Raw, err = json.Marshal(genai.NewContentFromParts(parts, genai.RoleModel))
	return reply, err
}

func render(history []conversation.Exchange) (contents []*genai.Content, err error) {
	for _, exchange := range history {
		contents = append(contents, genai.NewContentFromParts(renderInput(exchange.Input), genai.RoleUser))
		if exchange.Reply.Raw != nil {
			var said genai.Content
			if err := json.Unmarshal(exchange.Reply.Raw, &said); err != nil {
				return nil, err
			}
			contents = append(contents, &said)
		}
	}
	return contents, nil
}

func renderInput(input conversation.Input) (parts []*genai.Part) {
	screen := input.Screen
	for _, answer := range input.Answers {
		response := &genai.FunctionResponse{ID: answer.ID, Name: answer.Name, Response: map[string]any{"output": answer.Text}}
		if answer.Failed {
			response.Response = map[string]any{"error": answer.Text}
		}
		if answer.Confirmed {
			response.Response["safety_acknowledgement"] = "true"
		}
		// Each of the computer tool's own actions is answered with the screen.
		shown := answer.Image
		if answer.BuiltIn {
			shown = input.Screen
		}
		if shown != nil {
			response.Parts = []*genai.FunctionResponsePart{{InlineData: &genai.FunctionResponseBlob{MIMEType: shown.MIME, Data: shown.Bytes()}}}
		}
		if shown == screen {
			screen = nil
		}
		parts = append(parts, &genai.Part{FunctionResponse: response})
	}
	if input.Text != "" {
		parts = append(parts, genai.NewPartFromText(input.Text))
	}
	if screen != nil {
		parts = append(parts, genai.NewPartFromBytes(screen.Bytes(), screen.MIME))
	}
	return parts
}
