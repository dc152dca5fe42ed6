package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/cmd/reins/e2e/rig"
	"reins/tools/browser"
)

// peerBrowser starts Playwright MCP, with the same Chromium in a window on a screen of its own.
func peerBrowser(b *testing.B) mcpClient {
	program, err := browser.Find()
	rig.Must(b, err)
	script, err := filepath.Abs("peers/node_modules/@playwright/mcp/cli.js")
	rig.Must(b, err)
	settings := rig.WriteFile(b, "playwright.json", `{"browser": {"browserName": "chromium", "launchOptions": {"args": ["--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}}}`)
	server := exec.Command("node", script, "--config", settings, "--executable-path", program, "--isolated", "--no-sandbox")
	server.Env, server.Dir = rig.NewScreen(b).Env, b.TempDir()
	return mcpClient{connectMCP(b, &sdk.CommandTransport{Command: server}), b, server}
}

// meter counts the bytes of a client's results.
type meter struct {
	client mcpClient
	bytes  int
}

func (m *meter) call(tool string, given args) string {
	encoded, err := json.Marshal(given)
	rig.Must(m.client.t, err)
	told := m.client.call(tool, string(encoded))
	if strings.HasPrefix(told, "error: ") {
		m.client.t.Fatal(told)
	}
	m.bytes += len(told)
	return told
}

// BenchmarkBrowser does the same chores with reins and with Playwright MCP, in turn, each in a browser that is already open.
func BenchmarkBrowser(b *testing.B) {
	const rounds = 5
	// The form has a check box and a button.
	const rings = 2 * 300 * time.Millisecond
	v, _ := newVisitor(b)
	ours, peer := &meter{client: v.client}, &meter{client: peerBrowser(b)}
	read := func(path string) string {
		return ours.call("browser", args{"action": "navigate", "url": v.site.URL + path})
	}
	// The peer's navigate only names a file that has the page.
	peerRead := func(path string) string {
		peer.call("browser_navigate", args{"url": v.site.URL + path})
		return peer.call("browser_snapshot", args{})
	}

	times := map[string]rig.Samples{}
	measure := func(name string, job func()) {
		samples := times[name]
		samples.AddTime(timed(job))
		times[name] = samples
	}
	var bytes, peerBytes int
	for range rounds + 1 {
		ours.bytes, peer.bytes = 0, 0
		measure("open", func() { rig.Contains(b, read("/pages/form.html"), "Place order") })
		measure("form", func() {
			ours.call("browser", args{"action": "fill", "fields": fields(tenFields...)["fields"]})
			rig.Contains(b, ours.call("browser", args{"action": "click", "name": "Place order"}), "Received")
		})
		v.received(tenFieldsSent)
		var page string
		measure("open-peer", func() { page = peerRead("/pages/form.html") })
		filling, button := peerFields(b, page), peerElement(b, page, "Place order")
		measure("form-peer", func() {
			peer.call("browser_fill_form", args{"fields": filling})
			rig.Contains(b, peer.call("browser_click", args{"target": button["target"]}), "Thanks")
		})
		v.received(tenFieldsSent)
		bytes, peerBytes = ours.bytes, peer.bytes
		measure("long", func() { rig.Contains(b, read("/long"), "link 200") })
		measure("long-peer", func() { rig.Contains(b, peerRead("/long"), "link 200") })
	}

	typical := func(name string) float64 { return times[name][1:].Percentile(50) } // the first round warms up
	for _, name := range []string{"open", "long", "form"} {
		b.ReportMetric(typical(name), "ms-"+name)
		b.ReportMetric(typical(name+"-peer"), "ms-"+name+"-peer")
		b.ReportMetric(typical(name+"-peer")/typical(name), "x-"+name)
	}
	b.ReportMetric(typical("form-peer")/(typical("form")-float64(rings.Milliseconds())), "x-form-less-rings")
	b.ReportMetric(float64(bytes), "bytes-chore")
	b.ReportMetric(float64(peerBytes), "bytes-chore-peer")
	b.ReportMetric(float64(bytes)/float64(peerBytes), "share-of-peers-bytes")
	b.ReportMetric(0, "ns/op")
}

// peerElement finds a control in the peer's snapshot.
func peerElement(b *testing.B, page, name string) args {
	found := regexp.MustCompile(fmt.Sprintf(`(\w+) %q.*?\[ref=(\w+)\]`, name)).FindStringSubmatch(page)
	if found == nil {
		b.Fatalf("no %s in %s", name, page)
	}
	return args{"name": name, "type": found[1], "target": found[2]}
}

func peerFields(b *testing.B, page string) (list []args) {
	for pair := range slices.Chunk(tenFields, 2) {
		field := peerElement(b, page, pair[0])
		field["value"] = pair[1]
		list = append(list, field)
	}
	return list
}
