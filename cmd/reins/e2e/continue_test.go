package e2e

import (
	"encoding/base64"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
	"reins/tools/picture"
)

var inputAndShell = []string{"input", "shell"}

// carryOn sends a follow-up that is allowed all it needs, and approves it if a recent stop makes it ask.
func (d desk) carryOn(t *testing.T, id string, followUp agent.FollowUp, want string) store.TaskDetail {
	t.Helper()
	followUp.Allow = inputAndShell
	runs := len(d.Task(id).Runs)
	rig.Must(t, d.Client.Continue(t.Context(), id, followUp))
	rig.Eventually(t, "the run's end", func() bool {
		for _, request := range d.Approvals() {
			d.Answer(request, hitl.Task)
		}
		task := d.Task(id)
		return len(task.Runs) > runs && !task.Status.Live()
	})
	return d.Ended(id, want)
}

func (d desk) stopTask(t *testing.T, id string) store.TaskDetail {
	t.Helper()
	_, err := d.Client.Stop(t.Context(), id)
	rig.Must(t, err)
	return d.Ended(id, userStop)
}

// untilFlag is a step that fails until raise is called.
func untilFlag(t *testing.T) (step string, raise func()) {
	flag := filepath.Join(t.TempDir(), "flag")
	return fmt.Sprintf("shell: {command: 'test -e %q'}", flag), func() { rig.Must(t, os.WriteFile(flag, nil, 0o600)) }
}

func TestARowOfWhichNothingWasSentIsNotHalfDone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	request := agent.Request{Script: rig.Steps(t, `wait: {for: {window: "{{gate}}"}, ms: 200}`, "focus: {title: Recorder}", `type: {text: "{{n}}"}`), Allow: inputAndShell}
	request.Rows = []map[string]script.Text{{"n": "1", "gate": "Recorder"}, {"n": "2", "gate": "Gate"}}
	id := d.Submit(request)
	d.Ended(id, "failed/error")
	d.screen.RecorderWith(rig.RecorderOptions{Title: "Gate", Bounds: image.Rect(700, 100, 1100, 400)})
	d.CLI("run", "--continue", id, "--allow", "input").Succeed()
	rig.Equal(t, "text", d.window.Text(), "12")
}

func TestARetryTypesOnlyWhatWasNotSent(t *testing.T) {
	t.Parallel()
	d, text := newDesk(t), prose(300)
	id := d.Script(fmt.Sprintf("type: {text: %q, delay_ms: 10}", text), rig.Type("!"))
	d.awaitTyped(t, 20)
	sent := sentOf(t, lastStep(d.stopTask(t, id)))
	rig.Contains(t, d.CLI("export", id).Succeed(), strings.TrimSpace(string([]rune(text)[:sent])), "ended as cancelled")

	rig.Must(t, d.Client.Continue(t.Context(), id, agent.FollowUp{Step: "retry", Allow: inputAndShell}))
	d.awaitTyped(t, sent+40)
	d.stopTask(t, id)
	d.carryOn(t, id, agent.FollowUp{Step: "retry"}, "completed")
	rig.Equal(t, "text", d.window.Text(), text+"!")
	rig.Equal(t, "type steps in the export", strings.Count(d.CLI("export", id).Succeed(), "- type:"), 2)
}

func TestTypingThatACrashCutOffIsNotRetriedBlindly(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script(fmt.Sprintf("type: {text: %q, delay_ms: 50}", strings.Repeat("a", 500)), rig.Type("!"))
	d.awaitTyped(t, 3)
	d.Daemon.Signal(syscall.SIGKILL)
	d.Daemon.Code()
	d.awaitNothingHeld(t)
	d.Serve()
	refuses(t, d.CLI("say", id, "--step", "retry", "--allow", "input"), 1, "how much of it was sent is not known")
	before := d.window.Text()
	d.carryOn(t, id, agent.FollowUp{Step: "skip"}, "completed")
	rig.Equal(t, "text", d.window.Text(), before+"!")
}

func TestARetryFromTheDashboardTypesIntoTheScriptsOwnWindow(t *testing.T) {
	t.Parallel()
	screen := rig.NewScreen(t)
	d := desk{screen: screen, person: screen.Person(), Reins: screen.Serve()}
	d.window = screen.RecorderWith(rig.RecorderOptions{Title: "Recorder", Bounds: image.Rect(40, 60, 600, 600)})
	failing, mend := untilFlag(t)
	id := d.Submit(agent.Request{Script: rig.Steps(t, "focus: {title: Recorder}", rig.Type("one "), failing, "screenshot", rig.Type("two")), Allow: inputAndShell})
	d.Ended(id, "failed/error")
	mend()
	page := d.BrowseOn(d.screen, id)
	page.Shows("#retry", "Retry")
	d.person.Click(page.OnScreen("#retry"), 1)
	for _, scope := range []hitl.Scope{hitl.Shell, hitl.Input} {
		request := d.Asked(id)
		rig.Equal(t, "the request", request.Scope, scope)
		d.Answer(request, hitl.Task)
	}
	rig.Eventually(t, "the second run's end", func() bool { return len(d.Events(id, store.RunFinished)) == 2 })
	d.Ended(id, "completed")
	rig.Equal(t, "text", d.window.Text(), "one two")

	d.screen.Run("xdotool", "search", "--name", "reins dashboard", "windowactivate", "--sync")
	rig.Contains(t, d.Ended(d.Script(rig.Type("three")), "failed/error").Detail, "reins's own dashboard")
}

func TestAScriptThatGoesOnReturnsToItsWindow(t *testing.T) {
	other := image.Rect(200, 150, 900, 700)
	t.Run("after a pause and a look", func(t *testing.T) {
		t.Parallel()
		d := newDesk(t)
		failing, mend := untilFlag(t)
		waiting := strings.NewReplacer("'test", "'until test", "'}", "; do sleep 0.05; done'}").Replace(failing)
		terminal := d.screen.RecorderWith(rig.RecorderOptions{Title: "Terminal", Bounds: image.Rect(900, 100, 1200, 400)})
		id := d.Submit(agent.Request{Script: rig.Steps(t, "focus: {title: Recorder}", rig.Type("one "), waiting, "screenshot", rig.Type("two")), Allow: inputAndShell})
		rig.Eventually(t, "the command", func() bool { return len(d.Events(id, store.StepStarted)) == 3 })
		d.person.Click(image.Pt(1100, 300), 1)
		rig.Eventually(t, "the person's focus", terminal.Focused)
		d.Control(id, "pause")
		d.Control(id, "resume")
		mend()
		d.Ended(id, "completed")
		rig.Equal(t, "text", d.window.Text()+"|"+terminal.Text(), "one two|")
	})
	t.Run("from under another", func(t *testing.T) {
		t.Parallel()
		d := newDesk(t)
		d.window.NeverRepaint()
		d.window.Fill(image.Rect(300, 300, 330, 306), 0xff0000)
		d.window.Fill(image.Rect(300, 300, 306, 330), 0xff0000)
		var patch []byte
		rig.Must(t, d.screen.Open().Capture(image.Rect(295, 295, 335, 335).Add(d.window.Place()), func(frame desktop.Frame) { patch = picture.Encode(frame, frame.Area.Size()).Data }))
		failing, mend := untilFlag(t)
		click := fmt.Sprintf(`click: {image: "data:image/png;base64,%s"}`, base64.StdEncoding.EncodeToString(patch))
		id := d.Submit(agent.Request{Script: rig.Steps(t, rig.Type("one "), failing, click, rig.Type("two")), Allow: inputAndShell})
		d.Ended(id, "failed/error")
		cover := d.screen.RecorderWith(rig.RecorderOptions{Title: "Cover", Bounds: other})
		mend()
		rig.Must(t, d.Client.Continue(t.Context(), id, agent.FollowUp{Step: "retry", Allow: inputAndShell}))
		rig.Eventually(t, "the window to come forward", d.window.Focused)
		d.window.Fill(image.Rect(300, 300, 330, 306), 0xff0000)
		d.window.Fill(image.Rect(300, 300, 306, 330), 0xff0000)
		d.Ended(id, "completed")
		rig.Equal(t, "input", fmt.Sprint(d.window.Text(), len(d.window.Clicks()), cover.Text()), "one two1")
	})
	t.Run("or fails if it has closed", func(t *testing.T) {
		t.Parallel()
		d := newDesk(t)
		editor := d.screen.Start("xterm", "-T", "Editor", "-e", "cat")
		d.screen.AwaitWindow("Editor")
		failing, mend := untilFlag(t)
		id := d.Submit(agent.Request{Script: rig.Steps(t, "focus: {title: Editor}", rig.Type("one "), failing, rig.Type("two")), Allow: inputAndShell})
		d.Ended(id, "failed/error")
		editor.End()
		rig.Eventually(t, "the focus to move on", d.window.Focused)
		mend()
		for range 2 {
			rig.Contains(t, d.carryOn(t, id, agent.FollowUp{Step: "retry"}, "failed/error").Detail, "its window has closed")
		}
		rig.Equal(t, "text elsewhere", d.window.Text(), "")
	})
}
