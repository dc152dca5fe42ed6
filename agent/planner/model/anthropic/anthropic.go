// Package anthropic is the dialect of Claude's Messages API, with its computer toolset.
package anthropic

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/store"
	"reins/tools"
)

const maxTokens = 16_384

type dialect struct {
	messages            sdk.MessageService
	model, instructions string
	tools               []sdk.ToolUnionParam
}

// New returns the dialect.
func New(options conversation.Options) conversation.Dialect {
	// The loop does the retries, where they are logged and a stop can end them.
	settings := []option.RequestOption{
		option.WithoutEnvironmentDefaults(), option.WithAPIKey(options.Key), option.WithMaxRetries(0), option.WithHTTPClient(conversation.HTTPClient()),
	}
	if options.BaseURL != "" {
		settings = append(settings, option.WithBaseURL(options.BaseURL))
	}
	return &dialect{messages: sdk.NewClient(settings...).Messages, model: options.Model, instructions: conversation.Instructions(options.Tools), tools: declare(options.Tools)}
}

// Prepare asks for a history that is never edited: removing an image, or changing
// the tools or the instructions, would invalidate the thinking blocks that follow.
func (d *dialect) Prepare(context.Context) (conversation.Profile, error) {
	declared, err := json.Marshal(d.tools)
	return conversation.Profile{Traits: planner.Traits{Grid: tools.ShotPixels}, MaxImages: 60, MaxTokens: 140_000, Form: d.instructions + string(declared)}, err
}

func (d *dialect) Ask(ctx context.Context, request conversation.Request, stream planner.Stream) (conversation.Reply, error) {
	events := d.messages.NewStreaming(ctx, sdk.MessageNewParams{
		Model:        d.model,
		MaxTokens:    maxTokens,
		System:       []sdk.TextBlockParam{{Text: request.System(d.instructions)}},
		Tools:        d.tools,
		Messages:     render(request.History),
		CacheControl: sdk.NewCacheControlEphemeralParam(),
	})
	defer events.Close()
	var message sdk.Message
	ended := false
	for events.Next() {
		event := events.Current()
		if err := message.Accumulate(event); err != nil {
			return conversation.Reply{}, err
		}
		switch usage := message.Usage; event.Type {
		case "message_start", "message_delta":
			stream.Usage(store.Usage{
				InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
				CacheReadTokens: usage.CacheReadInputTokens, CacheWriteTokens: usage.CacheCreationInputTokens,
			})
		case "content_block_delta":
			stream.Text(event.Delta.Text)
		case "message_stop":
			ended = true
		}
	}
	if !ended {
		return conversation.Reply{}, conversation.Unfinished(events.Err())
	}
	return read(message)
}

func read(message sdk.Message) (reply conversation.Reply, err error) {
	switch message.StopReason {
	case sdk.StopReasonEndTurn, sdk.StopReasonStopSequence:
	case sdk.StopReasonToolUse:
		if !slices.ContainsFunc(message.Content, func(block sdk.ContentBlockUnion) bool { return block.Type == "tool_use" }) {
			return reply, conversation.ErrUnreadableCall
		}
	case sdk.StopReasonPauseTurn:
		reply.Paused = true
	case sdk.StopReasonMaxTokens:
		return reply, conversation.ErrCutOff
	case sdk.StopReasonRefusal:
		return reply, conversation.Declined(message.StopDetails.Explanation)
	case sdk.StopReasonModelContextWindowExceeded:
		return reply, conversation.ErrTooLong
	case "":
		return reply, conversation.Unfinished(nil)
	default:
		return reply, conversation.UnknownEnding(string(message.StopReason))
	}
	for _, block := range message.Content {
		reply.Text += block.Text
		if block.Type == "tool_use" && block.ToolsetName == "" {
			reply.ToolCalls = append(reply.ToolCalls, conversation.FunctionCall(block.ID, block.Name, block.Input))
		} else if block.Type == "tool_use" {
			toolCall := conversation.ToolCall{ID: block.ID, Name: block.Name, Args: block.Input, BuiltIn: true}
			toolCall.Calls = []planner.Call{translate(block.Name, block.Input)}
			reply.ToolCalls = append(reply.ToolCalls, toolCall)
		}
	}
	// The service sends empty text, but refuses to take it back.
	blocks := slices.DeleteFunc(message.ToParam().OfAssistant.Content, func(block sdk.ContentBlockParamUnion) bool {
		return block.OfText != nil && strings.TrimSpace(block.OfText.Text) == ""
	})
	reply.Raw, err = json.Marshal(sdk.NewAssistantMessage(blocks...))
	return reply, err
}

func render(history []conversation.Exchange) (messages []sdk.MessageParam) {
	for _, exchange := range history {
		var blocks []sdk.ContentBlockParamUnion
		for _, answer := range exchange.Answers {
			block := sdk.NewToolResultBlock(answer.ID, answer.Text, answer.Failed)
			if answer.Image != nil {
				if answer.BuiltIn && answer.Text == "OK" {
					block.OfToolResult.Content = nil // the picture needs no "OK" beside it
				}
				block.OfToolResult.Content = append(block.OfToolResult.Content, sdk.ToolResultBlockParamContentUnion{OfImage: imageBlock(answer.Image).OfImage})
			}
			if answer.BuiltIn {
				block.OfToolResult.ToolsetName = sdk.String("computer")
			}
			blocks = append(blocks, block)
		}
		if words := exchange.Words(); words != "" {
			blocks = append(blocks, sdk.NewTextBlock(words))
		}
		if exchange.Screen != nil {
			blocks = append(blocks, sdk.NewTextBlock(conversation.ScreenCaption), imageBlock(exchange.Screen))
		}
		messages = append(messages, sdk.NewUserMessage(blocks...))
		if exchange.Reply.Raw != nil {
			messages = append(messages, param.Override[sdk.MessageParam](exchange.Reply.Raw))
		}
	}
	return messages
}

func imageBlock(image *conversation.Image) sdk.ContentBlockParamUnion {
	return sdk.NewImageBlockBase64(image.MIME, image.Base64())
}
