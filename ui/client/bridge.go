package client

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"reins/agent"
	"reins/store/config"
	"reins/ui/wire"
)

// Bridge is one MCP session with the daemon. It outlives a daemon: the next
// call starts another, in a new run.
type Bridge struct {
	lifetime context.Context
	home     config.Home
	caller   agent.Caller

	mu     sync.Mutex
	client *Client // nil while there is no session
	id     string
}

// NewBridge returns a bridge whose session ends with lifetime.
func NewBridge(lifetime context.Context, home config.Home, caller agent.Caller) *Bridge {
	return &Bridge{lifetime: lifetime, home: home, caller: caller}
}

// Connect opens the session, unless it is open. A stop of everything since began stops MCP.
func (b *Bridge) Connect(began time.Time) (c *Client, id string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.client != nil {
		return b.client, b.id, nil
	}
	c, err = Ensure(b.lifetime, b.home)
	if err != nil {
		return nil, "", err
	}
	body, err := encode(b.caller)
	if err != nil {
		return nil, "", err
	}
	response, err := c.send(WithOrigin(b.lifetime, agent.Origin{Began: began}), http.MethodPost, "mcp/sessions", body) //nolint:bodyclose // it stays open for the session
	if err != nil {
		return nil, "", err
	}
	var opened wire.Started
	err = json.NewDecoder(response.Body).Decode(&opened)
	if err == nil {
		b.client, b.id = c, opened.ID
	}
	go func() {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.client == c {
			b.client = nil
		}
	}()
	return c, opened.ID, err
}

// Call runs a tool. The end of ctx halts it.
func (b *Bridge) Call(ctx context.Context, call wire.ToolCall) (result wire.ToolResult) {
	c, id, err := b.Connect(time.Now())
	if err == nil {
		err = c.OfferSession(ctx) // the daemon may have lost its desktop since the last call
	}
	if err == nil {
		result, err = post[wire.ToolResult](ctx, c, "mcp/sessions/"+id, call)
	}
	if err != nil {
		return wire.ToolResult{Text: err.Error(), Failed: true}
	}
	return result
}

// ResumeMCP lifts the stop of MCP, for a person at a terminal.
func (c *Client) ResumeMCP(ctx context.Context) error {
	_, err := post[wire.Done](ctx, c, "mcp/resume", wire.Lift{Typed: true})
	return err
}
