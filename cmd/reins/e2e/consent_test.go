package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestOneGrantCoversTenActionsAndEndsWithItsTask(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Unallowed(slices.Concat(slices.Repeat([]string{rig.Type("x")}, 9), []string{clickSpot})...)
	request := d.Asked(id)
	rig.Equal(t, "the request", fmt.Sprint(request.Scope, "|", request.Action, "|", request.Window), `input|Type "x"|Recorder`)
	d.CLI("approve", "--task").Succeed()
	d.Ended(id, "completed")
	rig.Equal(t, "prompts", len(d.Events(id, store.ApprovalRequested)), 1)
	rig.Equal(t, "text", d.window.Text(), "xxxxxxxxx")
	rig.Equal(t, "grants", len(d.Grants()), 0)

	d.window.Forget()
	next := d.Unallowed(clickSpot, rig.Type("never"))
	d.CLI("deny", d.Asked(next).ID).Succeed()
	task := d.Ended(next, "stopped/denied")
	rig.Equal(t, "steps", fmt.Sprint(len(task.Steps), task.Steps[0].Status), "1denied")
	d.window.Flush()
	rig.Equal(t, "input", len(d.window.Got(xproto.KeyPress, xproto.ButtonPress, xproto.MotionNotify)), 0)
}

func TestOnceCoversOneCallAndOnlyTheFirstAnswerCounts(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Unallowed(rig.Type("1"), rig.Type("2"))
	first := d.Asked(id)
	rig.Equal(t, "an unknown decision", d.HTTP("POST", "/api/approvals/"+first.ID, `{"decision":"always"}`).Status, 400)
	d.CLI("approve", id).Succeed()
	rig.Equal(t, "a second answer", d.HTTP("POST", "/api/approvals/"+first.ID, `{"decision":"task"}`).Status, 404)
	rig.Equal(t, "the step asked about next", d.Asked(id).Step, 2)
	rig.Equal(t, "text", d.window.Text(), "1")
}

func TestLaunchIsAskedForApartFromInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	file := filepath.Join(t.TempDir(), "made")
	id := d.Submit(agent.Request{Allow: []string{"input"}, Script: rig.Steps(t, fmt.Sprintf("launch: {command: touch, args: [%q], env: {LD_X: a b}}", file))})
	request := d.Asked(id)
	rig.Contains(t, request.Action+request.Warning, "touch "+file, `"LD_X=a b"`, "full authority")
	d.Answer(request, hitl.Deny)
	d.Ended(id, "stopped/denied")
	if _, err := os.Stat(file); err == nil {
		t.Error("the program ran")
	}
}

func TestNoAnswerEndsTheRun(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "clocks: {approval: 300ms}")
	noInput(t, d, d.Serve().Ended(d.Unallowed(clickSpot), "stopped/approval_timeout"))
	rig.Equal(t, "approvals", len(d.Approvals()), 0)
}

func TestRunsTakeTheDesktopInTurn(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var last string
	for _, letter := range "abcde" {
		last = d.Script(rig.Type(string(letter)), "wait: {ms: 30}", rig.Type(string(letter)))
	}
	d.Ended(last, "completed")
	rig.Equal(t, "text", d.window.Text(), "aabbccddee")
}

// atTerminal runs a command on a terminal of its own, and returns the keyboard and what is shown.
func atTerminal(t *testing.T, r *rig.Reins, args ...string) (*rig.Process, *os.File, *rig.Output) {
	keyboard, tty, err := pty.Open()
	rig.Must(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	command := rig.Command(t, r.Env, rig.Binary, args...)
	command.Stdin, command.Stdout, command.Stderr, command.SysProcAttr.Setctty = tty, tty, tty, true
	command.Begin()
	rig.Must(t, tty.Close())
	shown := &rig.Output{}
	go func() { _, _ = io.Copy(shown, keyboard) }()
	return command, keyboard, shown
}

func echoes(t *testing.T, terminal *os.File) bool {
	settings, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
	rig.Must(t, err)
	return settings.Lflag&unix.ECHO != 0
}

func TestTheTerminalAsks(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	run, keyboard, shown := atTerminal(t, d.Reins, "run", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText("wait: {ms: 300}", rig.Type("1"), rig.Type("2"))))
	fmt.Fprint(keyboard, "d\n") // typed before the question, so no answer to it
	rig.Eventually(t, "the question", func() bool { return strings.Contains(shown.String(), "[d]eny?") })
	time.Sleep(hitl.TimeToSee)
	fmt.Fprint(keyboard, "what\nt\n")
	rig.Equal(t, "exit code", run.Code(), 0)
	rig.Contains(t, shown.String(), `asks for input: Type "1", in the window "Recorder"`)
	rig.Equal(t, "text", d.window.Text(), "12")
}
