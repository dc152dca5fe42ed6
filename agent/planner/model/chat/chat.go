// Package chat is the dialect of Chat Completions, as llama.cpp, vLLM,
// OpenRouter and many others serve it.
package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"

	sdk "github.com/openai/openai-go/v3"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/local"
	"reins/agent/planner/model/openai"
	"reins/store"
)

// bridge stands between a tool's result and a user message, for a model that takes none after the other.
// Other models do not get it, as they may learn from it to answer with no call.
const bridge = "(I wait for the next message.)"

var (
	// needsBridge knows Mistral's models by name, and wantsBridge any other by its server's refusal.
	needsBridge = regexp.MustCompile(`(?i)(mi[sx]|dev|pix|magi|mini|code)s?tral`)
	wantsBridge = regexp.MustCompile(`(?i)role .?user.? after role .?tool|roles must alternate`)
)

type dialect struct {
	completions sdk.ChatCompletionService
	options     conversation.Options

	// Set by Prepare.
	model   local.Model
	tools   []sdk.ChatCompletionToolUnionParam
	bridges bool
}

// New returns the dialect.
func New(options conversation.Options) conversation.Dialect {
	return &dialect{completions: sdk.NewChatCompletionService(openai.Settings(options)...), options: options}
}

// Prepare assumes that a model can see, unless its server or its settings say otherwise.
func (d *dialect) Prepare(ctx context.Context) (conversation.Profile, error) {
	served, err := awaitProps(ctx, d.options)
	if err != nil {
		return conversation.Profile{}, err
	}
	size := cmp.Or(d.options.Settings.Context, served.Settings.Context, local.DefaultContext)
	if served.Settings.Context > 0 {
		size = min(size, served.Settings.Context)
	}
	file := path.Base(served.ModelPath)
	d.model = local.Describe(d.options, file, served.Modalities.Vision == nil || *served.Modalities.Vision, size)
	d.bridges, d.tools = needsBridge.MatchString(d.options.Model+" "+file), nil
	for _, tool := range d.model.Functions {
		d.tools = append(d.tools, sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: conversation.Parameters(tool),
		}))
	}
	return d.model.Profile, nil
}

func (d *dialect) Ask(ctx context.Context, request conversation.Request, stream planner.Stream) (conversation.Reply, error) {
	reply, err := d.askOnce(ctx, request, stream)
	if refusal, refused := errors.AsType[*sdk.Error](err); refused && !d.bridges && wantsBridge.Match(refusal.DumpResponse(true)) {
		d.bridges = true
		reply, err = d.askOnce(ctx, request, stream)
	}
	// A model that copies the bridge has not finished.
	reply.Paused = strings.TrimSpace(reply.Text) == bridge
	return reply, err
}

func (d *dialect) askOnce(ctx context.Context, request conversation.Request, stream planner.Stream) (conversation.Reply, error) {
	chunks := d.completions.NewStreaming(ctx, sdk.ChatCompletionNewParams{
		Model: d.options.Model, Messages: d.render(request), Tools: d.tools,
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	})
	defer chunks.Close()
	whole := answer{calls: map[int64]partialCall{}}
	for chunks.Next() {
		chunk := chunks.Current()
		if u := chunk.Usage; u.PromptTokens > 0 {
			cached := u.PromptTokensDetails.CachedTokens
			stream.Usage(store.Usage{InputTokens: u.PromptTokens - cached, OutputTokens: u.CompletionTokens, CacheReadTokens: cached})
		}
		if len(chunk.Choices) > 0 {
			choice := chunk.Choices[0]
			whole.add(choice)
			stream.Text(choice.Delta.Content + choice.Delta.Refusal)
		}
	}
	if err := whole.checkEnding(chunks.Err()); err != nil {
		return conversation.Reply{}, err
	}
	reply := whole.reply()
	return reply, d.model.Check(reply)
}

func (d *dialect) render(request conversation.Request) []sdk.ChatCompletionMessageParamUnion {
	messages := []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(request.System(d.model.Instructions))}
	for _, message := range conversation.Flatten(request.History) {
		switch message.Role {
		case "tool":
			messages = append(messages, sdk.ToolMessage(message.Text, message.ToolCalls[0].ID))
		case "assistant":
			messages = append(messages, assistantMessage(message))
		default:
			if d.bridges && messages[len(messages)-1].OfTool != nil {
				messages = append(messages, sdk.AssistantMessage(bridge))
			}
			messages = append(messages, userMessage(message))
		}
	}
	return messages
}

func assistantMessage(message conversation.Message) sdk.ChatCompletionMessageParamUnion {
	said := sdk.AssistantMessage(message.Text)
	for _, toolCall := range message.ToolCalls {
		said.OfAssistant.ToolCalls = append(said.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID: toolCall.ID, Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: toolCall.Name, Arguments: string(toolCall.Args)},
			},
		})
	}
	var thought reasoning
	_ = json.Unmarshal(message.Raw, &thought) // without it, none is sent
	thought.addTo(said.OfAssistant)
	return said
}

func userMessage(message conversation.Message) sdk.ChatCompletionMessageParamUnion {
	if len(message.Images) == 0 {
		return sdk.UserMessage(message.Text)
	}
	parts := []sdk.ChatCompletionContentPartUnionParam{sdk.TextContentPart(message.Text)}
	for _, image := range message.Images {
		parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: image.URL()}))
	}
	return sdk.UserMessage(parts)
}
