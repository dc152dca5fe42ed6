package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
)

// peerMCP starts computer-use-mcp on a screen.
func peerMCP(b *testing.B, screen *rig.Screen) mcpClient {
	server := exec.Command("node", "peers/node_modules/computer-use-mcp/dist/main.js")
	server.Env = screen.Env
	return mcpClient{connectMCP(b, &sdk.CommandTransport{Command: server}), b, server}
}

// peerCua starts cua-driver on a screen.
func peerCua(b *testing.B, screen *rig.Screen) mcpClient {
	server := screen.CuaDriver()
	return mcpClient{connectMCP(b, &sdk.CommandTransport{Command: server}), b, server}
}

const peerScreenshot = `{"action":"get_screenshot"}`

func peerType(text string) string { return fmt.Sprintf(`{"action":"type","text":%q}`, text) }

// nutJob is some text to type, or else a picture to take.
type nutJob struct {
	Text   string `json:"text"`
	Format string `json:"format"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// peerNut starts nut.js on a screen. It times each job itself.
func peerNut(b *testing.B, screen *rig.Screen) func(nutJob) time.Duration {
	peer := rig.Command(b, screen.Env, "node", "peers/nut.js")
	jobs, err := peer.StdinPipe()
	rig.Must(b, err)
	times, printed, err := os.Pipe()
	rig.Must(b, err)
	b.Cleanup(func() { _ = times.Close() })
	peer.Stdout = printed
	peer.Begin()
	rig.Must(b, printed.Close())
	return func(job nutJob) time.Duration {
		rig.Must(b, json.NewEncoder(jobs).Encode(job))
		var ms float64
		if _, err := fmt.Fscanln(times, &ms); err != nil {
			b.Fatalf("nut.js: %v\n%s", err, peer.Err)
		}
		return time.Duration(ms * float64(time.Millisecond))
	}
}

// median runs a job that times itself, once to warm up and then for the count.
func median(times int, job func(round int) time.Duration) (ms float64) {
	var took rig.Samples
	for round := range times + 1 {
		took.AddTime(job(round))
	}
	return took[1:].Percentile(50)
}

func timed(job func()) time.Duration {
	began := time.Now()
	job()
	return time.Since(began)
}
