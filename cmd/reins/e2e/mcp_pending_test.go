package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

const impatient = "clocks: {mcp_call: 700ms}"

// outlast makes a call, and keeps waiting while it is pending, as a model would.
func (c mcpClient) outlast(tool, args string) (told string) {
	told = c.call(tool, args)
	rig.Eventually(c.t, "the call's end", func() bool {
		if strings.HasPrefix(told, "error: pending: ") {
			told = c.call("keep_waiting", `{}`)
		}
		return !strings.HasPrefix(told, "error: pending: ")
	})
	return told
}

// awaitsApproval makes a call, and returns its request once the client has been told to wait for that.
func (c mcpClient) awaitsApproval(r *rig.Reins, tool, args string) hitl.Request {
	told := c.call(tool, args)
	rig.Eventually(c.t, "word of the approval", func() bool {
		if !strings.Contains(told, "waits for your user's approval") {
			told = c.call("keep_waiting", `{}`)
		}
		return strings.Contains(told, "error: pending: "+tool+" waits for your user's approval")
	})
	return r.Approvals()[0]
}

func TestASlowMCPCallComesBackInTimeAndIsDoneOnce(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			d := unservedDesk(t, impatient)
			client := overHTTP(t, d.Serve(), "allow=shell")
			if transport == "stdio" {
				client = overStdio(t, d.Reins, "--allow", "shell")
			}
			clicks := func() int { d.window.Flush(); return len(d.window.Clicks()) }

			// Approved while the client is away, the click waits. A look at something else drops it.
			d.Answer(client.awaitsApproval(d.Reins, "click", mcpClick), hitl.Once)
			time.Sleep(3 * ringDelay) // for a click that must not come
			rig.Contains(t, client.call("windows", `{}`), "The earlier call of click failed", "nothing was sent")
			client.call("keep_waiting", `{"cancel":true}`) // on busy cores, the look may be pending too
			rig.Equal(t, "clicks behind the client's back", clicks(), 0)

			// A repeat of the call is the same call, and needs no second approval.
			d.Answer(client.awaitsApproval(d.Reins, "click", mcpClick), hitl.Once)
			rig.Contains(t, client.outlast("click", `{"y":300,"x":300}`), seen)
			rig.Equal(t, "clicks", clicks(), 1)
			rig.Contains(t, client.call("keep_waiting", `{}`), "error: no call is pending")

			dir := t.TempDir()
			command := fmt.Sprintf(`{"command":"echo ran >> runs; until [ -e go ]; do sleep 0.05; done; echo finished","cwd":%q}`, dir)
			rig.Contains(t, client.call("shell", command), "error: pending: shell is still running", "keep_waiting")
			rig.Eventually(t, "the command", func() bool {
				return strings.Contains(client.call("shell", command), "still running") && rig.ReadFile(filepath.Join(dir, "runs")) != ""
			})
			rig.Contains(t, client.call("windows", `{}`), "error: not done, as an earlier call is pending: shell")
			rig.Command(t, d.Env, "touch", filepath.Join(dir, "go")).Begin().Succeed()
			rig.Equal(t, "its result", strings.TrimSpace(client.outlast("keep_waiting", `{"round":2}`)), "finished")
			rig.Equal(t, "its runs", rig.MustRead(t, filepath.Join(dir, "runs")), "ran\n")

			// A stop ends a pending call, though no request is open.
			sleeping := func() bool { return strings.Contains(fmt.Sprint(rig.Marked("PENDING="+dir)), "sleep") }
			command = fmt.Sprintf(`{"command":"sleep 600","env":{"PENDING":%q}}`, dir)
			rig.Eventually(t, "the sleep", func() bool { return strings.Contains(client.call("shell", command), "error: pending") && sleeping() })
			d.person.Chord()
			rig.Eventually(t, "the sleep's end", func() bool { return !sleeping() })
			rig.Contains(t, client.call("keep_waiting", `{}`), "ask your user", "The earlier call of shell failed", "were killed")
		})
	}
}
