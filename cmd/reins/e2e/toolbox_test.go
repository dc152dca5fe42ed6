package e2e

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// everything is the settings for the protocol's own example server.
func everything(t testing.TB) string {
	path, err := filepath.Abs("tsclient/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	rig.Must(t, err)
	return fmt.Sprintf("mcpServers:\n  everything: {command: node, args: [%q, stdio], env: {Mixed_Case: kept, MY_TOKEN: a-secret-of-the-server}}\n", path)
}

func TestRetrieve(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	put(t, dir+"/hr/假期.md", "员工每年有十五天带薪年假。")
	put(t, dir+"/menu.txt", "\uFEFFThe café opens at nine.\r\n")
	task := d.Ended(d.task(t, agent.Request{Knowledge: dir}, "retrieve: {query: 年假有几天}", `retrieve: {query: 'CAFE" OR'}`, "retrieve: {query: zebra}"), "completed")
	rig.Contains(t, task.Steps[0].Output, "假期.md", "十五天")
	rig.Contains(t, task.Steps[1].Output, "menu.txt", "opens at nine")
	rig.Equal(t, "nothing", task.Steps[2].Output, "Nothing was found.")
}

func TestAModelIsGivenSkillsAndServers(t *testing.T) {
	for _, v := range vendors[:5] {
		t.Run(v.model, func(t *testing.T) {
			t.Parallel()
			_, remote := mirrorServer(t)
			tr := newTrial(t, v, everything(t)+"  Remote: "+remote+"\n  broken: {command: no-such-program}\n")
			put(t, tr.Home.Path("skills/invoices/SKILL.md"), "\uFEFF---\r\nname: invoices\r\ndescription: Use when: filing a bill\r\n---\r\nStamp it twice.\r\n")
			tr.server.Add(calls(function("skill", `{"name":"invoices"}`)), calls(function("mcp_everything_get_sum", `{"a":40,"b":2}`)),
				calls(function("mcp_everything_get_env", `{}`)), calls(function("shell", `{"command":"echo partly; exit 1"}`)),
				calls(function("mcp_remote_mirror", `{}`)), finished)
			id := tr.Submit(agent.Request{Goal: "File it", Model: v.model, Allow: []string{"shell", "mcp:Remote"}})
			asked := tr.Asked(id)
			rig.Equal(t, "asked for", asked.Scope, "mcp:everything")
			tr.Answer(asked, hitl.Task)
			tr.Ended(id, "completed")
			seen := tr.server.Seen()
			rig.Contains(t, seen[0].Body, "invoices: Use when: filing a bill", "mcp_everything_echo")
			rig.Equal(t, "is given the skill unasked", strings.Contains(seen[0].Body, "Stamp it"), false)
			rig.Contains(t, seen[1].Told, "Stamp it twice")
			rig.Contains(t, seen[2].Told, "42")
			rig.Contains(t, seen[3].Told, "Mixed_Case", "[secret]")
			rig.Contains(t, seen[4].Told, "exit code 1", "partly")
			rig.Contains(t, seen[5].Told, "[A picture]")
			rig.Equal(t, "is shown the server's picture", slices.ContainsFunc(seen[5].Images, func(size image.Point) bool { return size.X < 100 }), true)
			rig.Contains(t, tr.Await(id, store.Notice).Text, "broken", "no-such-program")
			rig.Eventually(t, "the server's end", func() bool { return tr.toolProcesses() == 0 })
		})
	}
}

// mirrorServer answers over HTTP with its arguments and a picture. entry is its settings.
func mirrorServer(t *testing.T) (server *sdk.Server, entry string) {
	server = sdk.NewServer(&sdk.Implementation{Name: "remote"}, nil)
	server.AddTool(&sdk.Tool{Name: "Mirror", InputSchema: map[string]string{"type": "object"}}, mirror)
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	return server, fmt.Sprintf("{type: http, url: %q, headers: {Authorization: Bearer open}}", site.URL)
}

func TestAnMCPServerOverHTTP(t *testing.T) {
	t.Parallel()
	server, entry := mirrorServer(t)
	d := testDaemonDesk(t, "mcpServers: {Remote: "+entry+"}")
	d.Serve()
	task := d.Ended(d.task(t, allowed("", "mcp:Remote"), "mcp: {server: Remote, tool: Mirror, args: {ID: 12345678901234567890, list: [true, '7', {a: 1.5}]}}"), "completed")
	rig.Equal(t, "its arguments", task.Steps[0].Output, `{"ID":12345678901234567890,"list":[true,"7",{"a":1.5}]}`+"\n[A picture]")
	d.awaitNothingLeft(t)
	rig.Equal(t, "sessions left", len(slices.Collect(server.Sessions())), 0)
}

func mirror(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	var picture bytes.Buffer
	err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30)))
	return &sdk.CallToolResult{Content: []sdk.Content{
		&sdk.TextContent{Text: string(request.Params.Arguments)}, &sdk.ImageContent{MIMEType: "image/png", Data: picture.Bytes()},
	}}, err
}
