// Package ollama is the dialect of Ollama's own API. Unlike its Chat
// Completions, that can set the context size and forbid silent truncation.
package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"
	"github.com/ollama/ollama/types/model"

	"reins/agent/planner"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/local"
	"reins/store"
)

// Host is where Ollama is looked for: at the address from the settings, or else at $OLLAMA_HOST or its usual port.
func Host(configured string) *url.URL {
	if address, err := url.Parse(configured); err == nil && configured != "" {
		return address
	}
	return envconfig.Host()
}

func connect(configured string) *api.Client {
	return api.NewClient(Host(configured), conversation.HTTPClient())
}

// Installed lists the models that can hold a conversation.
func Installed(ctx context.Context, configured string) (names []string, err error) {
	list, err := connect(configured).List(ctx)
	if err != nil {
		return nil, err
	}
	for _, installed := range list.Models {
		if !slices.Contains(installed.Capabilities, model.CapabilityEmbedding) {
			names = append(names, installed.Name)
		}
	}
	return names, nil
}

type dialect struct {
	client  *api.Client
	options conversation.Options

	// Set by Prepare.
	model   local.Model
	tools   api.Tools
	context int
}

// New returns the dialect.
func New(options conversation.Options) conversation.Dialect {
	return &dialect{client: connect(options.Settings.URL), options: options}
}

func (d *dialect) Prepare(ctx context.Context) (conversation.Profile, error) {
	shown, err := d.client.Show(ctx, &api.ShowRequest{Model: d.options.Model})
	if err != nil {
		return conversation.Profile{}, err
	}
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	d.context = cmp.Or(d.options.Settings.Context, local.DefaultContext)
	// Ollama silently lowers a context size above the one that the model was trained for.
	if trained, _ := shown.ModelInfo[architecture+".context_length"].(float64); trained > 0 {
		d.context = min(d.context, int(trained))
	}
	d.model = local.Describe(d.options, architecture, slices.Contains(shown.Capabilities, model.CapabilityVision), d.context)
	if len(d.model.Functions) > 0 && !slices.Contains(shown.Capabilities, model.CapabilityTools) {
		return conversation.Profile{}, conversation.Final(fmt.Errorf("the model %s cannot call tools: choose one that can, such as qwen3-vl, or a UI-TARS model", d.options.Model))
	}
	d.tools = nil
	for _, tool := range d.model.Functions {
		declared := api.Tool{Type: "function", Function: api.ToolFunction{Name: tool.Name, Description: tool.Description}}
		schema, err := json.Marshal(conversation.Parameters(tool))
		err = errors.Join(err, json.Unmarshal(schema, &declared.Function.Parameters))
		if err != nil {
			return conversation.Profile{}, conversation.Final(err)
		}
		d.tools = append(d.tools, declared)
	}
	return d.model.Profile, nil
}

func (d *dialect) loaded(ctx context.Context) bool {
	running, err := d.client.ListRunning(ctx)
	return err != nil || slices.ContainsFunc(running.Models, func(m api.ProcessModelResponse) bool {
		return strings.TrimSuffix(m.Name, ":latest") == strings.TrimSuffix(d.options.Model, ":latest") && cmp.Or(m.ContextLength, d.context) == d.context
	})
}

func (d *dialect) Ask(ctx context.Context, request conversation.Request, stream planner.Stream) (reply conversation.Reply, err error) {
	if !d.loaded(ctx) {
		stream.Note("loading " + d.options.Model + ", which can take minutes")
	}
	chat := &api.ChatRequest{
		Model: d.options.Model, Messages: d.render(request), Tools: d.tools,
		Options: map[string]any{"num_ctx": d.context}, Truncate: new(false), Shift: new(false),
	}
	finish, thinking := "", ""
	err = d.client.Chat(ctx, chat, func(chunk api.ChatResponse) error {
		reply.Text += chunk.Message.Content
		thinking += chunk.Message.Thinking
		stream.Text(chunk.Message.Content)
		for _, call := range chunk.Message.ToolCalls {
			args, err := json.Marshal(call.Function.Arguments)
			if err != nil {
				return err
			}
			reply.ToolCalls = append(reply.ToolCalls, conversation.FunctionCall(call.ID, call.Function.Name, args))
		}
		if chunk.Done {
			finish = cmp.Or(chunk.DoneReason, "stop")
			stream.Usage(store.Usage{InputTokens: int64(chunk.PromptEvalCount), OutputTokens: int64(chunk.EvalCount)})
		}
		return nil
	})
	reply.Raw, _ = json.Marshal(thinking) // a string cannot fail
	switch finish {
	case "stop":
		return reply, d.model.Check(reply)
	case "":
		return reply, conversation.Unfinished(err)
	case "length": // no limit is set but the context's own
		return reply, conversation.ErrTooLong
	}
	return reply, conversation.UnknownEnding(finish)
}

func (d *dialect) render(request conversation.Request) []api.Message {
	messages := []api.Message{{Role: "system", Content: request.System(d.model.Instructions)}}
	for _, flat := range conversation.Flatten(request.History) {
		message := api.Message{Role: flat.Role, Content: flat.Text}
		_ = json.Unmarshal(flat.Raw, &message.Thinking) // only a reply has any
		for _, image := range flat.Images {
			message.Images = append(message.Images, image.Bytes())
		}
		for _, toolCall := range flat.ToolCalls {
			if flat.Role == "tool" {
				message.ToolName, message.ToolCallID = toolCall.Name, toolCall.ID
				continue
			}
			call := api.ToolCall{ID: toolCall.ID, Function: api.ToolCallFunction{Index: len(message.ToolCalls), Name: toolCall.Name}}
			_ = json.Unmarshal(toolCall.Args, &call.Function.Arguments) // they came from this same type
			message.ToolCalls = append(message.ToolCalls, call)
		}
		messages = append(messages, message)
	}
	return messages
}
