package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

// inView is true of an element that lies whole within another, and within the window.
func inView(inner, outer string) string {
	return fmt.Sprintf(`((inner, outer) => inner && inner.top >= outer.top && inner.bottom <= Math.min(outer.bottom, innerHeight) + 1)(
		$(%q)?.getBoundingClientRect(), $(%q).getBoundingClientRect())`, inner, outer)
}

// pictureColour is that of the shown screenshot at a point of the screen, as "R,G,B".
func pictureColour(at image.Point) string {
	return fmt.Sprintf(`((pen, picture) => picture.checkVisibility() && picture.complete &&
		(pen.drawImage(picture, -%d * picture.naturalWidth / 1280, -%d * picture.naturalWidth / 1280), pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join()))(
		new OffscreenCanvas(1, 1).getContext("2d"), $("#picture"))`, at.X, at.Y)
}

func TestThePageShowsWhatAStopLeft(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d, _ := modelDesk(t, "", reply{Text: "I will **fill in** the form.", Calls: []call{
		leftClick, function("type", `{"text":"Größe 42, two pairs","delay_ms":600000}`), act("key", `{"text":"ctrl+s"}`), act("type", `{"text":"hunter2"}`),
	}})
	id := d.Submit(agent.Request{Goal: "Order the boots"})
	page := d.Browse(id)
	page.Click(`[data-decision="task"]`)
	d.awaitTyped(t, 1)
	d.window.Paint(0x00ff00)
	d.StopAll()

	page.Shows("#outcome", "Stopped by", "Step 2", "1 of 19 characters sent")
	page.Shows("#text-left", "röße 42, two pairs")
	rig.Equal(t, "what was sent", page.Text("#text-sent"), d.window.Text())
	rig.Equal(t, "what was planned", page.Text("#unsent-calls"), "Press Ctrl+S\nType \"…\"")
	page.Until(pictureColour(image.Pt(400, 400)) + ` === "0,255,0"`)
	page.Audit("after-a-stop")

	page.Click("#row-2")
	page.Shows("#row-2", "1. Click at 300,300", "waited")
	page.Shows("#caption", "Step 1", "Click at 300,300", " for you")
}

func TestACardLeavesTheScreenAndTheCurrentStepInView(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	gate := rig.WriteFile(t, "gate", "")
	steps := slices.Concat(slices.Repeat([]string{"screenshot:"}, 20), []string{fmt.Sprintf("wait: {for: {file: %q, equals: open}, ms: 600000}", gate), clickSpot})
	id := d.Submit(agent.Request{Allow: []string{"read:" + gate}, Script: rig.Steps(t, steps...)})
	page := d.Browse(id)
	page.Shows("#caption", "Step 21")
	const screenSize = `Math.round($("#screen").getBoundingClientRect().height)`
	before := page.Eval(screenSize)
	openGate(t, gate)

	page.Shows(".approval", "Click at 300,300")
	page.Shows(`[aria-selected="true"]`, "22. Click")
	page.Until(inView(`[aria-selected="true"]`, "#timeline") + " && " + inView("#screen", "#content") + " && " + inView(allowOnce, "#approvals"))
	rig.Equal(t, "the screen's height", page.Eval(screenSize), before)
	rig.Contains(t, page.Eval(`document.title + $('link[rel="icon"]').href`), "Waiting for you", "icon-waiting")
	page.Audit("card")

	// Rows are laid out by script, which must follow the size of the text.
	page.Eval(`document.documentElement.style.fontSize = "28px"`)
	page.Until(`[...document.querySelectorAll(".row")].every((row) => row.firstChild.offsetHeight <= row.offsetHeight && row.offsetTop === row.id.slice(4) * row.offsetHeight)`)
	d.Answer(d.Asked(id), hitl.Once)
	page.Until(`document.title === "reins dashboard"`)
}

func TestAnAnswerIsMarkdownThatRunsAndLoadsNothing(t *testing.T) {
	t.Parallel()
	answer := strings.Join([]string{
		"## Totals", "**Three** invoices, in `2027/` &amp; 1 < 2:", "1. Acme\n2. Größe\n   - paid", "| Who | Sum |\n|---|--:|\n| Acme | 120.00 |", "```\n<b>code</b>\n```",
		"[report](https://example.com/report) [run](javascript:alert(1)) [data](data:text/html,x) [here](/api/quit) ![chart](https://example.com/chart.png)",
		`<img src="https://example.com/x.png"><script>alert(1)</script>`, "The last line.",
	}, "\n\n")
	d, _ := modelDesk(t, "", calls(function("ask_user", `{"question":"Which **year**?"}`)), reply{Text: answer})
	page := d.Browse("")
	// A hidden tab draws no frames.
	page.Eval(`(window.draws = requestAnimationFrame, window.held = [], void (requestAnimationFrame = (draw) => held.push(draw)))`)
	id := d.Submit(agent.Request{Goal: "Total the invoices"})
	page.Until(`document.title.startsWith("Waiting for you")`)
	page.Eval(`(requestAnimationFrame = draws, held.forEach((draw) => draw()), location.hash = "` + id + `")`)
	page.Shows("#answer strong", "year")
	page.Audit("question")
	page.Click("#message")
	page.Type("2027" + kb.Enter)

	page.Shows("#answer", "Three invoices, in 2027/ & 1 < 2", "<b>code</b>", "[run](javascript:alert(1))", "<script>alert(1)</script>", "report (example.com)")
	page.Until(`document.title === "reins dashboard"`)
	all := func(selector, value string) string {
		return page.Eval(fmt.Sprintf(`[...$("#answer-text").querySelectorAll(%q)].map((found) => found.%s).join(" ")`, selector, value))
	}
	rig.Equal(t, "its elements", all("h3, strong, ol, ul, table, pre, img, script, b", "localName"), "h3 strong ol ul table pre")
	rig.Equal(t, "its links", all("a", "href"), "https://example.com/report https://example.com/chart.png")
	rig.Equal(t, "it shows whole", page.Eval(`$("#answer").scrollHeight <= $("#answer").offsetHeight`), "true")
	rig.Equal(t, "marks in the timeline", strings.Contains(page.Text(`#rows`), "**Three"), false)
	page.Audit("answer")
}

func TestTheBarKeepsARunningTaskThatTheHistoryHides(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script(longWait)
	d.Await(id, store.StepStarted)
	page := d.Browse("")
	page.Click("#search")
	page.Type("zebrafish")
	page.Shows("#past", "No task matches")
	page.Click("#stop")
	d.Ended(id, "stopped/user_stop")
	page.Until(enabledControls + ` === ""`)
}
