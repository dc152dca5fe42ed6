package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/builtin"
)

// hang says how to catch a tool in mid-call. In its step, DIR is a folder and SITE a server that never answers.
type hang struct {
	step string
	// frozen has the X server stand still; reaches says that the call is under way once SITE has its request.
	frozen, reaches bool
	// instant is for a tool that cannot be made to hang, and is caught at its approval.
	instant bool
}

var hangs = map[string]hang{
	"screenshot": {step: "screenshot", frozen: true},
	"click":      {step: clickSpot, frozen: true},
	"move":       {step: "move: {x: 9, y: 9}", frozen: true},
	"drag":       {step: "drag: {x: 300, y: 300, to_x: 400, to_y: 300}", frozen: true},
	"scroll":     {step: "scroll: {x: 300, y: 300, dy: 1}", frozen: true},
	"mouse_down": {step: "mouse_down: {x: 300, y: 300}", frozen: true},
	"mouse_up":   {step: "mouse_up", instant: true},
	"cursor":     {step: "cursor", frozen: true, instant: true},
	"type":       {step: "type: {text: abc}", frozen: true},
	"key":        {step: "key: {keys: a}", frozen: true},
	"windows":    {step: "windows", frozen: true},
	"elements":   {step: "elements", frozen: true},
	"read":       {step: "read", frozen: true},
	"clipboard":  {step: "clipboard", frozen: true},
	"focus":      {step: "focus: {title: recorder}", frozen: true},
	"wait":       {step: "wait: {for: {window: never}}"},
	"launch":     {step: "launch: {command: touch, args: [DIR/new]}", instant: true},
	"write_file": {step: "write_file: {path: DIR/leased.txt, content: new}"},
	"read_file":  {step: "read_file: {path: DIR/leased.txt}"},
	"edit_file":  {step: "edit_file: {path: DIR/leased.txt, old: old, new: new}"},
	"retrieve":   {step: "retrieve: {query: old}"},
	"skill":      {step: "skill: {name: hanging}"},
	"shell":      {step: "shell: {command: " + fmt.Sprintf("%q", stubborn) + "}"},
	"web_fetch":  {step: `web_fetch: {url: "SITE/hang"}`, reaches: true},
	"web_search": {step: "web_search: {query: anything}", reaches: true},
	"browser":    {step: `browser: {action: navigate, url: "SITE/hang"}`, reaches: true},
	"mcp":        {step: "mcp: {server: everything, tool: trigger-long-running-operation, args: {duration: 600, steps: 1}}"},
	"subtask":    {step: "subtask: {goal: Hang}"},
	"deaf":       {step: "deaf: {pipe: DIR/pipe}"},
	"panicky":    {step: "panicky"},
}

// stubborn leaves children that ignore SIGTERM, leave the session and hold the pipe open.
const stubborn = `trap '' TERM; (setsid sleep 600 &); sleep 600 & echo begun; sleep 600`

// trap is a desk on which one tool's call hangs.
type trap struct {
	desk
	hang
	tool, dir, site string
	model           *modeltest.Server
	open            *atomic.Int32 // requests that the site holds
	spring          func()        // lets go of what a call that was left behind waits for
}

func newTrap(t testing.TB, tool, settings string) trap {
	h, known := hangs[tool]
	if !known {
		t.Fatalf("add %s to hangs", tool)
	}
	if tool == "mcp" {
		settings += "\n" + everything(t)
	}
	tr := trap{desk: testDaemonDesk(t, settings+"\n#"), hang: h, tool: tool, dir: t.TempDir(), model: modeltest.Start(t), open: new(atomic.Int32)}
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		tr.open.Add(1)
		<-r.Context().Done()
		tr.open.Add(-1)
	}))
	t.Cleanup(site.Close)
	tr.site = site.URL
	tr.Env = append(tr.Env, "TAVILY_API_KEY=tvly-test", "TAVILY_BASE_URL="+site.URL)
	tr.WithModel(tr.model).Serve()
	return tr
}

// set makes the files that hang: two pipes, and a file under a lease, which holds up whoever opens it.
func (tr *trap) set(t testing.TB) {
	pipes := []string{filepath.Join(tr.dir, "pipe"), tr.Home.Path("skills/hanging/SKILL.md")}
	for _, pipe := range pipes {
		rig.Must(t, os.MkdirAll(filepath.Dir(pipe), 0o700))
		if tr.tool != "subtask" {
			_ = syscall.Mkfifo(pipe, 0o600) // it is there from the round before
		}
	}
	leased, err := os.OpenFile(filepath.Join(tr.dir, "leased.txt"), os.O_CREATE|os.O_RDWR, 0o600)
	rig.Must(t, err)
	_, err = leased.WriteString("old")
	rig.Must(t, err)
	rig.Eventually(t, "the lease", func() bool {
		_, err := unix.FcntlInt(leased.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
		return err == nil
	})
	tr.model.Add(reply{Silent: true})
	tr.spring = func() {
		tr.screen.Server.Signal(syscall.SIGCONT)
		_ = leased.Close()
		for _, pipe := range pipes {
			if end, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
				_ = end.Close()
			}
		}
	}
	t.Cleanup(tr.spring)
}

// enter starts the task, and returns once the tool has been let run.
func (tr *trap) enter(t testing.TB) (id string) {
	tr.set(t)
	request := agent.Request{Knowledge: tr.dir, Allow: []string{"shell", "net", "net:127.0.0.1", "mcp:everything", "files:" + tr.dir}}
	steps := []string{strings.NewReplacer("DIR", tr.dir, "SITE", tr.site).Replace(tr.step)}
	if tr.frozen {
		// With no grant the call waits for an answer, which is the moment to freeze the server.
		steps = append([]string{"move: {x: 5, y: 5}"}, steps...)
	}
	id = tr.task(t, request, steps...)
	started := func() bool { return len(tr.Events(id, store.StepStarted)) >= len(steps) }
	rig.Eventually(t, "the step", func() bool {
		for _, asked := range tr.Approvals() {
			if asked.Step < len(steps) && tr.frozen {
				tr.HTTP("DELETE", "/api/grants/"+id+"/screen", "")
				tr.Answer(asked, hitl.Once)
			} else if asked.AfterStop && !tr.instant {
				tr.Answer(asked, hitl.Task)
			}
		}
		return started() && (len(tr.Approvals()) == 0) != (tr.frozen || tr.instant)
	})
	if tr.frozen && !tr.instant {
		asked := tr.Asked(id)
		tr.screen.Server.Signal(syscall.SIGSTOP)
		tr.Answer(asked, hitl.Once)
	}
	return id
}

// awaitMidCall waits for what shows that the call is under way, and a little more.
func (tr *trap) awaitMidCall(t testing.TB, id string) {
	rig.Eventually(t, "the call", func() bool {
		return (!tr.reaches || tr.open.Load() > 0) && (tr.tool != "subtask" || tr.model.Open() > 0) && (tr.tool != "shell" || len(tr.Events(id, store.StepOutput)) > 0)
	})
	time.Sleep(150 * time.Millisecond)
}

func (tr *trap) checkNothingIsLeft(t testing.TB) {
	rig.Eventually(t, "the connections to close", func() bool { return tr.open.Load() == 0 && tr.model.Open() == 0 })
	tr.spring()
	tr.awaitNothingLeft(t)
	tr.awaitNothingHeld(t)
	names, err := filepath.Glob(filepath.Join(tr.dir, "*"))
	rig.Must(t, err)
	for _, name := range names {
		if base := filepath.Base(name); base != "pipe" && (base != "leased.txt" || rig.ReadFile(name) != "old") {
			t.Errorf("%s was written", base)
		}
	}
}

// everyTool leaves out batch, which is never a step itself, and fill, which needs a real field and has a test of its own.
func everyTool() []string {
	return append(builtin.All().Without("batch", "fill").Names(), "deaf", "panicky")
}

func TestEveryToolIsStoppedInMidCall(t *testing.T) {
	for _, tool := range everyTool() {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			tr := newTrap(t, tool, "")
			id := tr.enter(t)
			tr.awaitMidCall(t, id)
			tr.Control(id, "stop")
			step := lastStep(tr.Ended(id, userStop))
			rig.Equal(t, "the step", step.Tool+" "+string(step.Status), tool+" cancelled")
			if tool == "shell" {
				rig.Equal(t, "the output so far", step.Output, "begun\n")
			}
			tr.checkNothingIsLeft(t)
		})
	}
}

func TestEveryToolIsTimedOut(t *testing.T) {
	rig.Slow(t)
	for _, tool := range everyTool() {
		if hangs[tool].instant {
			continue
		}
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			tr := newTrap(t, tool, "clocks: {tools: {"+tool+": 1500ms}}")
			ending, said := "failed/timeout", "1.5s"
			if tool == "panicky" {
				ending, said = "failed/error", "a tool's own fault"
			}
			task := tr.Ended(tr.enter(t), ending)
			rig.Equal(t, "the step", lastStep(task).Tool+" "+string(lastStep(task).Status), tool+" error")
			rig.Contains(t, lastStep(task).Error, said)
			tr.checkNothingIsLeft(t)
		})
	}
}

func TestASetupThatHangsIsStoppedOrTimedOut(t *testing.T) {
	const mute = "mcpServers: {mute: {command: sh, args: [-c, \"trap '' TERM; sleep 600\"]}}\n"
	for name, c := range map[string]struct{ settings, ending, said string }{
		"skills stopped":   {"", userStop, ""},
		"skills timed out": {"clocks: {setup: 1s}", "failed/timeout", "while listing the skills"},
		"server stopped":   {mute, userStop, ""},
		"server timed out": {mute + "clocks: {setup: 1s}", "failed/timeout", "while connecting to the MCP server mute"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrap(t, "skill", c.settings)
			tr.spring = func() {}
			if strings.HasPrefix(name, "skills") {
				tr.set(t)
			}
			id := tr.Goal("Anything")
			if c.ending == userStop {
				tr.Await(id, store.RunStarted)
				time.Sleep(300 * time.Millisecond)
				tr.Control(id, "stop")
			}
			rig.Contains(t, tr.Ended(id, c.ending).Detail, c.said)
			rig.Equal(t, "requests to the model", len(tr.model.Seen()), 0)
			tr.checkNothingIsLeft(t)
		})
	}
}
