package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// BenchmarkMCP times calls up to the client's having the result, with a window
// that repaints at each click. The peer needs a second call for the screenshot.
func BenchmarkMCP(b *testing.B) {
	d, colour := benchDesk(b, 0), uint32(0)
	d.window.OnClick(func() { colour += 0x050505; d.window.Paint(colour) })
	ours, peer := overStdio(b, d.Reins, "--allow", "input"), peerMCP(b, d.screen)
	screenshot := median(20, func(round int) time.Duration {
		d.window.Paint(uint32(round))
		return timed(func() { rig.Equal(b, "the screenshot", ours.call("screenshot", `{}`), "[1280x720]") })
	})
	click := median(20, func(round int) time.Duration {
		// A second click at one point would wait, so as not to make a double click.
		point := []string{mcpClick, `{"x":250,"y":250}`}[round&1]
		return timed(func() { rig.Equal(b, "the click", pictureOf(ours.call("click", point)), "[1280x720]") })
	})
	rig.Must(b, ours.Close())
	peerClick := median(5, func(int) time.Duration {
		return timed(func() {
			peer.call("computer", `{"action":"left_click","coordinate":[300,300]}`)
			rig.Contains(b, peer.call("computer", peerScreenshot), "[1464x823]")
		})
	})
	rig.Equal(b, "clicks received", len(d.window.Clicks()), 21+6)
	b.ReportMetric(screenshot, "ms-screenshot")
	b.ReportMetric(click, "ms-click")
	b.ReportMetric(peerClick, "ms-click-peer")
	b.ReportMetric(peerClick/click, "x-peer")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkMCPCancel cancels a request to type 1,000 characters, and reports the worst of 5.
func BenchmarkMCPCancel(b *testing.B) {
	text := strings.Repeat("The quick brown Fox.", 50)
	for _, name := range []string{"reins", "peer"} {
		b.Run(name, func(b *testing.B) {
			d := benchDesk(b, editorPace)
			client, tool, args := overStdio(b, d.Reins, "--allow", "input"), "type", fmt.Sprintf(`{"text":%q}`, text)
			if name == "peer" {
				client, tool, args = peerMCP(b, d.screen), "computer", peerType(text)
			}
			var keys, lastPress rig.Samples
			for range 5 {
				d.window.Forget()
				ctx, cancel := context.WithCancel(b.Context())
				client.begin(ctx, tool, args)
				d.awaitTyped(b, 100)
				moment := time.Now()
				cancel()
				for before := -1; before != len(d.window.Text()); time.Sleep(500 * time.Millisecond) {
					before = len(d.window.Text())
				}
				count, last := d.after(moment)
				keys = append(keys, float64(count))
				lastPress.AddTime(last)
			}
			b.ReportMetric(keys.Percentile(100), "keys-after")
			b.ReportMetric(lastPress.Percentile(100), "ms-to-last-press")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// onCPU adds up how long a process's threads have run.
func onCPU(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran time.Duration
		_, _ = fmt.Sscan(rig.ReadFile(thread), &ran) // a thread may have ended
		total += ran
	}
	return total
}

// BenchmarkFootprint times a cold start up to an MCP client's handshake, and
// reads resident memory: idle, and at its peak over some screenshots of text.
func BenchmarkFootprint(b *testing.B) {
	screen := rig.NewScreenOf(b, fullHD)
	coverWithText(screen)
	window := screen.Recorder()
	b.ReportMetric(median(5, func(int) time.Duration {
		home := rig.NewHome(b, screen.Env, "")
		defer func() { home.CLI("quit").Succeed() }()
		return timed(func() { overStdio(b, home) })
	}), "ms-start")
	b.ReportMetric(median(5, func(int) time.Duration { return timed(func() { peerMCP(b, screen) }) }), "ms-start-peer")

	reins := screen.Serve()
	const rest = 20 * time.Second
	time.Sleep(time.Second)
	daemon, before := reins.Info.PID, onCPU(reins.Info.PID)
	time.Sleep(rest)
	b.ReportMetric(100*float64(onCPU(daemon)-before)/float64(rest), "%-cpu-idle")
	b.ReportMetric(statusMB(daemon, "VmRSS"), "MB-idle")
	// Resident memory swings with how much of a program's file the kernel has mapped. A process's own memory does not.
	b.ReportMetric(memoryMB(daemon), "MB-own-idle")

	ours, peer := overStdio(b, reins, "--allow", "input"), peerMCP(b, screen)
	for name, idle := range map[string]mcpClient{"peer": peer, "cua": peerCua(b, screen)} {
		b.ReportMetric(statusMB(idle.bridge.Process.Pid, "VmRSS"), "MB-idle-"+name)
		b.ReportMetric(memoryMB(idle.bridge.Process.Pid), "MB-own-idle-"+name)
	}
	for round := range 200 {
		window.Paint(uint32(round))
		rig.Equal(b, "the screenshot", ours.call("screenshot", `{}`), "[1280x720]")
	}
	for range 5 {
		rig.Contains(b, peer.call("computer", peerScreenshot), "[1464x823]")
	}
	b.ReportMetric(statusMB(daemon, "VmHWM"), "MB-working")
	b.ReportMetric(statusMB(peer.bridge.Process.Pid, "VmHWM"), "MB-working-peer")
	// These two share the daemon's program text.
	b.ReportMetric(memoryMB(watchdogOf(reins)), "MB-watchdog")
	b.ReportMetric(memoryMB(ours.bridge.Process.Pid), "MB-bridge")
	b.ReportMetric(0, "ns/op")
}
