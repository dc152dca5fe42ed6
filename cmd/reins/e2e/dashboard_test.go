package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/tools/seat"
	"reins/ui/demo"
)

const (
	enabledControls = `[...document.querySelectorAll("#pause, #resume, #stop")].filter((b) => !b.disabled).map((b) => b.id).join()`
	spinners        = `document.getAnimations().length`
)

// afterOwnInput waits until the dashboard trusts a click again. A click that the
// test sends through the browser is no press by a person on the desktop.
func afterOwnInput() { time.Sleep(seat.IdleWait) }

func TestFirstRunFromKeyToFinishedTask(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	model := modeltest.Start(t,
		reply{Text: "I will look at the screen first.", Calls: []call{act("screenshot", `{}`)}},
		reply{Text: "The window is open, so I will click it and type.", Calls: []call{leftClick, act("type", `{"text":"Hello"}`)}},
		reply{Text: "I typed the greeting."}, reply{Text: "Still think", Stall: true}, reply{Text: "Nothing more to do."})
	d.Env = append(d.Env, "ANTHROPIC_BASE_URL="+model.URL)
	page := d.Serve().Browse("")
	page.Shows("#hotkey", "Ctrl+Alt+Esc")
	page.Shows("#setup", "Welcome", "Run the demo")
	page.Shot("first-run")
	page.Click("#key")
	page.Type(modeltest.Key + kb.Enter)
	page.Shows("#key-state", "a file that only you can read")
	page.Until(`document.activeElement.id === "goal"`)
	page.Type("Type a greeting into the open window")
	page.Click("#start")

	page.Shows(".approval", "asks to use the mouse and keyboard", "Click at 300,300", "Recorder")
	page.Until(`$(".approval canvas").getContext("2d").getImageData(221, 110, 1, 1).data.join() === "255,61,0,255"`)
	rig.Equal(t, "the marker", page.Eval(`$("#marker").checkVisibility() && Math.round(parseFloat($("#marker").style.left))`), "23")
	page.Shot("approval")
	page.Click(`[data-decision="task"]`)
	page.Shows("#now-status", "Completed")
	page.Shows("#answer", "I typed the greeting.")
	page.Shows("#task-facts", "3 steps", "450 tokens")
	page.Until(`[...document.querySelectorAll(".row img")].every((img) => img.naturalWidth > 0)`)
	page.Shot("completed")
	rig.Equal(t, "text", d.window.Text(), "Hello")

	afterOwnInput()
	page.Click("#message")
	page.Type("And now?" + kb.Enter)
	page.Shows("#caption", "Still think") // while the answer is still open
	page.Shot("streaming")
	page.Click("#stop")
	page.Click("#continue")
	page.Shows("#answer", "Nothing more to do.")
}

func TestControlBarAndContinue(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := newDesk(t)
	id := d.Script(clickSpot, `type: {text: "abcdefghij", delay_ms: 600000}`, rig.Type("!"))
	page := d.Browse(id)
	d.awaitTyped(t, 1)
	page.Until(enabledControls + ` === "pause,stop" && ` + spinners + ` > 0`)
	page.Shot("running")
	page.Click("#pause")
	page.Until(enabledControls + ` === "resume,stop" && ` + spinners + ` === 0`)
	page.Scheme("dark")
	page.Shot("paused-dark")
	afterOwnInput()
	page.Click("#resume")
	d.awaitTyped(t, 2)
	page.Click("#stop-all")
	page.Shows("#outcome", "Stopped by the dashboard", "2 of 10 characters sent", "A retry sends only the rest")
	page.Until(enabledControls + ` === "" && ` + spinners + ` === 0`)
	page.Shot("stopped-dark")
	rig.Equal(t, "the dark page", page.Eval(`getComputedStyle(document.body).backgroundColor`), "rgb(21, 23, 27)")

	page.Do(chromedp.EmulateViewport(360, 720))
	page.Shot("narrow")
	page.Eval(`scrollTo(0, 9999)`)
	rig.Equal(t, "it fits, with Stop all in view", page.Eval(`document.documentElement.scrollWidth <= innerWidth && $("#stop-all").getBoundingClientRect().top >= 0`), "true")

	afterOwnInput()
	page.Click("#skip")
	page.Shows(".approval", `Type "!"`)
	page.Shot("narrow-approval")
	page.Click(`[data-decision="once"]`)
	page.Shows("#now-status", "Completed")
	rig.Equal(t, "text", d.window.Text(), "ab!")
}

func TestRevokingAGrantEndsTheActionThatUsesIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script("key: {keys: shift, hold_ms: 600000}")
	page := d.Browse(id)
	page.Shows("#grants", "May use the mouse and keyboard", "May see the screen")
	page.Click(`[data-scope="launch"]`)
	page.Until(`!$("#grants").innerText.includes("start programs")`)
	rig.Equal(t, "status", d.Task(id).Status, store.Running)
	page.Click(`[data-scope="input"]`)
	page.Shows("#outcome", "the grant of input was revoked")
	d.awaitNothingHeld(t)
}

func TestByKeyboardAlone(t *testing.T) {
	t.Parallel()
	d, _ := modelDesk(t, "", reply{Calls: []call{leftClick}})
	page := d.Browse("")
	tabTo := func(selector string) {
		rig.Eventually(t, "the focus on "+selector, func() bool {
			page.Type(kb.Tab)
			return page.Eval(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) == "true"
		})
	}
	page.Until(`$("#model").value`)
	page.Shot("home")
	tabTo("#goal")
	page.Type("Click")
	tabTo("#start")
	page.Type(kb.Enter)
	page.Place(`[data-decision="deny"]`)
	tabTo(`[data-decision="deny"]`)
	page.Place(`[data-decision="deny"]`)
	page.Type(kb.Enter)
	page.Shows("#outcome", "was denied")
	tabTo("#timeline")
	page.Type(kb.Home + kb.ArrowDown + kb.ArrowDown)
	page.Shows("#caption", "Click at 300,300", "nothing was sent")
	tabTo("#delete")
	page.Type(kb.Enter)
	page.Place("#really-delete") // tabbing on before then would scroll it, and it would have to be seen anew
	tabTo("#really-delete")
	page.Place("#really-delete")
	page.Type(kb.Enter)
	page.Shows("#past", "No tasks yet")
	rig.Equal(t, "its screenshot", d.HTTP("GET", "/api/screenshots/1", "").Status, 404)
}

func TestTextFromOutsideStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `<img src=x id=injected><script>alert(1)</script>`
	d, _ := modelDesk(t, "", reply{Text: hostile, Calls: []call{{Name: "windows", Input: `{}`, Function: true}, act("type", fmt.Sprintf(`{"text":%q}`, hostile))}})
	d.screen.RecorderWith(rig.RecorderOptions{Title: hostile, Bounds: d.window.Bounds})
	page := d.Browse(d.Submit(agent.Request{Goal: hostile}))
	for _, selector := range []string{".approval h2", ".approval .action", "#task-title", "#history", `[data-kind="reply"]`} {
		page.Shows(selector, hostile)
	}
	page.Click("#row-2")
	page.Shows("#caption-detail", hostile)
	rig.Equal(t, "elements that it made", page.Eval(`$("#injected")`), "null")
}

func TestAReloadOrADroppedConnectionShowsWhatAnUnbrokenStreamDid(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d, _ := modelDesk(t, "", reply{Status: 529}, reply{Text: "Here goes.", Calls: []call{leftClick, act("screenshot", `{}`)}}, reply{Text: "Half a", Stall: true})
	id := d.Submit(agent.Request{Goal: "Click"})
	unbroken, broken := d.Browse(id), d.Browse(id)
	broken.BeforeLoad(`window.WebSocket = class extends WebSocket { constructor(...args) { super(...args); window.socket = this; } }`)
	broken.Reload()
	broken.Shows(".approval", "Click")
	broken.Eval(`(window.online = fetch, window.fetch = () => Promise.reject(), socket.close())`)
	broken.Shows("#offline", "connection to reins is lost")
	unbroken.Click(`[data-decision="once"]`)
	unbroken.Shows("#caption", "Half a")
	rig.Contains(t, broken.Text(".approval"), "Click")
	broken.Eval(`window.fetch = online`)
	broken.Shows("#caption", "Half a")
	d.StopAll()
	view := func(page *rig.Browser) string {
		page.Shows(`[data-kind="end"]`, "Stopped")
		page.Until(`!$(".approval") && $("#history").innerText.includes("Stopped")`)
		page.Eval(`$("#timeline").scrollTop = 0`)
		page.Shows("#row-0", "You")
		page.Shows("body", "Stopped by the command line\n\nContinue")
		page.Shows("body", "Ctrl+Alt+Esc") // it comes with the status, in a request of its own
		return page.Text("body")
	}
	want := view(unbroken)
	rig.Contains(t, want, "answered 529", "Here goes.", "Allowed once")
	rig.Equal(t, "after a gap", view(broken), want)
	broken.Do(chromedp.Reload())
	rig.Equal(t, "after a reload", view(broken), want)

	d.Daemon.End()
	broken.Shows("#offline", "connection to reins is lost")
}

func TestHistorySearchPagingAndScrubbing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Complete(slices.Concat([]string{"screenshot:"}, slices.Repeat([]string{"wait: {ms: 0}"}, 300), []string{"move: {x: 640, y: 200}"})...).ID
	var last string
	for i := range 60 {
		steps := rig.Steps(t, "windows:")
		steps.Name = fmt.Sprint("Größe ", i)
		last = d.Submit(agent.Request{Script: steps})
	}
	d.Ended(last, "completed")
	page := d.Browse("")
	page.Until(`$("#history").children.length === 50`)
	page.Click("#older")
	page.Until(`$("#history").children.length === 61 && $("#older").hidden`)
	page.Click("#search")
	page.Type("GRÖßE 5")
	page.Until(`$("#history").children.length === 15`) // 5, 15, 25, 35, 45, and 50 to 59

	page.Eval(`location.hash = "` + id + `"`)
	page.Shows("#place", "303 / 303")
	page.Eval(`$("#scrubber").focus()`)
	page.Type(kb.ArrowLeft)
	page.Until(`$("#marker").checkVisibility() && $("#marker").style.left.startsWith("50.0")`)
	page.Type(kb.Home)
	page.Shows(`[aria-selected="true"]`, "Take a screenshot")
	rig.Equal(t, "only rows in view exist", page.Eval(`$("#rows").children.length < 30`), "true")
	page.Click("#play")
	page.Shows("#place", "3 / 303")
}

func TestWatchingAndTakingOverAPrivateDesktop(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	typed := rig.WriteFile(t, "typed", "")
	id := reins.Submit(agent.Request{Desktop: "private", Allow: []string{"input", "launch"}, Script: rig.Steps(t,
		fmt.Sprintf(`launch: {command: xterm, args: [-T, Login, -bg, red, -e, sh, -c, 'head -1 > "$0"; printf "\033]2;Welcome\007"; cat >> "$0"', %q]}`, typed),
		"wait: {for: {window: Welcome}}", rig.Type("script\n"))})
	page := reins.Browse(id)
	page.Shows("#hotkey", "No stop chord is armed")
	page.Until(`$("#live").checkVisibility() && $("#live").getContext("2d").getImageData(640, 400, 1, 1).data.join() === "255,0,0,255"`)
	rig.Equal(t, "input while it runs", reins.HTTP("POST", "/api/tasks/"+id+"/gestures", `[{"kind":"text","text":"x"}]`).Status, 409)
	page.Click("#pause")
	page.Shows("#live-hint", "The desktop is yours")
	page.Click("#live")
	page.Type("Hunter23" + kb.Backspace + "!" + kb.Enter)
	rig.Eventually(t, "the password", func() bool { return rig.ReadFile(typed) == "Hunter2!\n" })
	page.Shot("takeover")
	page.Type(kb.F8 + kb.Enter)
	reins.Ended(id, "completed")
	rig.Eventually(t, "the script's text", func() bool { return rig.ReadFile(typed) == "Hunter2!\nscript\n" })
	if strings.Contains(rig.MustRead(t, reins.Home.Path("reins.db-wal")), "Hunter") {
		t.Error("what the person typed is in the log")
	}
}

func TestTheDemoButton(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	page := reins.Browse("")
	page.Click("#demo")
	page.Shows("#now-status", "Completed")
	rig.Equal(t, "the note", demoNotes(reins), demo.Text)
	page.Shows("#task-title", "Demo")
	rig.Equal(t, "the file that the page names", rig.ReadFile(strings.TrimPrefix(page.Text("#task-title"), "Demo: write a note in ")), demo.Text)
	page.Shot("demo")
}

// leftRecorder leaves room for a browser's window.
func leftRecorder(t *testing.T) desk {
	screen := rig.NewScreen(t)
	window := screen.RecorderWith(rig.RecorderOptions{Title: "Editor", Bounds: image.Rect(20, 60, 600, 660)})
	return desk{screen: screen, window: window, person: screen.Person(), Reins: screen.Serve()}
}

func TestApprovingInABrowserSendsTheTextToTheEditor(t *testing.T) {
	t.Parallel()
	d := leftRecorder(t)
	page := d.BrowseOn(d.screen, "")
	page.Eval(`(window.keys = "", addEventListener("keydown", (e) => (window.keys += e.key), true))`)
	d.Complete("focus: {title: Editor}")
	id := d.Unallowed(rig.Type("for the editor"))
	d.person.Click(page.OnScreen(`[data-decision="once"]`), 1)
	d.Await(id, store.RunHeld)
	rig.Equal(t, "the editor had lost the focus", d.window.Focused(), false)
	d.Ended(id, "completed")
	rig.Equal(t, "the editor", d.window.Text(), "for the editor")
	rig.Equal(t, "the browser", page.Eval(`window.keys`), "")
}

func TestAScriptCannotServeItselfThroughTheDashboard(t *testing.T) {
	t.Parallel()
	d := leftRecorder(t)
	paused := d.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, longWait)})
	d.Await(paused, store.StepStarted)
	d.Control(paused, "pause")
	page := d.BrowseOn(d.screen, "")
	click := func(selector string) string {
		at := page.OnScreen(selector)
		return fmt.Sprintf("click: {x: %d, y: %d}", at.X, at.Y)
	}
	refused := func(steps ...string) {
		t.Helper()
		d.Complete(steps...)
		page.Shows("#problem", "reins itself has just clicked or typed")
		page.Click("#problem-close")
	}
	refused(click("#resume"))
	rig.Equal(t, "the paused task", d.Task(paused).Status, store.Paused)
	refused(click("#demo"))
	page.Eval(`($("#model").value = "chat/any", $("#model").dispatchEvent(new Event("input")))`)
	page.Eval(`$("#goal").value = "Do more"`)
	refused(click("#start"))
	rig.Equal(t, "tasks", strings.Count(d.HTTP("GET", "/api/tasks", "").Body, `"id"`), 4)

	// With a prompt open, no input is sent at all.
	asking := d.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, clickSpot)})
	clicker := d.Script(click(`[data-decision="task"]`))
	d.Await(clicker, store.StepStarted)
	afterOwnInput()
	rig.Equal(t, "both wait", fmt.Sprint(d.Task(asking).Status, " ", d.Task(clicker).Steps[0].Status), "awaiting_approval running")
}
