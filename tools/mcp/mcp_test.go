package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/tools/tooltest"
)

// serveEcho starts a server whose one tool answers with its arguments, and fails if there are none.
func serveEcho(t *testing.T) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "echo"}, nil)
	server.AddTool(&sdk.Tool{Name: "Say-It", InputSchema: map[string]any{"type": "object"}}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		args := string(request.Params.Arguments)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "got " + args}}, IsError: args == "{}"}, nil
	})
	listener := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(listener.Close)
	return listener.URL
}

func TestAServersToolServesTheRunThatConnectedIt(t *testing.T) {
	address, env := serveEcho(t), tooltest.NewEnv(t)
	offered, err := Connect(t.Context(), env.Resources, nil, Server{Name: "echo", URL: address})
	if err != nil || len(offered) != 1 || offered[0].Name != "mcp_echo_say_it" {
		t.Fatalf("it offers %q, %v", offered.Names(), err)
	}
	const args = `{"id":9007199254740993}` // a float would round it
	if text, err := tooltest.Call(t.Context(), env, offered[0], args); err != nil || text != "got "+args {
		t.Errorf("got %q, %v", text, err)
	}
	replay := string(env.Aim.Replay().Args)
	if text, err := tooltest.Call(t.Context(), env, Tool(), replay); err != nil || text != "got "+args {
		t.Errorf("%s gives %q, %v", replay, text, err)
	}
	_, err = tooltest.Call(t.Context(), env, offered[0], `{}`)
	tooltest.WantError(t, err, "got {}")
	_, err = tooltest.Call(t.Context(), tooltest.NewEnv(t), offered[0], args)
	tooltest.WantError(t, err, `no MCP server named "echo"`)
}

func TestHeadersDoNotFollowARedirectToAnotherHost(t *testing.T) {
	keys := make(chan string, 2)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { keys <- r.Header.Get("X-Key") }))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("X-Key")
		http.Redirect(w, r, other.URL, http.StatusFound)
	}))
	defer own.Close()
	transport := newHTTPTransport(own.URL, map[string]string{"X-Key": "k"})
	defer transport.cut()
	response, err := (&http.Client{Transport: transport}).Get(own.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if first, second := <-keys, <-keys; first != "k" || second != "" {
		t.Errorf("the hosts got %q and %q", first, second)
	}
}

func TestACutInAServersErrorOutputIsMarked(t *testing.T) {
	var tail stderrTail
	end := strings.Repeat("x", 500)
	_, _ = tail.Write([]byte("start" + end))
	if got := tail.String(); got != "; it said: …"+end {
		t.Errorf("got %q", got)
	}
}
