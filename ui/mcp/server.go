// Package mcp lets an MCP client be the planner, over stdio or HTTP. Its calls
// meet the same ring, consent and stop as any other's.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent/planner"
	"reins/hitl"
	"reins/tools/builtin"
)

const instructions = `These tools work your user's desktop. Coordinates are pixels of the latest full screenshot.
Each action returns the screen once it has settled, so there is no need to take a screenshot after it.
Your user may be asked to approve a call, and can stop reins at any moment. If a call says that they have, stop and ask them.`

// Call is one tool call, as the bridge sends it to the daemon.
type Call struct {
	// Client is the name that the MCP client gives itself.
	Client string          `json:"client,omitempty"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args,omitempty"`
}

// Result is how it went.
type Result struct {
	Text   string `json:"text,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	MIME   string `json:"mime,omitempty"`
	Image  []byte `json:"image,omitempty"`
}

// ResultOf words a call's result for a client.
func ResultOf(r planner.Result) Result {
	result := Result{Text: r.Text}
	if r.Err != nil {
		result = Result{Text: r.Err.Error(), Failed: true}
	}
	if r.Picture != nil {
		result.MIME, result.Image = r.Picture.MIME, r.Picture.Data
	}
	return result
}

type runner func(ctx context.Context, request *sdk.CallToolRequest, call Call) Result

func newServer(version string, run runner, options sdk.ServerOptions) *sdk.Server {
	options.Instructions = instructions
	server := sdk.NewServer(&sdk.Implementation{Name: "reins", Version: version}, &options)
	for _, tool := range builtin.ForClients(builtin.All()) {
		declared := &sdk.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters(),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.Scope == hitl.Screen || tool.Scope == ""},
		}
		server.AddTool(declared, func(ctx context.Context, request *sdk.CallToolRequest) (answer *sdk.CallToolResult, err error) {
			// The SDK would let a panic end the process.
			defer func() {
				if p := recover(); p != nil {
					err = fmt.Errorf("internal error: %v", p)
				}
			}()
			call := Call{Tool: tool.Name, Args: request.Params.Arguments}
			if client := request.ClientInfo(); client != nil {
				call.Client = client.Name
			}
			return run(ctx, request, call).content(), nil
		})
	}
	return server
}

func (r Result) content() *sdk.CallToolResult {
	answer := &sdk.CallToolResult{IsError: r.Failed}
	if r.Text != "" {
		answer.Content = append(answer.Content, &sdk.TextContent{Text: r.Text})
	}
	if r.Image != nil {
		answer.Content = append(answer.Content, &sdk.ImageContent{MIMEType: r.MIME, Data: r.Image})
	}
	if answer.Content == nil {
		answer.Content = []sdk.Content{&sdk.TextContent{Text: "OK"}}
	}
	return answer
}

// ServeStdio speaks MCP on standard input and output until the client or ctx ends it.
func ServeStdio(ctx context.Context, version string, run func(context.Context, Call) Result) error {
	server := newServer(version, func(callCtx context.Context, _ *sdk.CallToolRequest, call Call) Result {
		// The SDK waits for open calls before it ends, so a signal must end them first.
		callCtx, cancel := context.WithCancel(callCtx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		return run(callCtx, call)
	}, sdk.ServerOptions{})
	return server.Run(ctx, &sdk.StdioTransport{})
}
