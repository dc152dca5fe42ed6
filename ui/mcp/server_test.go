package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent/planner"
	"reins/ui/wire"
)

// connect returns a session of the SDK's own client. run stands in for the daemon.
func connect(t *testing.T, run func(wire.ToolCall) wire.ToolResult) *sdk.ClientSession {
	server := newServer("test", func(_ context.Context, _ *sdk.CallToolRequest, call wire.ToolCall) wire.ToolResult { return run(call) }, sdk.ServerOptions{})
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestTheToolListStaysUnder16KB(t *testing.T) {
	list, err := connect(t, nil).ListTools(t.Context(), nil)
	if sent, _ := json.Marshal(list); err != nil || len(sent) > 16_000 {
		t.Errorf("the list, which goes with every request to a model, has %d bytes: %v", len(sent), err)
	}
}

func callScreenshot(t *testing.T, run func(wire.ToolCall) wire.ToolResult) (*sdk.CallToolResult, error) {
	return connect(t, run).CallTool(t.Context(), &sdk.CallToolParams{Name: "screenshot", Arguments: json.RawMessage(`{"a":1,"wait_for_previous":true}`)})
}

func TestACallIsPassedOnAndItsResultComesBack(t *testing.T) {
	for want, result := range map[string]wire.ToolResult{
		`false [{"type":"text","text":"OK"}]`:                           {},
		`true [{"type":"text","text":"denied"}]`:                        wire.ResultOf(planner.Result{Text: "unused", Err: errors.New("denied")}),
		`false [{"type":"image","mimeType":"image/png","data":"AQ=="}]`: {MIME: "image/png", Image: []byte{1}},
	} {
		answer, err := callScreenshot(t, func(call wire.ToolCall) wire.ToolResult {
			if call.Client != "editor" || call.Tool != "screenshot" || string(call.Args) != `{"a":1}` {
				t.Errorf("the call is %+v", call)
			}
			return result
		})
		if err != nil {
			t.Fatal(err)
		}
		content, _ := json.Marshal(answer.Content)
		if got := fmt.Sprintf("%t %s", answer.IsError, content); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	_, err := callScreenshot(t, func(wire.ToolCall) wire.ToolResult { panic("on purpose") })
	if err == nil || !strings.Contains(err.Error(), "internal error: on purpose") {
		t.Errorf("got %v", err)
	}
}
