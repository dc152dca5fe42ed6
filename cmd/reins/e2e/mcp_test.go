package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/builtin"
)

// mcpClient is the official Go SDK's client.
type mcpClient struct {
	*sdk.ClientSession
	t      testing.TB
	bridge *exec.Cmd // nil over HTTP
}

func connectMCP(t testing.TB, transport sdk.Transport) *sdk.ClientSession {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "tester", Version: "1"}, nil).Connect(context.Background(), transport, nil)
	rig.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func overStdio(t testing.TB, r *rig.Reins, flags ...string) mcpClient {
	bridge := exec.Command(rig.Binary, append([]string{"mcp"}, flags...)...)
	bridge.Env = r.Env
	return mcpClient{connectMCP(t, &sdk.CommandTransport{Command: bridge}), t, bridge}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func overHTTP(t testing.TB, r *rig.Reins, query string) mcpClient {
	transport := &sdk.StreamableClientTransport{Endpoint: r.Info.URL + "/mcp?" + query, HTTPClient: &http.Client{Transport: bearer(r.Info.Token)}}
	return mcpClient{ClientSession: connectMCP(t, transport), t: t}
}

// outcome is a result in short: "error: " if it is one, its text, and its picture's size.
func (c mcpClient) outcome(ctx context.Context, tool, args string) string {
	result, err := c.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		return "no answer: " + err.Error()
	}
	told := ""
	if result.IsError {
		told = "error: "
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			// Most windows of these tests show nothing of a click.
			if !strings.HasPrefix(content.Text, "The screen is unchanged") {
				told += content.Text
			}
		case *sdk.ImageContent:
			size, _, _ := image.DecodeConfig(bytes.NewReader(content.Data))
			told += fmt.Sprintf("[%dx%d]", size.Width, size.Height)
		}
	}
	return told
}

// pictureOf leaves out the words of an outcome that worked, as those on what changed depend on how busy the machine is.
func pictureOf(told string) string {
	if strings.HasPrefix(told, "error: ") {
		return told
	}
	return told[max(0, strings.LastIndex(told, "[")):]
}

func (c mcpClient) call(tool, args string) string { return c.outcome(c.t.Context(), tool, args) }

func (c mcpClient) begin(ctx context.Context, tool, args string) <-chan string {
	told := make(chan string, 1)
	go func() { told <- c.outcome(ctx, tool, args) }()
	return told
}

const (
	mcpClick = `{"x":300,"y":300}`
	mcpHold  = `{"keys":"shift","hold_ms":600000}`
	seen     = "[1280x800]"
)

func latestTask(t *testing.T, r *rig.Reins) store.Task {
	tasks, err := r.Client.Tasks(t.Context(), store.Page{Limit: 1})
	rig.Must(t, err)
	return tasks[0]
}

func TestAnMCPSessionIsARunBehindTheRing(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			client := overHTTP(t, d.Reins, "allow=input")
			if transport == "stdio" {
				client = overStdio(t, d.Reins, "--allow", "input")
			}
			since := time.Now()
			clicked := client.begin(t.Context(), "click", mcpClick)
			d.watchRing(t, spot, since).check(t, spot, ringDelay)
			rig.Equal(t, "the click", pictureOf(<-clicked), seen)
			rig.Contains(t, client.call("click", `{"x":9999,"y":1}`), "error: ", "off the screen")

			// Calls that come together run one by one.
			first, second := client.begin(t.Context(), "type", `{"text":"aaaa","delay_ms":20}`), client.begin(t.Context(), "type", `{"text":"bbbb","delay_ms":20}`)
			rig.Equal(t, "both", pictureOf(<-first)+pictureOf(<-second), seen+seen)
			rig.Contains(t, "aaaabbbbaaaa", d.window.Text())

			ctx, cancel := context.WithCancel(t.Context())
			client.begin(ctx, "key", mcpHold)
			rig.Eventually(t, "the key", func() bool { return len(d.screen.Held()) == 1 })
			cancel()
			d.awaitNothingHeld(t)
			rig.Contains(t, client.call("windows", `{}`), "Recorder")
			task := d.Task(latestTask(t, d.Reins).ID)
			rig.Equal(t, "the task", fmt.Sprint(task.Title, "|", task.Status, "|", task.Steps[len(task.Steps)-2].Status), "MCP: tester|running|cancelled")
		})
	}
}

func TestOverMCPADenialFailsOnlyThatCall(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "clocks: {mcp_idle: 300ms}")
	client := overStdio(t, d.Serve())
	answer := func(decision hitl.Decision) string {
		told := client.begin(t.Context(), "type", `{"text":"m"}`)
		rig.Eventually(t, "an approval", func() bool { return len(d.Approvals()) == 1 })
		d.Answer(d.Approvals()[0], decision)
		return <-told
	}
	rig.Contains(t, answer(hitl.Deny), "error: ", "was denied")
	rig.Equal(t, "the next call", pictureOf(answer(hitl.Task)), seen)
	session := latestTask(t, d.Reins).ID

	// Idle, it gives up the desktop and keeps its grant.
	d.Complete(rig.Type("s"))
	rig.Equal(t, "after the idle spell", pictureOf(client.call("type", `{"text":"m"}`)), seen)
	rig.Equal(t, "text", d.window.Text(), "msm")
	rig.Must(t, client.Close())
	rig.Equal(t, "the first step", d.Ended(session, "completed").Steps[0].Status, store.StepDenied)
	rig.Equal(t, "grants", len(d.Grants()), 0)
}

func TestABridgeThatIsKilledLeavesNothingHeld(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	client := overStdio(t, d.Reins, "--allow", "input")
	client.begin(t.Context(), "key", mcpHold)
	d.awaitTyped(t, 1)
	rig.Must(t, client.bridge.Process.Signal(syscall.SIGKILL))
	d.awaitNothingHeld(t)
	rig.Eventually(t, "its grants to go", func() bool { return len(d.Grants()) == 0 })
}

func TestAfterAStopMCPIsRefusedUntilThePersonLetsItGoOn(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	client := overStdio(t, d.Reins, "--allow", "input")
	refused := func(told string) { t.Helper(); rig.Contains(t, told, "error: ", "ask your user") }
	holding := client.begin(t.Context(), "key", mcpHold)
	d.awaitTyped(t, 1)
	d.person.Chord()
	refused(<-holding)
	refused(client.call("screenshot", `{}`))
	refused(overStdio(t, d.Reins, "--allow", "input").call("click", mcpClick))
	refused(overHTTP(t, d.Reins, "allow=input").call("click", mcpClick))
	refuses(t, d.CLI("resume", "--mcp"), 1, "only a person")

	d.Daemon.End()
	d.Serve()
	rig.Eventually(t, "the bridge to find the new daemon", func() bool { return strings.Contains(client.call("click", mcpClick), "ask your user") })
	rig.Equal(t, "clicks", len(d.window.Clicks()), 0)
	resume, _, _ := atTerminal(t, d.Reins, "resume", "--mcp")
	resume.Succeed()
	rig.Equal(t, "afterwards", client.call("windows", `{}`), `"Recorder" at 40,60, 800x600, focused`)

	// Stopping that one task is enough too, and the dashboard can lift it.
	page := d.Browse(latestTask(t, d.Reins).ID)
	page.Click("#stop")
	page.Shows("#mcp-stopped", "MCP clients are stopped")
	page.Shot("mcp-stopped")
	refused(client.call("windows", `{}`))
	page.Click("#resume-mcp")
	page.Until(`$("#mcp-stopped").hidden`)
	rig.Equal(t, "in the end", pictureOf(client.call("click", mcpClick)), seen)
}

func TestAStopAllLeavesMCPAloneOnlyIfItIsNotInUse(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.StopAll()
	client := overStdio(t, d.Reins)
	rig.Equal(t, "after a stop from before it came", client.call("screenshot", `{}`), seen)
	rig.Must(t, client.Close())
	d.Daemon.End()
	d.CLI("stop").Succeed() // with no daemon to tell
	rig.Contains(t, overStdio(t, d.Reins).call("screenshot", `{}`), "ask your user")
}

func TestAnMCPClientsPrivateDesktopOutlivesIdleTimeStopsAndReconnects(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "clocks: {mcp_idle: 100ms}").Serve()
	connect := func() mcpClient { return overStdio(t, reins, "--desktop", "private", "--allow", "launch") }
	client := connect()
	client.call("launch", `{"command":"xterm","args":["-T","Kept"]}`)
	client.call("wait", `{"for":{"window":"Kept"}}`)
	time.Sleep(300 * time.Millisecond)
	rig.Contains(t, client.call("windows", `{}`), "Kept")
	reins.StopAll()
	rig.Equal(t, "the lift", reins.HTTP("POST", "/api/mcp/resume", "{}").Status, 200)
	rig.Contains(t, client.call("windows", `{}`), "Kept")
	rig.Must(t, client.Close())
	rig.Contains(t, connect().call("windows", `{}`), "Kept")
	reins.Daemon.End()
	rig.Equal(t, "it outlives the daemon", strings.Contains(fmt.Sprint(rig.Marked("REINS_HOME="+string(reins.Home))), "Xvfb"), false)
}

// The official TypeScript SDK speaks an older version of the protocol, which has sessions.
func TestTheTypeScriptSDKAsAClient(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			said := rig.Command(t, d.Env, "node", "tsclient/client.js", transport, rig.Binary, d.Info.URL, d.Info.Token).Begin().Succeed()
			rig.Equal(t, "what it saw", said, fmt.Sprint(len(builtin.ForClients(builtin.All()))+1, " tools\nimage image/png\ncancelled\ntext\n"))
			rig.Equal(t, "input", fmt.Sprint(d.window.Text(), len(d.window.Clicks())), "Grüße1")
			rig.Contains(t, fmt.Sprint(d.Ended(latestTask(t, d.Reins).ID, "completed").Steps), "cancelled by the MCP client")
		})
	}
}
