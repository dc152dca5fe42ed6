package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// BenchmarkSandbox times the same task with and without a sandbox, in turns.
func BenchmarkSandbox(b *testing.B) {
	const rounds, commands = 20, 10
	for _, files := range []int{10, 100_000} {
		b.Run(fmt.Sprint(files, "_files"), func(b *testing.B) {
			c := newConfined(b)
			for i := range files {
				rig.Must(b, os.WriteFile(c.Path(fmt.Sprint("work/", i)), nil, 0o644))
			}
			script := rig.Steps(b, slices.Repeat([]string{commandStep("true")}, commands)...)
			type timings struct{ start, command, end rig.Samples }
			measure := func(into *timings, sandbox bool) {
				submitted := time.Now()
				id := c.Submit(agent.Request{Script: script, Sandbox: sandbox, Allow: []string{"shell", allowWork}})
				ended := c.Await(id, store.RunFinished)
				rig.Equal(b, "the outcome", ended.Status, store.Completed)
				first, last := c.Events(id, store.StepStarted)[0].When, c.Events(id, store.StepFinished)[commands-1].When
				into.start.AddTime(first.Sub(submitted))
				into.command.AddTime(last.Sub(first) / commands)
				into.end.AddTime(ended.When.Sub(last))
			}
			var plain, inside timings
			for range rounds {
				measure(&plain, false)
				measure(&inside, true)
			}
			b.ReportMetric(inside.start.Percentile(50)-plain.start.Percentile(50), "ms-added-to-start")
			b.ReportMetric(inside.command.Percentile(50)-plain.command.Percentile(50), "ms-added-to-command")
			b.ReportMetric(inside.end.Percentile(50)-plain.end.Percentile(50), "ms-added-to-end")
			b.ReportMetric(inside.command.Percentile(50)/plain.command.Percentile(50), "command/plain")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkStopInASandbox times a stop until a command that ignores SIGTERM is gone, and until the ending is logged.
func BenchmarkStopInASandbox(b *testing.B) {
	c := newConfined(b)
	var gone, logged rig.Samples
	for range 20 {
		id := c.begin(allowWork, clinging)
		c.awaitClinging()
		command := c.processesInside()
		command = slices.DeleteFunc(command, func(folder string) bool { return rig.ReadFile(folder+"/comm") != "tail\n" })
		stopped := time.Now()
		go func() { _, _ = c.Client.Stop(b.Context(), id) }() // the ending shows that it worked
		rig.Eventually(b, "the command's end", func() bool { return rig.ReadFile(command[0]+"/cmdline") == "" })
		gone.AddTime(time.Since(stopped))
		logged.AddTime(c.Await(id, store.RunFinished).When.Sub(stopped))
	}
	gone.Report(b, "ms-to-gone")
	logged.Report(b, "ms-to-logged")
}
