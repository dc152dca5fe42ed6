package wire

import (
	"encoding/json"

	"reins/agent/planner"
)

// ToolCall is an MCP client's call, as `reins mcp` passes it on to the daemon.
type ToolCall struct {
	// Client is the name that the MCP client gives itself.
	Client string          `json:"client,omitempty"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args,omitempty"`
}

// ToolResult answers a ToolCall.
type ToolResult struct {
	Text   string `json:"text,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	MIME   string `json:"mime,omitempty"`
	Image  []byte `json:"image,omitempty"`
}

// ResultOf puts a call's result into the form that a client gets.
func ResultOf(r planner.Result) ToolResult {
	result := ToolResult{Text: r.Text}
	if r.Err != nil {
		result = ToolResult{Text: r.Err.Error(), Failed: true}
	}
	if r.Picture != nil {
		result.MIME, result.Image = r.Picture.MIME, r.Picture.Data
	}
	return result
}

// Lift asks for MCP to go on after a stop.
type Lift struct {
	// Typed says that the command was typed at a terminal, where reins could have typed it.
	Typed bool `json:"typed,omitempty"`
}
