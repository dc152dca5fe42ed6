package agent_test

import (
	"image"
	"strings"
	"testing"

	"reins/agent"
	"reins/tools/desktop"
)

func TestABatchSaysWhetherAModelIsShownTheScreen(t *testing.T) {
	const typing = `batch {"steps":[{"type":{"text":"a"}}]`
	for _, c := range []struct {
		observes string
		calls    []string
		want     string
	}{
		{"", []string{typing + `}`}, "type screenshot"},
		{"", []string{`batch {"steps":[{"focus":{"title":"None"}}]}`}, "focus screenshot"},
		{"", []string{typing + `,"look":"none"}`}, "type"},
		{"screenshot", []string{typing + `}`}, "screenshot type screenshot"},
		{"screenshot", []string{typing + `,"look":"none"}`}, "screenshot type"},
		{"screenshot", []string{"cursor {}", typing + `,"look":"none"}`}, "screenshot cursor type screenshot"},
		{"elements", []string{typing + `,"look":"window"}`}, "elements type screenshot elements"},
	} {
		onBench(t, func(b *bench) {
			b.desk.Open(desktop.Window{Title: "Form", Bounds: image.Rect(10, 10, 200, 200)})
			b.model.observes = c.observes
			b.model.will(does(c.calls...), answer{text: "Done"})
			var called []string
			for _, step := range b.ended(b.start(agent.Request{Goal: "Go", Allow: mayType}), "completed").Steps {
				called = append(called, step.Tool)
			}
			b.equal(c.observes+" "+strings.Join(c.calls, " "), strings.Join(called, " "), c.want)
		})
	}
}

func TestABatchThatRepeatsIsACircleUnlessItOnlyWaits(t *testing.T) {
	for step, want := range map[string]string{`{"move":{"x":1,"y":1}}`: "needs_input/repeating", `{"wait":{"ms":1}}`: "completed"} {
		onBench(t, func(b *bench) {
			batch := does(`batch {"steps":[` + step + `]}`)
			b.model.will(batch, batch, batch, batch, batch, batch, answer{text: "Done"})
			b.ended(b.start(agent.Request{Goal: "Go", Allow: mayType}), want)
		})
	}
}
