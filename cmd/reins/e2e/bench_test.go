package e2e

import (
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// editorPace is about what a GTK editor spends on a key.
const editorPace = 150 * time.Microsecond

// benchDesk has a 1920x1080 screen, and a window that takes perKey over each key.
func benchDesk(b *testing.B, perKey time.Duration) desk {
	screen := rig.NewScreenOf(b, image.Pt(1920, 1080))
	window := screen.RecorderWith(rig.RecorderOptions{Title: "Recorder", Bounds: image.Rect(40, 60, 840, 660), PerKey: perKey})
	return desk{screen: screen, window: window, person: screen.Person(), Reins: screen.Serve()}
}

// after counts the characters that arrived after a moment, and times the last.
func (d desk) after(moment time.Time) (count int, last time.Duration) {
	d.window.Flush()
	for _, press := range d.window.Got(xproto.KeyPress) {
		if press.Text != "" && press.When.After(moment) {
			count, last = count+1, press.When.Sub(moment)
		}
	}
	return count, last
}

// BenchmarkStop stops a long type at a random moment, 100 times for each
// trigger. Times count from before the trigger's first key or byte is sent.
// The peer is xdotool, killed outright.
func BenchmarkStop(b *testing.B) {
	text := strings.Repeat("The quick brown Fox, 0123456789. ", 3000)
	for _, name := range []string{"chord", "chord-busy", "http", "peer-xdotool"} {
		b.Run(name, func(b *testing.B) {
			d, random := benchDesk(b, editorPace), rand.New(rand.NewPCG(3, 5))
			for i := 0; name == "chord-busy" && i < runtime.NumCPU(); i++ {
				d.screen.Start("sh", "-c", "while :; do :; done")
			}
			var lastPress, finished, keys rig.Samples
			for range 100 {
				d.window.Forget()
				id, stop := d.beginTyping(name, text)
				rig.Eventually(b, "typing", func() bool {
					for _, request := range d.Approvals() {
						d.Answer(request, hitl.Task)
					}
					return len(d.window.Got(xproto.KeyPress)) > 0
				})
				time.Sleep(time.Duration(20_000+random.IntN(60_000)) * time.Microsecond)
				moment := time.Now()
				stop()
				if id != "" {
					finished.AddTime(d.Await(id, store.RunFinished).When.Sub(moment))
				}
				count, last := d.after(moment)
				lastPress.AddTime(last)
				keys = append(keys, float64(count))
			}
			lastPress.Report(b, "ms-to-last-press")
			b.ReportMetric(keys.Percentile(100), "keys-after-max")
			if finished != nil {
				finished.Report(b, "ms-to-run_finished")
			}
		})
	}
}

func (d desk) beginTyping(trigger, text string) (id string, stop func()) {
	switch trigger {
	case "peer-xdotool":
		peer := d.screen.Start("xdotool", "type", "--delay", "0", text)
		return "", func() { peer.Signal(syscall.SIGKILL); peer.Code() }
	case "http":
		return d.Script(rig.Type(text)), func() { d.StopAll() }
	}
	return d.Script(rig.Type(text)), d.person.Chord
}

// BenchmarkCommands times small and large jobs through the command line.
func BenchmarkCommands(b *testing.B) {
	d := benchDesk(b, 0)
	run := func(steps int, step string) []string {
		return []string{"run", "--allow", "input", "--script", rig.WriteFile(b, "s.yaml", rig.ScriptText(slices.Repeat([]string{step}, steps)...))}
	}
	for _, c := range []struct {
		name  string
		times int
		args  []string
	}{
		{"screenshot", 20, run(1, "screenshot:")},
		{"click", 10, run(1, clickSpot)},
		{"private-screenshot", 10, append(run(1, "screenshot:"), "--desktop", "private")},
		{"100-commands", 3, append(run(100, "shell: {command: 'true'}"), "--allow", "shell")},
		{"retrieve-1MB", 3, append(run(1, "retrieve: {query: café 一}"), "--knowledge", documents(b, 10))},
		{"retrieve-30MB", 1, append(run(1, "retrieve: {query: café 一}"), "--knowledge", documents(b, 300))},
		{"1000-keys", 3, run(1000, "key: {keys: a}")},
		{"1000-moves", 1, run(1000, "move: {x: 300, y: 300}")},
		{"1000-waits", 3, run(1000, "wait: {ms: 0}")},
		{"100000-waits", 1, run(100_000, "wait: {ms: 0}")},
		{"show-100000-steps", 3, []string{"show"}},
		{"ls", 20, []string{"ls"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var took rig.Samples
			for range c.times {
				began := time.Now()
				d.CLI(c.args...).Succeed()
				took.AddTime(time.Since(began))
			}
			b.ReportMetric(took.Percentile(50), "ms")
			b.ReportMetric(0, "ns/op")
		})
	}
	b.Run("start-with-that-log", func(b *testing.B) {
		var took rig.Samples
		for range 10 {
			d.Daemon.End()
			began := time.Now()
			d.Serve()
			took.AddTime(time.Since(began))
		}
		b.ReportMetric(took.Percentile(50), "ms")
		b.ReportMetric(0, "ns/op")
	})
}
