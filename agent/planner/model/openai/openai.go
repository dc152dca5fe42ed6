// Package openai is the dialect of OpenAI's Responses API, with its computer tool.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/store"
	"reins/tools"
)

type dialect struct {
	responses           responses.ResponseService
	model, instructions string
	tools               []responses.ToolUnionParam
	usesComputer        bool
}

// Settings are the SDK's options for a server. They take nothing from the
// environment, whose key and headers are not meant for any other server.
func Settings(options conversation.Options) []option.RequestOption {
	settings := []option.RequestOption{option.WithEnvironmentProduction(), option.WithMaxRetries(0), option.WithHTTPClient(conversation.HTTPClient())}
	if options.Key != "" {
		settings = append(settings, option.WithAPIKey(options.Key))
	}
	if options.BaseURL != "" {
		settings = append(settings, option.WithBaseURL(options.BaseURL))
	}
	return settings
}

// New returns the dialect.
func New(options conversation.Options) conversation.Dialect {
	d := &dialect{responses: responses.NewResponseService(Settings(options)...), model: options.Model, instructions: conversation.Instructions(options.Tools)}
	functions := options.Tools.Without("screenshot", "click", "move", "drag", "scroll", "type", "key")
	d.usesComputer = len(functions) < len(options.Tools)
	if d.usesComputer {
		d.tools = append(d.tools, responses.ToolUnionParam{OfComputer: &responses.ComputerToolParam{}})
	}
	for _, tool := range functions {
		d.tools = append(d.tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: conversation.Parameters(tool), Strict: sdk.Bool(false),
		}})
	}
	return d
}

func (*dialect) Prepare(context.Context) (conversation.Profile, error) {
	return conversation.Profile{Traits: planner.Traits{Grid: tools.ShotPixels, Observe: "screenshot"}, MaxImages: 8, KeptImages: 3, MaxTokens: 140_000}, nil
}

func (d *dialect) Ask(ctx context.Context, request conversation.Request, stream planner.Stream) (conversation.Reply, error) {
	input, err := render(request.History, d.usesComputer)
	if err != nil {
		return conversation.Reply{}, conversation.Final(err)
	}
	events := d.responses.NewStreaming(ctx, responses.ResponseNewParams{
		Model:        d.model,
		Instructions: sdk.String(request.System(d.instructions)),
		Tools:        d.tools,
		Input:        responses.ResponseNewParamsInputUnion{OfInputItemList: input},
		// Nothing is kept at the vendor, so the reasoning must travel with the history.
		Store:   sdk.Bool(false),
		Include: []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
	})
	defer events.Close()
	for events.Next() {
		switch event := events.Current(); event.Type {
		case "response.output_text.delta", "response.refusal.delta":
			stream.Text(event.Delta)
		case "error":
			return conversation.Reply{}, errors.New(strings.TrimPrefix(event.Code+": "+event.Message, ": "))
		case "response.completed", "response.incomplete", "response.failed":
			usage := event.Response.Usage
			read, written := usage.InputTokensDetails.CachedTokens, usage.InputTokensDetails.CacheWriteTokens
			stream.Usage(store.Usage{InputTokens: usage.InputTokens - read - written, OutputTokens: usage.OutputTokens, CacheReadTokens: read, CacheWriteTokens: written})
			return replyOf(event.Response)
		}
	}
	return conversation.Reply{}, conversation.Unfinished(events.Err())
}

// checkEnding returns nil for a response that was completed.
func checkEnding(response responses.Response) error {
	switch reason := response.IncompleteDetails.Reason; {
	case reason == "max_output_tokens":
		return conversation.ErrCutOff
	case reason == "content_filter":
		return conversation.Declined(reason)
	case response.Status == responses.ResponseStatusFailed:
		code := response.Error.Code
		err := errors.New(string(code) + ": " + response.Error.Message)
		if code != "server_error" && code != "rate_limit_exceeded" && code != "context_length_exceeded" {
			return conversation.Final(err)
		}
		return err
	case response.Status != responses.ResponseStatusCompleted:
		return conversation.UnknownEnding(cmp.Or(reason, string(response.Status)))
	}
	return nil
}

func replyOf(response responses.Response) (reply conversation.Reply, err error) {
	if err := checkEnding(response); err != nil {
		return reply, err
	}
	var items []json.RawMessage
	for _, item := range response.Output {
		items = append(items, json.RawMessage(item.RawJSON()))
		if item.Status == "incomplete" {
			return reply, conversation.ErrCutOff
		}
		for _, part := range item.Content {
			if part.Type == "refusal" {
				return reply, conversation.Declined(part.Refusal)
			}
		}
		switch item.Type {
		case "message":
			// Commentary is said on the way, and is no final answer.
			reply.Paused = item.AsMessage().Phase == responses.ResponseOutputMessagePhaseCommentary
		case "function_call":
			call := item.AsFunctionCall()
			reply.ToolCalls = append(reply.ToolCalls, conversation.FunctionCall(call.CallID, call.Name, json.RawMessage(call.Arguments)))
		case "computer_call":
			reply.ToolCalls = append(reply.ToolCalls, translate(item.CallID, json.RawMessage(item.RawJSON())))
		}
	}
	reply.Text = response.OutputText()
	reply.Raw, err = json.Marshal(items)
	return reply, err
}
