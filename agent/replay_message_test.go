package agent_test

import (
	"fmt"
	"image"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
)

// answers has the shop's button call answer with the count of its presses. Its message stays until answer changes it.
func (s *shop) answers(answer func(press int, say func(ref, message string))) {
	presses, said := 0, desktop.Element{Ref: "said", Role: "label", Bounds: image.Rect(110, 300, 400, 320)}
	show := func() {
		s.SetElements(said,
			desktop.Element{Ref: "name", Role: "field", Name: "Name", Bounds: image.Rect(110, 110, 300, 130), Focused: true},
			desktop.Element{Ref: "send", Role: "button", Name: s.button, Bounds: image.Rect(110, 200, 200, 220)})
	}
	s.OnEvent(func(e memory.Event) {
		if e.Kind == desktop.ButtonDown && e.At.Y > 150 {
			presses++
			answer(presses, func(ref, message string) { said.Ref, said.Name = ref, message; show() })
		}
	})
	show()
}

func (b *bench) replayRows(text string, names ...script.Text) string {
	parsed, err := script.Parse([]byte(text), toolbox{}.All())
	must(b.t, err)
	request := agent.Request{Script: parsed, Allow: []string{"input", "screen"}}
	for _, name := range names {
		request.Rows = append(request.Rows, map[string]script.Text{"who": name})
	}
	return b.start(request)
}

func TestAMessageFromTheRowBeforePassesNoCheck(t *testing.T) {
	const first, stale = "Order placed for 1 item, 1 second ago", "it cannot be told whether the step before worked"
	for name, c := range map[string]struct {
		second  func(say func(ref, message string))
		failure string
	}{
		"nothing happens":      {func(func(_, _ string)) {}, stale},
		"it only gets older":   {func(say func(_, _ string)) { say("said", "Order placed for 1 item, 2 seconds ago") }, stale},
		"an error is added":    {func(say func(_, _ string)) { say("said", first+". The name is wrong") }, stale},
		"it goes for good":     {func(say func(_, _ string)) { say("said", "") }, "was not found"},
		"its numbers change":   {func(say func(_, _ string)) { say("said", "Order placed for 12 item, 1 second ago") }, ""},
		"the page is replaced": {func(say func(_, _ string)) { say("another", first) }, ""},
		"it goes and comes back": {func(say func(_, _ string)) {
			say("said", "Sending")
			time.AfterFunc(80*time.Millisecond, func() { say("said", first) })
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(b *bench) {
				text := b.recordOrder(b.openShop(usualShop))
				b.openShop(usualShop).answers(func(press int, say func(_, _ string)) {
					if press == 1 {
						say("said", first)
					} else {
						c.second(say)
					}
				})
				if id := b.replayRows(text, "Bo", "Cy"); c.failure == "" {
					b.ended(id, "completed")
				} else {
					b.contains(b.ended(id, "failed/error").Detail, "for row 2", c.failure)
				}
			})
		})
	}
}

func TestAWindowFromTheRowBeforePassesNoCheck(t *testing.T) {
	for receipts, ending := range map[int]string{1: "failed/error", 2: "completed"} {
		onBench(t, func(b *bench) {
			var receipt *memory.Window
			open := func(most int) *shop {
				s := b.openShop(usualShop)
				s.answers(func(press int, _ func(_, _ string)) {
					if press <= most {
						receipt = b.desk.Open(desktop.Window{Title: fmt.Sprint("Receipt ", 700+press), App: "shop", PID: shopProcess, Bounds: image.Rect(520, 100, 700, 200)})
					}
				})
				return s
			}
			text := b.recordOrder(open(1))
			receipt.Close()
			open(receipts)
			b.ended(b.replayRows(text, "Bo", "Cy"), ending)
		})
	}
}

func TestOnlyAnExpectThatAsksForSomethingNewMindsWhatWasThere(t *testing.T) {
	onBench(t, func(b *bench) {
		s := b.openShop(usualShop)
		s.answers(func(_ int, say func(_, _ string)) { say("said", "Saved") })
		const click = "click: {label: Send}"
		b.ended(b.start(b.script("input screen", click, click, "expect: {text: Saved, window: Shop}")), "completed")

		id := b.start(b.script("input screen", click, "wait: {ms: 5}", "expect: {text: Saved, window: Shop, new: true}"))
		b.contains(b.ended(id, "failed/error").Detail, "was there before it")
		must(b.t, b.Continue(b.t.Context(), id, agent.FollowUp{Step: "retry", Allow: []string{"input", "screen"}}))
		b.contains(b.ended(id, "failed/error").Detail, "an earlier run")

		for steps, fault := range map[[2]string]string{
			{"wait: {ms: 1}", "expect: {text: Saved, window: Shop, new: true}"}: "new needs a click",
			{click, "expect: {text: Saved, new: true}"}:                         "new goes with a window",
			{click, "expect: {window: Shop, gone: true, new: true}"}:            "new goes with a window",
		} {
			_, err := b.Start(nil, b.script("input screen", steps[:]...))
			b.contains(fmt.Sprint(err), fault)
		}
	})
}
