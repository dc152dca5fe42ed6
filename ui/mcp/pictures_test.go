package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/ui/wire"
)

func TestCallsAtOnceEachGetTheirOwnPictureOverStdio(t *testing.T) {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	served := make(chan error, 1)
	go func() {
		defer toClient.Close()
		served <- serveStreams(t.Context(), "test", fromClient, toClient, func(_ context.Context, call wire.ToolCall) wire.ToolResult {
			return wire.ToolResult{MIME: "image/png", Image: bytes.Repeat(call.Args, 1001)}
		})
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "editor"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var calls sync.WaitGroup
	for n := range 12 {
		calls.Go(func() {
			answer, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "screenshot", Arguments: map[string]int{"n": n}})
			if err != nil {
				t.Error(err)
			} else if got := answer.Content[0].(*sdk.ImageContent).Data; !bytes.Equal(got, bytes.Repeat(fmt.Appendf(nil, `{"n":%d}`, n), 1001)) {
				t.Errorf("call %d got the picture %.40q", n, got)
			}
		})
	}
	calls.Wait()
	_ = session.Close()
	if err := <-served; err != nil {
		t.Errorf("the server ended with %v", err)
	}
}
