// Package mcp lets an MCP client be the planner, over stdio or HTTP. Its calls
// meet the same ring, consent and stop as any other's.
package mcp

import (
	"context"
	"encoding/json"
	"io"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent/planner/mcpclient"
	"reins/control"
	"reins/tools/builtin"
	"reins/ui/wire"
)

const instructions = `These tools work your user's desktop. Coordinates are pixels of the latest full screenshot.
Each action tells what it changed, and returns the screen once it has settled, so there is no need to take a screenshot after it.
batch does several steps in one turn. read and elements cost far less than a picture.
Your user may be asked to approve a call, and can stop reins at any moment. If a call says that they have, stop and ask them.`

type callHandler func(ctx context.Context, request *sdk.CallToolRequest, call wire.ToolCall) wire.ToolResult

func newServer(version string, run callHandler, options sdk.ServerOptions) *sdk.Server {
	options.Instructions = instructions
	server := sdk.NewServer(&sdk.Implementation{Name: "reins", Version: version}, &options)
	for _, tool := range declaredTools() {
		server.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (answer *sdk.CallToolResult, err error) {
			defer control.RecoverAs(&err) // the SDK would let a panic end the process
			call := wire.ToolCall{Tool: tool.Name, Args: withoutClientsOwn(request.Params.Arguments)}
			if client := request.ClientInfo(); client != nil {
				call.Client = client.Name
			}
			return contentOf(run(ctx, request, call)), nil
		})
	}
	return server
}

func declaredTools() []*sdk.Tool {
	declared := []*sdk.Tool{{
		Name: mcpclient.KeepWaiting, Description: "Go on with a call that is pending.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"round":{"type":"integer"},"cancel":{"type":"boolean"}}}`),
	}}
	for _, tool := range builtin.ForClients(builtin.All()) {
		next := &sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters()}
		if tool.ReadOnly() {
			next.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true}
		}
		declared = append(declared, next)
	}
	return declared
}

// withoutClientsOwn removes an argument that Gemini CLI adds to every tool's schema for its own use, and then passes on.
func withoutClientsOwn(args json.RawMessage) json.RawMessage {
	const added = "wait_for_previous"
	var named map[string]json.RawMessage
	if json.Unmarshal(args, &named) != nil || named[added] == nil {
		return args
	}
	delete(named, added)
	rest, _ := json.Marshal(named) // it has just been read as JSON
	return rest
}

func contentOf(r wire.ToolResult) *sdk.CallToolResult {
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
func ServeStdio(ctx context.Context, version string, run func(context.Context, wire.ToolCall) wire.ToolResult) error {
	return serveStreams(ctx, version, os.Stdin, os.Stdout, run)
}

func serveStreams(ctx context.Context, version string, in io.ReadCloser, out io.Writer, run func(context.Context, wire.ToolCall) wire.ToolResult) error {
	pictures := newPictureWriter(out)
	server := newServer(version, func(callCtx context.Context, _ *sdk.CallToolRequest, call wire.ToolCall) wire.ToolResult {
		// The SDK waits for open calls before it ends, so a signal must end them first.
		callCtx, cancel := context.WithCancel(callCtx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		result := run(callCtx, call)
		// A cancelled call may get no answer, and its picture would be kept for ever.
		if result.Image != nil && callCtx.Err() == nil {
			result.Image = pictures.standIn(result.Image)
		}
		return result
	}, sdk.ServerOptions{})
	return server.Run(ctx, &sdk.IOTransport{Reader: in, Writer: pictures})
}
