package e2e

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner/model/conversation"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// memoryMB is a process's own resident memory, without the screen that it shares with the X server.
func memoryMB(pid int) float64 { return statusMB(pid, "RssAnon") }

func statusMB(pid int, field string) float64 {
	kB, _ := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(rig.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))[1], 64)
	return kB / 1024
}

// BenchmarkLongRun takes 500 turns, each with a new screenshot of a noisy 4K
// screen, and compares turns 101 to 200 with 401 to 500. A turn's own time runs
// from one answer to the next request's last byte.
func BenchmarkLongRun(b *testing.B) {
	for _, v := range vendors[:5] {
		b.Run(v.model, func(b *testing.B) {
			screen, server := rig.NewScreenOf(b, image.Pt(3840, 2160)), modeltest.Start(b)
			screen.Noise()
			window, reins := screen.Recorder(), rig.NewHome(b, screen.Env, "").WithModel(server).Serve()
			var own, size, memory rig.Samples
			answered := time.Now()
			server.Respond = func(seen modeltest.Seen) reply {
				defer func() { answered = time.Now() }()
				if strings.Contains(seen.Told, conversation.SummaryRequest) {
					return reply{Text: "So far, so good."}
				}
				own.AddTime(seen.Arrived.Sub(answered))
				size, memory = append(size, float64(seen.Bytes)/(1<<20)), append(memory, memoryMB(reins.Info.PID))
				window.Paint(uint32(len(own)))
				switch {
				case len(own) == 500:
					return finished
				case v.model == vendors[0].model:
					return calls(act("screenshot", `{}`))
				}
				return calls(function("cursor", `{}`))
			}
			id := reins.Submit(agent.Request{Goal: "Look", Model: v.model})
			for len(reins.Events(id, store.RunFinished)) == 0 {
				time.Sleep(time.Second)
			}
			reins.Ended(id, "completed")
			for name, from := range map[string]int{"early": 100, "late": 400} {
				b.ReportMetric(own[from:from+100].Percentile(50), "ms-p50-"+name)
				b.ReportMetric(slices.Max(size[from:from+100]), "MB-request-"+name)
				b.ReportMetric(slices.Max(memory[from:from+100]), "MB-memory-"+name)
			}
			b.ReportMetric(own[1:].Percentile(99), "ms-p99")
		})
	}
}
