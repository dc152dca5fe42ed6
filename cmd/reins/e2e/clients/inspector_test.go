//go:build clients

package clients

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// underInspector connects the Inspector's mcpdo, which keeps a stdio session from one command to the next, as the manual says.
func underInspector(d desk) caller {
	connect := strings.Fields(strings.Split(documented(d.t, "MCP Inspector"), "\n")[0])
	d.t.Cleanup(func() { d.start(nil, "mcpdo", "daemon", "stop").Succeed() })
	d.start(nil, connect[0], connect[1:]...).Succeed()
	return func(tool, args string) outcome {
		return inspected(d.t, d.start(nil, "mcpdo", "--format", "json", "@reins", "tools/call", tool, args))
	}
}

// underInspectorOverHTTP runs the Inspector's command line once for each call. In the protocol without sessions, these share a run.
func underInspectorOverHTTP(d desk) caller {
	d.Serve()
	return func(tool, args string) outcome {
		return inspected(d.t, d.start(nil, "mcp-inspector", "--cli", d.Info.URL+"/mcp", "--protocol-era", "modern", "--header", "Authorization: Bearer "+d.Info.Token,
			"--method", "tools/call", "--tool-name", tool, "--tool-args-json", args))
	}
}

// inspected reads the result that a command prints.
func inspected(t *testing.T, command *rig.Process) (got outcome) {
	t.Helper()
	for deadline := time.Now().Add(answerWait); !command.Exited() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	var result struct{ Content []struct{ Type, Text string } }
	if err := json.Unmarshal([]byte(command.Out.String()), &result); err != nil {
		t.Fatalf("%v:\n%s%s", err, command.Out, command.Err)
	}
	for _, part := range result.Content {
		got.text += part.Text
		got.hasImage = got.hasImage || part.Type == "image"
	}
	return got
}

func TestTheInspectorFindsEverySchemaPortable(t *testing.T) {
	t.Parallel()
	listing := newDesk(t, "").start(nil, "mcp-inspector", "--cli", "reins", "mcp", "--method", "tools/list", "--strict")
	rig.Contains(t, listing.Succeed(), `"name": "click"`)
	rig.Equal(t, "its findings", listing.Err.String(), "")
}
