package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/hitl"
	"reins/tools"
	"reins/tools/picture"
)

// call is one call of a server's tool.
type call struct {
	Server string    `json:"server" jsonschema:"its name under mcpServers"`
	Tool   string    `json:"tool"`
	Args   arguments `json:"args,omitempty" jsonschema:"whatever that tool takes"`
}

// arguments have a form that only the server knows.
type arguments map[string]any

// UnmarshalJSON keeps a long number, such as an ID, from being rounded.
func (a *arguments) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(a))
}

// Tool is how a script, which is checked before any server is connected, calls a server's tool.
func Tool() tools.Tool {
	return tools.Define[call]("mcp", hitl.MCP, "Call a tool of an MCP server.")
}

var notInName = regexp.MustCompile(`[^a-z0-9_]`)

// toolFor offers a server's tool to a model, under a name that every vendor takes.
func toolFor(server string, tool *sdk.Tool) tools.Tool {
	const maxNameLength = 64
	name := fmt.Sprintf("%.*s", maxNameLength, notInName.ReplaceAllString(strings.ToLower("mcp_"+server+"_"+tool.Name), "_"))
	schema, _ := json.Marshal(tool.InputSchema) // it was just read from JSON
	return tools.Foreign(name, hitl.MCP, tool.Description, schema, func(args json.RawMessage) (tools.Action, error) {
		c := call{Server: server, Tool: tool.Name}
		err := json.Unmarshal(args, &c.Args)
		return c, err
	})
}

func (c call) Check(tools.View) error {
	if c.Server == "" || c.Tool == "" {
		return errors.New("server or tool is empty")
	}
	return nil
}

func (c call) Describe() string {
	var args strings.Builder
	encoder := json.NewEncoder(&args)
	encoder.SetEscapeHTML(false) // a person is to read them
	_ = encoder.Encode(c.Args)   // they were just read from JSON
	return tools.Line(fmt.Sprintf("Call %s of the MCP server %s with %s", c.Tool, c.Server, strings.TrimSpace(args.String())))
}

func (c call) Scopes(*tools.Env) ([]hitl.Scope, error) {
	return []hitl.Scope{hitl.MCP.Narrowed(c.Server)}, nil
}

// Aim notes the call in the form that a script can use.
func (c call) Aim(context.Context, *tools.Env) (tools.Aim, error) {
	return tools.Aim{Replay: func() tools.Replay { return tools.NewReplay("mcp", c, "") }}, nil
}

func (c call) Run(ctx context.Context, env *tools.Env) (result tools.Result, err error) {
	session, connected := connections.Of(env.Resources).find(c.Server)
	if !connected {
		return result, fmt.Errorf("no MCP server named %q is connected: see mcpServers in config.yaml", c.Server)
	}
	if c.Args == nil {
		c.Args = map[string]any{}
	}
	answer, err := session.CallTool(ctx, &sdk.CallToolParams{Name: c.Tool, Arguments: c.Args})
	if ctx.Err() != nil {
		return result, fmt.Errorf("%w; the server was told, but may have acted already", context.Cause(ctx))
	} else if err != nil {
		return result, err
	}
	var texts []string
	for _, content := range answer.Content {
		texts = append(texts, contentText(content, &result))
	}
	if len(texts) == 0 && answer.StructuredContent != nil {
		structured, _ := json.Marshal(answer.StructuredContent) // it was just read from JSON
		texts = append(texts, string(structured))
	}
	whole := strings.Join(texts, "\n")
	result.Text, result.Value = tools.Cap(whole), tools.ValueOf(whole)
	if slices.ContainsFunc(answer.Content, isNotText) {
		result.Value.Flaw = "the answer holds more than text"
	}
	if answer.IsError {
		return tools.Result{}, errors.New(cmp.Or(result.Text, "the server's tool failed"))
	}
	return result, nil
}

func (call) HasValue() bool { return true }

func isNotText(content sdk.Content) bool {
	_, isText := content.(*sdk.TextContent)
	embedded, isEmbedded := content.(*sdk.EmbeddedResource)
	return !isText && (!isEmbedded || embedded.Resource == nil || embedded.Resource.Text == "")
}

// contentText returns content as text. The first picture goes into the result too.
func contentText(content sdk.Content, result *tools.Result) string {
	switch content := content.(type) {
	case *sdk.TextContent:
		return content.Text
	case *sdk.ResourceLink:
		return "[A link: " + content.URI + "]"
	case *sdk.EmbeddedResource:
		if content.Resource != nil && content.Resource.Text != "" {
			return content.Resource.Text
		}
	case *sdk.ImageContent:
		if result.Picture == nil {
			result.Picture = picture.Import(content.Data)
			if result.Picture != nil {
				return "[A picture]"
			}
		}
		return "[A picture was left out: only one sound PNG or JPEG is passed on.]"
	}
	return "[Something that is not text was left out.]"
}
