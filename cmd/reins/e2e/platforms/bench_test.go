//go:build platforms

package platforms

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// BenchmarkPlatforms takes the stop's and the screenshot's figures on each back end.
func BenchmarkPlatforms(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(platforms)) {
		b.Run(name, func(b *testing.B) {
			p := platforms[name](b)
			p.measureStops(b)
			p.measureScreenshots(b)
			p.measureTyping(b, "ascii", strings.Repeat("The quick brown Fox, 0123456789. ", 30))
			p.measureTyping(b, "mixed", strings.Repeat("Grüße, 世界! Привет. ", 50))
		})
	}
}

// measureStops counts from the moment before the chord's last key is sent.
func (p *platform) measureStops(b *testing.B) {
	var last, finished, keys rig.Samples
	for range 20 {
		p.sink.forget()
		id := p.start(rig.Type(strings.Repeat("quick brown fox ", 20_000)))
		rig.Eventually(b, "typing", func() bool { return len(p.sink.got("text")) > 40 })
		pressed := p.chord()
		finished.AddTime(p.Await(id, store.RunFinished).When.Sub(pressed))
		time.Sleep(200 * time.Millisecond) // for the window to read what is left
		late := slices.DeleteFunc(p.sink.got("text"), func(e event) bool { return e.when().Before(pressed) })
		keys = append(keys, float64(len(late)))
		if len(late) == 0 {
			last.AddTime(0)
		} else {
			last.AddTime(late[len(late)-1].when().Sub(pressed))
		}
	}
	last.Report(b, "ms-to-last-key")
	finished.Report(b, "ms-to-finished")
	keys.Report(b, "keys-after")
}

func (p *platform) measureScreenshots(b *testing.B) {
	var took rig.Samples
	for i := range 10 {
		// The button's press repaints the window, and the wait is past all settling.
		steps := p.Complete(fmt.Sprintf("click: {window: Sink, x: %d, y: 20}", 20+20*i), rig.Type("x"), "wait: {ms: 1100}", "screenshot").Steps
		took.AddTime(steps[3].FinishedAt.Sub(steps[3].StartedAt))
	}
	took.Report(b, "ms-screenshot")
}

func (p *platform) measureTyping(b *testing.B, name, text string) {
	p.sink.forget()
	step := p.Complete(rig.Type(text)).Steps[0]
	rig.Eventually(b, "the text", func() bool { return p.sink.text() == text })
	got := p.sink.got("text")
	b.ReportMetric(float64(len([]rune(text)))/got[len(got)-1].when().Sub(step.StartedAt).Seconds(), name+"-chars/s")
}
