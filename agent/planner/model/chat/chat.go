// Package chat is the dialect of Chat Completions, as llama.cpp, vLLM,
// OpenRouter and many others serve it.
package chat

import (
	"cmp"
	"context"

	sdk "github.com/openai/openai-go/v3"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/local"
	"reins/agent/planner/model/openai"
	"reins/store"
)

type dialect struct {
	completions sdk.ChatCompletionService
	name        string
	model       local.Model
	tools       []sdk.ChatCompletionToolUnionParam
}

// New returns the dialect. The API does not say whether a model has vision, so it is assumed to.
func New(options conversation.Options) conversation.Dialect {
	d := &dialect{
		completions: sdk.NewChatCompletionService(openai.Settings(options)...), name: options.Model,
		model: local.Describe(options, "", true, cmp.Or(options.Settings.Context, local.DefaultContext)),
	}
	for _, tool := range d.model.Functions {
		d.tools = append(d.tools, sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: tool.Parameters(),
		}))
	}
	return d
}

func (d *dialect) Prepare(context.Context) (conversation.Profile, error) { return d.model.Profile, nil }

func (d *dialect) Ask(ctx context.Context, history []conversation.Exchange, stream planner.Stream) (conversation.Reply, error) {
	chunks := d.completions.NewStreaming(ctx, sdk.ChatCompletionNewParams{
		Model: d.name, Messages: d.render(history), Tools: d.tools,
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

func (d *dialect) render(history []conversation.Exchange) []sdk.ChatCompletionMessageParamUnion {
	messages := []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(d.model.Instructions)}
	for _, message := range conversation.Flatten(history) {
		switch {
		case message.Role == "tool":
			messages = append(messages, sdk.ToolMessage(message.Text, message.ToolCalls[0].ID))
		case message.Role == "assistant":
			said := sdk.AssistantMessage(message.Text)
			for _, toolCall := range message.ToolCalls {
				said.OfAssistant.ToolCalls = append(said.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
					OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
						ID: toolCall.ID, Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: toolCall.Name, Arguments: string(toolCall.Args)},
					},
				})
			}
			messages = append(messages, said)
		case len(message.Images) == 0:
			messages = append(messages, sdk.UserMessage(message.Text))
		default:
			parts := []sdk.ChatCompletionContentPartUnionParam{sdk.TextContentPart(message.Text)}
			for _, image := range message.Images {
				parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: image.URL()}))
			}
			messages = append(messages, sdk.UserMessage(parts))
		}
	}
	return messages
}
