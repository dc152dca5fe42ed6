package e2e

import (
	"fmt"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// BenchmarkToolStop stops a tool in mid-call, and times the run's end and that of the last process.
func BenchmarkToolStop(b *testing.B) {
	for _, tool := range []string{"shell", "browser", "mcp", "web_fetch", "subtask", "retrieve", "deaf"} {
		b.Run(tool, func(b *testing.B) {
			tr := newTrap(b, tool, "")
			var finished, gone rig.Samples
			for range 10 {
				id := tr.enter(b)
				tr.awaitMidCall(b, id)
				moment := time.Now()
				tr.Control(id, "stop")
				rig.Eventually(b, "the processes to end", func() bool { return tr.toolProcesses() == 0 })
				gone.AddTime(time.Since(moment))
				finished.AddTime(tr.Await(id, store.RunFinished).When.Sub(moment))
				tr.checkNothingIsLeft(b)
			}
			b.ReportMetric(finished.Percentile(100), "ms-to-run_finished-max")
			b.ReportMetric(gone.Percentile(50), "ms-to-no-process-p50")
			b.ReportMetric(gone.Percentile(100), "ms-to-no-process-max")
		})
	}
}

// BenchmarkShellOutput has a command print 1 GB, and reports how far the daemon's peak memory rose.
func BenchmarkShellOutput(b *testing.B) {
	d := newDesk(b)
	run := func(command string) {
		d.Ended(d.task(b, agent.Request{Allow: []string{"shell"}}, "shell: {command: "+command+"}"), "completed")
	}
	run("echo warm")
	before := statusMB(d.Info.PID, "VmHWM")
	b.ResetTimer()
	run("yes | head -c 1000000000")
	b.ReportMetric(statusMB(d.Info.PID, "VmHWM")-before, "MB-more")
}

// documents is a folder of files of about 100 kB each.
func documents(b *testing.B, files int) string {
	dir, text := b.TempDir(), prose(87_000)
	for i := range files {
		put(b, fmt.Sprintf("%s/%d.txt", dir, i), text)
	}
	return dir
}
