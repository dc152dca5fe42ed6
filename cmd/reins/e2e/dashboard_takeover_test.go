package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

// inputLog is a window that fills the screen, and writes what it receives to a file: text as it is, and a button with its modifiers.
const inputLog = `set log [open [lindex $argv 0] a]
fconfigure $log -buffering none
wm title . Inputs
wm attributes . -fullscreen 1
proc note {text} {puts -nonewline $::log $text}
proc held {state} {string cat [expr {$state & 4 ? "ctrl+" : ""}] [expr {$state & 1 ? "shift+" : ""}]}
bind . <Key> {note %A}
bind . <Button> {note "([held %s]down%b)"}
bind . <ButtonRelease-1> {note "([held %s]up)"}
`

// openGate ends a script's wait for a file to say "open".
func openGate(t *testing.T, path string) { rig.Must(t, os.WriteFile(path, []byte("open"), 0o600)) }

// inputs is the file of an inputLog, and how much of it a test has checked.
type inputs struct {
	t       *testing.T
	path    string
	checked int
}

// startInputLog runs steps on a private desktop that shows an inputLog.
func startInputLog(t *testing.T, reins *rig.Reins, allow []string, steps ...string) (id string, window *inputs) {
	window = &inputs{t: t, path: rig.WriteFile(t, "log", "")}
	launch := fmt.Sprintf("launch: {command: wish, args: [%q, %q]}", rig.WriteFile(t, "inputs.tcl", inputLog), window.path)
	steps = append([]string{launch, "wait: {for: {window: Inputs}}"}, steps...)
	return reins.Submit(agent.Request{Desktop: "private", Allow: append(allow, "launch"), Script: rig.Steps(t, steps...)}), window
}

// receives checks what has come since the last check.
func (i *inputs) receives(what, want string) {
	i.t.Helper()
	rig.Eventually(i.t, what, func() bool { return len(rig.ReadFile(i.path)) >= i.checked+len(want) })
	rig.Equal(i.t, what, rig.ReadFile(i.path)[i.checked:], want)
	i.checked += len(want)
}

// The browser has a window, and gets real keys and buttons: a headless one has no clipboard, and no keys that paste.
func TestTakingOverWhileAnApprovalWaits(t *testing.T) {
	t.Parallel()
	const keyV, insert = 55, 118
	d := leftRecorder(t)
	d.Submit(agent.Request{Allow: []string{"clipboard"}, Script: rig.Steps(t, "clipboard: {text: pasted}")})
	id, window := startInputLog(t, d.Reins, nil, rig.Type("script"))
	d.Asked(id)
	page := d.BrowseOn(d.screen, id)
	page.Shows("#live-hint", "The desktop is yours")
	at := page.OnScreen("#live")

	d.person.Down(rig.Ctrl, rig.Shift)
	d.person.Click(at, 1)
	d.person.Up(rig.Ctrl, rig.Shift)
	d.person.Click(at, 3)
	d.person.Click(at, 2)
	window.receives("clicks", "(ctrl+shift+down1)(ctrl+shift+up)(down3)(down2)")

	for _, chord := range [][]byte{{rig.Ctrl, keyV}, {rig.Ctrl, rig.Shift, keyV}, {rig.Shift, insert}} {
		d.person.Tap(chord...)
		d.person.Tap(rig.KeyA)
		window.receives(fmt.Sprintf("a paste with the keys %d", chord), "pasteda")
	}

	page.Eval(`$("#live").dispatchEvent(new WheelEvent("wheel", {deltaY: 120, clientX: 200, clientY: 400}))`)
	window.receives("a notch of the wheel", "(down5)")
	page.Eval(`Array.from({length: 80}, () => $("#live").dispatchEvent(new WheelEvent("wheel", {deltaY: -2.75, clientX: 200, clientY: 400})))`)
	d.person.Tap(rig.KeyA)
	window.receives("220 pixels on a trackpad", "(down4)(down4)a")

	// What the person still holds is let go before the task acts.
	d.HTTP("POST", "/api/tasks/"+id+"/gestures", `[{"kind":"down","button":1,"x":9,"y":9,"modifiers":["ctrl"]}]`)
	window.receives("a press", "(ctrl+down1)")
	d.Answer(d.Asked(id), hitl.Once)
	d.Ended(id, "completed")
	window.receives("the rest", "(ctrl+up)script")
}

func TestResumeWaitsForAPaste(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	gate := rig.WriteFile(t, "gate", "")
	id, window := startInputLog(t, reins, []string{"input", "read:" + gate}, fmt.Sprintf("wait: {for: {file: %q, equals: open}, ms: 600000}", gate), rig.Type("script"))
	page := reins.Browse(id)
	page.Shows("#caption", "Step 3")
	page.Click("#take-over")
	page.Until(`document.activeElement.id === "live"`)
	page.Audit("taken-over")
	openGate(t, gate)

	// The Resume comes from elsewhere, as the page's own waits for its paste anyway.
	text := strings.Repeat("0123456789", 300)
	page.Eval(fmt.Sprintf(`((data) => (data.setData("text/plain", %q), document.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data}))))(new DataTransfer())`, text))
	rig.Eventually(t, "the paste to begin", func() bool { return rig.ReadFile(window.path) != "" })
	reins.Control(id, "resume")
	reins.Ended(id, "completed")
	window.receives("the paste, and then the script", text+"script")
	rig.Equal(t, "a problem", page.Text("#problem"), "")
}
