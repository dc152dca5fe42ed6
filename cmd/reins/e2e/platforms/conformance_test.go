//go:build platforms

package platforms

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
)

const userStop = "stopped/user_stop"

type check struct {
	name string
	run  func(*testing.T, *platform)
}

// The checks share a desktop, as some take many seconds to start. Each ends with the sink in front.
var checks = []check{
	{"capture", checkCapture}, {"pointer", checkPointer}, {"text", checkText}, {"a frozen window", checkFrozen}, {"clipboard", checkClipboard},
	{"ring before press", checkRing}, {"release at a stop", checkRelease}, {"stop in mid-text", checkStopInText}, {"release at a crash", checkCrash},
}

func conform(t *testing.T, p *platform) { runChecks(t, p, checks) }

// runChecks gives up at the first failure, which may have left the desktop in any state.
func runChecks(t *testing.T, p *platform, checks []check) {
	for _, c := range checks {
		p.sink.forget()
		if !t.Run(c.name, func(t *testing.T) { defer p.For(t)(); c.run(t, p) }) {
			t.FailNow()
		}
	}
}

func TestX11(t *testing.T) {
	t.Parallel()
	conform(t, startX11(t))
}

// start approves steps, which must ask if they follow a stop.
func (p *platform) start(steps ...string) string {
	id := p.Unallowed(steps...)
	p.Answer(p.Asked(id), hitl.Task)
	return id
}

func (p *platform) screenshot(t testing.TB) image.Image {
	step := p.Complete("screenshot").Steps[0]
	picture, _, err := image.Decode(strings.NewReader(p.HTTP("GET", fmt.Sprint("/api/screenshots/", step.Screenshot.ID), "").Body))
	rig.Must(t, err)
	return picture
}

// needsClicks skips a check where there are no pictures, as reins looks at a point before it clicks there.
func (p *platform) needsClicks(t *testing.T) {
	if p.noCapture {
		t.Skip("this desktop takes no pictures, so reins does not click on it")
	}
}

func checkDemo(t *testing.T, p *platform) {
	p.needsClicks(t)
	rig.Contains(t, p.CLI("demo").Succeed(), "The note is saved")
	p.Complete("key: {keys: ctrl+q}", "focus: {title: Sink}")
}

func checkCapture(t *testing.T, p *platform) {
	if p.noCapture {
		rig.Contains(t, p.Ended(p.Script("screenshot"), "failed/error").Detail, "without OpenGL", "--desktop private")
		t.Skip("this desktop takes no pictures, and reins says so")
	}
	rig.Eventually(t, "a screenshot that shows the sink where it is", func() bool {
		// Scaling a monitor down blurs an edge, by as much as each tool likes.
		seen, there := areaOf(p.screenshot(t), paper), areaOf(p.look(), paper)
		return seen.Dx() > 500 && there.In(seen) && seen.In(there.Inset(-2))
	})
	rig.Contains(t, strings.ToLower(p.Complete("windows").Steps[0].Output), `"sink" of "sink`, "focused")
}

func checkPointer(t *testing.T, p *platform) {
	p.needsClicks(t)
	at := areaOf(p.screenshot(t), paper).Min.Add(image.Pt(101, 57))
	place := fmt.Sprintf("x: %d, y: %d", at.X, at.Y)
	p.Complete("click: {"+place+"}", "click: {window: Sink, x: 200, y: 100, button: right}",
		fmt.Sprintf("drag: {%s, to_x: %d, to_y: %d}", place, at.X+150, at.Y+120), "scroll: {"+place+", dy: 1}")
	rig.Eventually(t, "the wheel", func() bool { return len(p.sink.got("scroll")) > 0 })
	rig.Equal(t, "buttons", p.sink.buttons(),
		"press 1 at 101,57; release 1 at 101,57; press 3 at 200,100; release 3 at 200,100; press 1 at 101,57; release 1 at 251,177")
	rig.Equal(t, "the wheel turned down", p.sink.got("scroll")[0].Y, 1)
	rig.Equal(t, "the ring in a screenshot", areaOf(p.screenshot(t), desktop.RingColor), image.Rectangle{})
}

func checkText(t *testing.T, p *platform) {
	id := p.start(rig.Type(rig.Awkward), "key: {keys: ctrl+e}", "key: {keys: shift+a}")
	// On busy cores the whole text can take longer than one wait, so each part of it gets its own.
	for part := 0; part < len(rig.Awkward); part += 200 {
		rig.Eventually(t, "more text", func() bool { return len(p.sink.text()) > part || p.Task(id).Status == store.Failed })
	}
	p.Ended(id, "completed")
	rig.Eventually(t, "the last key", func() bool { return strings.HasSuffix(p.sink.text(), "\nA") })
	rig.Equal(t, "text", p.sink.text(), rig.Awkward+"A")
	presses := p.sink.got("down")
	rig.Equal(t, "the shortcut had Ctrl", presses[len(presses)-3].Ctrl, true)
}

func checkFrozen(t *testing.T, p *platform) {
	text := strings.Repeat("0123456789 ", 30)
	id := p.start(`type: {text: "` + text + `", delay_ms: 1}`)
	rig.Eventually(t, "typing", func() bool { return len(p.sink.got("text")) > 5 })
	thaw := p.freeze()
	time.Sleep(1500 * time.Millisecond)
	rig.Equal(t, "the typing waits", p.Task(id).Status, store.Running)
	thaw()
	p.Ended(id, "completed")
	rig.Eventually(t, "the rest", func() bool { return len(p.sink.text()) >= len(text) })
	rig.Equal(t, "text", p.sink.text(), text)
}

func checkClipboard(t *testing.T, p *platform) {
	id := p.start(`clipboard: {text: "Grüße 👋"}`, "clipboard")
	rig.Equal(t, "read back", p.Ended(id, "completed").Steps[1].Output, "Grüße 👋")
	rig.Eventually(t, "another program to paste it", func() bool { return p.paste() == "Grüße 👋" })
}

func checkRing(t *testing.T, p *platform) {
	p.needsClicks(t)
	p.Configure("ring_delay: 4s") // long enough for a slow look at the screen
	defer p.Configure("")
	at := areaOf(p.look(), paper).Min.Add(image.Pt(300, 200))
	click := fmt.Sprintf("click: {x: %d, y: %d}", at.X, at.Y)
	id := p.start(click)
	rig.Equal(t, "the ring's centre", p.awaitRing(t), at)
	seen := time.Now()
	p.Ended(id, "completed")
	rig.Eventually(t, "the press", func() bool { return len(p.sink.got("release")) > 0 })
	rig.Equal(t, "the ring came 300 ms before the press", p.sink.got("press")[0].when().Sub(seen) >= 300*time.Millisecond, true)

	p.Configure("ring_delay: 1m")
	id = p.start(click)
	p.awaitRing(t)
	p.chord()
	rig.Contains(t, p.Ended(id, userStop).Steps[0].Error, "press not sent")
	rig.Eventually(t, "the ring to go", func() bool { return areaOf(p.look(), desktop.RingColor).Empty() })
	rig.Equal(t, "presses", len(p.sink.got("press")), 1)
}

// hold returns a task that holds Shift, and also a button where reins can click.
func (p *platform) hold(t *testing.T) string {
	steps := []string{"mouse_down: {window: Sink}", "key: {keys: shift, hold_ms: 600000}"}
	down := len(steps)
	if p.noCapture {
		steps[0], down = "focus: {title: Sink}", 1
	}
	id := p.start(steps...)
	rig.Eventually(t, "all to be down", func() bool { return strings.Count(p.sink.held(), ":") == down })
	return id
}

func checkRelease(t *testing.T, p *platform) {
	id := p.hold(t)
	shift := fmt.Sprint(true, p.sink.got("down")[0].Code)
	p.chord()
	p.Ended(id, userStop)
	// Of the chord's own keys, a desktop may keep any release to itself.
	rig.Eventually(t, "all to be let go", func() bool {
		return !strings.Contains(p.sink.held(), shift+":") && !strings.Contains(p.sink.held(), "false")
	})
	p.Complete(rig.Type("a"))
	rig.Eventually(t, "a small letter", func() bool { return p.sink.text() == "a" })
}

func checkStopInText(t *testing.T, p *platform) {
	text := strings.Repeat("Grüße, 世界 0123456789. ", 20_000)
	id := p.start(rig.Type(text))
	rig.Eventually(t, "typing", func() bool { return len(p.sink.got("text")) > 100 })
	p.chord()
	var sent int
	failure := p.Ended(id, userStop).Steps[0].Error
	_, err := fmt.Sscanf(failure[strings.LastIndex(failure, ";")+1:], "%d of", &sent)
	rig.Must(t, err)
	p.Complete(rig.Type("|"))
	rig.Eventually(t, "the mark", func() bool { return strings.HasSuffix(p.sink.text(), "|") })
	got := []rune(strings.TrimSuffix(p.sink.text(), "|"))
	// Where the person shares the keyboard, a character or two may meet their Ctrl on the way.
	if lost := sent - len(got); lost < 0 || lost > 2 || string(got[:100]) != string([]rune(text)[:100]) {
		t.Errorf("%d characters were said to be sent, and the window got %d, ending in %q", sent, len(got), string(got[max(0, len(got)-12):]))
	}
}

func checkCrash(t *testing.T, p *platform) {
	if p.Daemon == nil {
		t.Skip("the desktop is in the daemon's own process, and cannot outlive it")
	}
	id := p.hold(t)
	p.Await(id, store.StepFinished)
	rig.Must(t, p.Daemon.Process.Kill())
	rig.Eventually(t, "all to be let go", func() bool { return p.sink.held() == "map[]" })
}
