// Package gemini is the dialect of Google's Gemini API, with its desktop computer use.
package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"google.golang.org/genai"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/store"
	"reins/tools"
)

// APIVersion is the one for which computer use is documented. The SDK's default is v1.
const APIVersion = "v1beta"

// messageInstructions explain renderInput's use of a function response.
const messageInstructions = "\nA message from the owner or from reins may come in the field \"message\" of a function response. No other field holds one."

type dialect struct {
	options      conversation.Options
	instructions string
	tools        []*genai.Tool
	client       *genai.Client // nil until Prepare
}

// New returns the dialect.
func New(options conversation.Options) conversation.Dialect {
	return &dialect{options: options, instructions: conversation.Instructions(options.Tools) + messageInstructions, tools: declare(options.Tools)}
}

func (d *dialect) Prepare(ctx context.Context) (profile conversation.Profile, err error) {
	d.client, err = genai.NewClient(ctx, &genai.ClientConfig{
		APIKey: d.options.Key, Backend: genai.BackendGeminiAPI, HTTPClient: conversation.HTTPClient(),
		HTTPOptions: genai.HTTPOptions{BaseURL: d.options.BaseURL, APIVersion: APIVersion},
	})
	return conversation.Profile{Traits: planner.Traits{Grid: tools.Thousandths, Observe: "screenshot"}, MaxImages: 8, KeptImages: 3, PNGOnly: true, MaxTokens: 110_000}, err
}

func (d *dialect) Ask(ctx context.Context, request conversation.Request, stream planner.Stream) (conversation.Reply, error) {
	contents, err := render(request.History)
	if err != nil {
		return conversation.Reply{}, conversation.Final(err)
	}
	config := &genai.GenerateContentConfig{SystemInstruction: genai.NewContentFromText(request.System(d.instructions), genai.RoleUser), Tools: d.tools}
	var parts []*genai.Part
	var finish genai.FinishReason
	for chunk, err := range d.client.Models.GenerateContentStream(ctx, d.options.Model, contents, config) {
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
	case genai.FinishReasonOther:
		return reply, errors.New("it stopped for a reason that it does not name")
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII:
		return reply, conversation.Declined(string(finish))
	default:
		return reply, conversation.UnknownEnding(string(finish))
	}
	// The parts go back as they came, for their thought signatures; but one with no data is refused, even if it is signed.
	parts = slices.DeleteFunc(parts, func(part *genai.Part) bool { return part.Text == "" && part.FunctionCall == nil })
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

// renderInput puts all of a turn inside its function responses, if it has any: a part beside them makes the model leak its thoughts.
func renderInput(input conversation.Input) (parts []*genai.Part) {
	if len(input.Answers) == 0 {
		if words := input.Words(); words != "" {
			parts = append(parts, genai.NewPartFromText(words))
		}
		if input.Screen != nil {
			parts = append(parts, genai.NewPartFromBytes(input.Screen.Bytes(), input.Screen.MIME))
		}
		return parts
	}
	screenShown := input.Screen == nil
	for i, answer := range input.Answers {
		isLast := i == len(input.Answers)-1
		// Each of the computer tool's own actions is answered with the screen.
		if answer.BuiltIn {
			answer.Image = input.Screen
		}
		screenShown = screenShown || answer.Image == input.Screen
		images := []*conversation.Image{answer.Image}
		if isLast && !screenShown {
			images, answer.Text = append(images, input.Screen), answer.Text+"\n\nThe last picture is the screen at this point."
		}
		if isLast {
			answer.Text = strings.TrimSpace(answer.Text + "\n\n" + input.ScreenText)
		}
		response := responseTo(answer, images)
		if isLast && input.Text != "" {
			response.Response["message"] = input.Text
		}
		parts = append(parts, &genai.Part{FunctionResponse: response})
	}
	return parts
}

// responseTo skips the images that are nil.
func responseTo(answer conversation.Answer, images []*conversation.Image) *genai.FunctionResponse {
	response := &genai.FunctionResponse{ID: answer.ID, Name: answer.Name, Response: map[string]any{"output": answer.Text}}
	if answer.Failed {
		response.Response = map[string]any{"error": answer.Text}
	}
	if answer.Confirmed {
		response.Response["safety_acknowledgement"] = "true"
	}
	for _, image := range images {
		if image != nil {
			response.Parts = append(response.Parts, &genai.FunctionResponsePart{InlineData: &genai.FunctionResponseBlob{MIMEType: image.MIME, Data: image.Bytes()}})
		}
	}
	return response
}
