package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

const allowOnce = `[data-decision="once"]`

// countRequests has the page note each request of its own that changes something.
func countRequests(page *rig.Browser) (sent func() string) {
	page.Eval(`((fetch) => {
		window.sent = [];
		window.fetch = (url, options) => (options?.method && options.method !== "GET" && sent.push(url.split("/")[2]), fetch(url, options));
	})(window.fetch)`)
	return func() string { return page.Eval(`sent.splice(0).join()`) }
}

// clickWhen clicks whatever is at a point in the first frame in which a condition holds. The page
// does it, as on a busy machine a click from the test could come late enough to count.
func clickWhen(page *rig.Browser, at image.Point, condition string) (clicked func() string) {
	page.Eval(fmt.Sprintf(`void (window.clicked = new Promise(function look(done) {
		if (!(%s)) return requestAnimationFrame(() => look(done));
		const target = document.elementFromPoint(%d, %d);
		target.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1, clientX: %[2]d, clientY: %[3]d}));
		done(target.innerText);
	}))`, condition, at.X, at.Y))
	return func() string { return page.Eval("clicked") }
}

// echoSteps returns steps that each add a word to the file.
func echoSteps(file string, words ...string) (steps []string) {
	for _, word := range words {
		steps = append(steps, fmt.Sprintf(`shell: {command: 'echo %s >> "$F"', env: {F: %q}}`, word, file))
	}
	return steps
}

func TestAnAnswerCountsOnlyForWhatWasSeen(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	file := filepath.Join(t.TempDir(), "ran")
	id := d.Unallowed(echoSteps(file, "one", "two", "six", "ten")...)
	page := d.Browse(id)
	sent := countRequests(page)
	asksFor := func(word string) string { return `$(".approval")?.innerText.includes("echo ` + word + `")` }

	at := page.Place(allowOnce)
	second := clickWhen(page, at, asksFor("two"))
	page.ClickAt(at)
	rig.Equal(t, "under the second click", second(), "Allow once")
	rig.Equal(t, "a slow double click", sent(), "approvals")

	replaced := clickWhen(page, at, asksFor("six"))
	d.Answer(d.Asked(id), hitl.Once)
	rig.Equal(t, "under the click", replaced(), "Allow once")
	rig.Equal(t, "a card that took the place of one answered elsewhere", sent(), "")

	for what, change := range map[string]string{
		"moved":      `$("#approvals").style.marginTop = "30px"`,
		"was hidden": `document.dispatchEvent(new Event("visibilitychange"))`,
	} {
		page.Place(allowOnce)
		page.Eval(fmt.Sprintf(`(%s, $('%s').click())`, change, allowOnce))
		rig.Equal(t, "a card that "+what, sent(), "")
	}

	page.Place(allowOnce)
	page.Eval(`$('` + allowOnce + `').focus()`)
	page.Do(chromedp.KeyEvent(kb.Enter, func(key *input.DispatchKeyEventParams) { key.AutoRepeat = new(true) }), chromedp.KeyEvent(kb.Escape))
	rig.Equal(t, "a held key", sent(), "")

	page.Click(allowOnce)
	page.Until(asksFor("ten"))
	rig.Equal(t, "a click on a card that was seen", sent(), "approvals")

	at = page.Place(allowOnce)
	page.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, float64(at.X), float64(at.Y), chromedp.ButtonLeft, chromedp.ClickCount(2)))
	page.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, float64(at.X), float64(at.Y), chromedp.ButtonLeft, chromedp.ClickCount(2)))
	rig.Equal(t, "a late click that the system counts as the second", sent(), "")
	rig.Equal(t, "what ran", rig.ReadFile(file), "one\ntwo\nsix\n")
}

func TestEveryButtonActsOnce(t *testing.T) {
	t.Parallel()
	d, _ := modelDesk(t, "", reply{Text: "Thinking", Stall: true}, reply{Text: "Again", Stall: true}, finished)
	id := d.Unallowed("focus: {title: First}", "focus: {title: Second}", "windows:")
	d.Ended(id, "failed/error")
	page := d.Browse(id)
	sent := countRequests(page)

	at := page.Place("#skip")
	second := clickWhen(page, at, `$("#outcome").checkVisibility() && $("#outcome").innerText.includes("Second")`)
	page.ClickAt(at)
	rig.Equal(t, "under the second click", second(), "Skip that step")
	rig.Equal(t, "Skip", sent(), "tasks")

	// The daemon is held still, so that the second press comes before its answer.
	twice := func(selector string) {
		t.Helper()
		at := page.Place(selector)
		d.Daemon.Signal(syscall.SIGSTOP)
		defer d.Daemon.Signal(syscall.SIGCONT)
		page.ClickAt(at)
		page.ClickAt(at)
		rig.Equal(t, "requests of "+selector, len(strings.Fields(strings.ReplaceAll(sent(), ",", " "))), 1)
	}
	twice("#retry")
	page.Click("#new")
	page.Click("#goal")
	page.Type("Think")
	twice("#start")
	page.Shows("#caption", "Thinking")
	page.Click("#stop")
	page.Shows("#outcome", "Stopped")
	sent()
	twice("#continue")
	page.Shows("#caption", "Again")
	page.Click("#message")
	page.Type("Finish")
	twice("#send")
	page.Click("#stop-all")
	page.Click("#delete")
	sent()
	twice("#really-delete")
	page.Click("#setup-title")
	twice("#demo")
}

func TestTheCardAndTheReplayShowAllThatIsApproved(t *testing.T) {
	t.Parallel()
	const fake = "Run: ls"
	command := "touch x" + strings.Repeat("\n", 60) + "# a\u200bb\U000E0041 " + strings.Repeat("word ", 1000) + "end\n" + fake
	arguments, err := json.Marshal(map[string]string{"command": command, "cwd": t.TempDir()})
	rig.Must(t, err)
	d, _ := modelDesk(t, "", calls(function("shell", string(arguments))), finished)
	id := d.Submit(agent.Request{Goal: "Tidy\u202e up"})
	page := d.Browse(id)
	showsAll := func(selector string) {
		t.Helper()
		page.Shows(selector, "touch x", "word end", fake, "4 lines")
		text := page.Text(selector)
		rig.Contains(t, strings.ToLower(text), `\u200b`, `e0041`)
		rig.Equal(t, selector+" has invisible characters or a blank stretch", strings.ContainsAny(text, "\u200b\U000E0041\u202e") || strings.Contains(text, "\n\n\n"), false)
	}
	showsAll(".approval")
	page.Shot("long-approval")
	page.Click(allowOnce)
	d.Await(id, store.RunFinished)
	page.Reload()
	page.Until(`(window.row = [...document.querySelectorAll(".row")].find((row) => row.innerText.includes("touch x")))`)
	page.Click("#" + page.Eval("row.id"))
	showsAll("#caption")
	page.Shot("long-replay")

	// One that is too long to lay out at once is there whole all the same.
	huge := d.Unallowed(`shell: {command: "` + strings.Repeat(`é\n`, 6000) + strings.Repeat("😀x", 3000) + `\nend"}`)
	page.Until(`$(".approval .lazy")`)
	rig.Equal(t, "the card", page.Eval(`$(".approval .action").textContent`), d.Asked(huge).Action)
}
