package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/control"
	"reins/hitl"
	"reins/store"
)

// pipe is a named pipe. Whoever reads it waits until the test feeds it.
type pipe struct {
	t    *testing.T
	path string
}

func newPipe(t *testing.T) pipe {
	p := pipe{t: t, path: filepath.Join(t.TempDir(), "slow.yaml")}
	rig.Must(t, syscall.Mkfifo(p.path, 0o600))
	return p
}

// awaitReader returns once somebody has opened the pipe.
func (p pipe) awaitReader() (feed func(text string)) {
	var file *os.File
	rig.Eventually(p.t, "a reader of the pipe", func() bool {
		file, _ = os.OpenFile(p.path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return file != nil
	})
	p.t.Cleanup(func() { _ = file.Close() })
	return func(text string) {
		_, _ = file.WriteString(text) // the reader may have gone
		rig.Must(p.t, file.Close())
	}
}

// tally is a file to which each run of a step adds a line.
type tally string

func newTally(t *testing.T) tally { return tally(filepath.Join(t.TempDir(), "tally")) }

func (f tally) command() string { return fmt.Sprintf("echo >> '%s'", f) }
func (f tally) step() string    { return fmt.Sprintf("shell: {command: %q}", f.command()) }
func (f tally) count() int      { return len(rig.ReadFile(string(f))) }

func TestAStopReachesACommandThatIsStillReadingItsFiles(t *testing.T) {
	for _, how := range []string{"chord", "chord with no daemon yet", "detached", "command with no daemon"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			d, slow, ran := unservedDesk(t, "ring_delay: 300ms"), newPipe(t), newTally(t)
			if !strings.Contains(how, "no daemon") {
				d.Serve()
			}
			run := d.CLI("run", "--allow", "shell", "--script", slow.path, fmt.Sprint("--detach=", how == "detached"))
			feed := slow.awaitReader()
			if how == "command with no daemon" {
				d.CLI("stop").Succeed()
			} else {
				rig.Eventually(t, "a daemon", func() bool { _, err := d.Home.ReadDaemon(); return err == nil })
				// The end of this task shows that the chord has been heard.
				witness := d.CLI("run", "--script", rig.WriteFile(t, "wait.yaml", rig.ScriptText(longWait)))
				rig.Eventually(t, "the other task", func() bool { return strings.Contains(witness.Err.String(), "Wait") })
				d.person.Chord()
				rig.Equal(t, "the other task's exit code", witness.Code(), 130)
			}
			feed(rig.ScriptText(ran.step()))
			rig.Equal(t, "exit code", run.Code(), 130)
			rig.Contains(t, run.Err.String(), "Stopped by")
			rig.Equal(t, "commands run", ran.count(), 0)
		})
	}
}

// postSlowly returns once the daemon waits for the request's body.
func postSlowly(t *testing.T, r *rig.Reins, path string) (finish func(body string) string) {
	body, feed := io.Pipe()
	waiting, answer := make(chan struct{}), make(chan string, 1)
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() { close(waiting) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.Info.URL+path, body)
	rig.Must(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Expect": {"100-continue"}}
	go func() {
		response, err := bearer(r.Info.Token).RoundTrip(request)
		if err != nil {
			answer <- err.Error()
			return
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		answer <- string(text)
	}()
	select {
	case <-waiting:
	case early := <-answer:
		t.Fatalf("the daemon did not wait for the body: %s", early)
	}
	return func(text string) string {
		_, err := io.WriteString(feed, text)
		rig.Must(t, err)
		rig.Must(t, feed.Close())
		return <-answer
	}
}

func TestAStopCountsAndEndsARequestThatIsStillArriving(t *testing.T) {
	t.Parallel()
	d, ran := newDesk(t), newTally(t)
	finish := postSlowly(t, d.Reins, "/api/tasks")
	rig.Equal(t, "the stop", d.CLI("stop").Succeed(), "Stopped 1 run.\n")
	var task struct{ ID string }
	rig.Must(t, json.Unmarshal([]byte(finish(fmt.Sprintf(`{"allow":["shell"],"steps":[{"shell":{"command":%q}}]}`, ran.command()))), &task))
	rig.Equal(t, "steps", len(d.Ended(task.ID, userStop).Steps), 0)

	finish = postSlowly(t, d.Reins, "/api/tasks/"+task.ID+"/messages")
	rig.Equal(t, "the stop of a follow-up", d.StopAll(), 1)
	rig.Contains(t, finish(`{"allow":["shell"],"step":"retry"}`), task.ID)
	rig.Equal(t, "runs", d.Ended(task.ID, userStop).Run, 2)
	rig.Equal(t, "commands run", ran.count(), 0)

	// A request that is refused leaves nothing behind to count.
	rig.Equal(t, "a bad request", d.HTTP("POST", "/api/tasks", "{}").Status, http.StatusBadRequest)
	rig.Equal(t, "the stop after it", d.StopAll(), 0)
}

func TestAPauseOfEverythingHoldsARequestThatIsStillArriving(t *testing.T) {
	t.Parallel()
	d, ran := newDesk(t), newTally(t)
	finish := postSlowly(t, d.Reins, "/api/tasks")
	rig.Equal(t, "the pause", d.CLI("pause").Succeed(), "Paused 1 run.\n")
	finish(fmt.Sprintf(`{"allow":["shell"],"steps":[{"shell":{"command":%q}}]}`, ran.command()))
	id := latestTask(t, d.Reins).ID
	d.Await(id, store.RunPaused)
	rig.Equal(t, "status", d.Task(id).Status, store.Paused)
	d.CLI("resume").Succeed()
	d.Ended(id, "completed")
	rig.Equal(t, "commands run", ran.count(), 1)
}

func TestAStopReachesAFirstMCPCallThatIsStillArriving(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	finish := postSlowly(t, d.Reins, "/mcp?allow=shell")
	d.StopAll()
	finish(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"slow","version":"1"}}}`)
	rig.Contains(t, overHTTP(t, d.Reins, "allow=shell").call("shell", `{"command":"true"}`), "ask your user")
}

func diedBy(p *rig.Process) syscall.Signal {
	p.Code()
	return p.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func TestCtrlCEndsACommandWhoseTaskHasNotBegun(t *testing.T) {
	t.Parallel()
	d, slow, ran := newDesk(t), newPipe(t), newTally(t)
	reading := d.CLI("run", "--allow", "shell", "--script", slow.path)
	slow.awaitReader()
	reading.Signal(syscall.SIGINT)
	rig.Equal(t, "while it reads", diedBy(reading), syscall.SIGINT)

	// The daemon reads its settings as it checks a request.
	settings := pipe{t: t, path: d.Home.ConfigPath()}
	rig.Must(t, syscall.Mkfifo(settings.path, 0o600))
	checked := d.CLI("run", "--allow", "shell", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step())))
	feed := settings.awaitReader()
	checked.Signal(syscall.SIGINT)
	rig.Equal(t, "while the daemon checks", diedBy(checked), syscall.SIGINT)
	rig.Must(t, os.Remove(settings.path))
	feed("")
	rig.Eventually(t, "the task", func() bool { return strings.Contains(d.CLI("ls").Succeed(), userStop) })
	rig.Equal(t, "commands run", ran.count(), 0)
}

func TestASignalStopsTheTaskAndEndsTheShellsLoop(t *testing.T) {
	t.Parallel()
	d, ran := newDesk(t), newTally(t)
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step(), longWait))
	loop := rig.Command(t, d.Env, "bash", "-c", `for n in 1 2 3; do "$0" run --allow shell --script "$1"; done`, rig.Binary, script).Begin()
	rig.Eventually(t, "the first round", func() bool { return ran.count() == 1 })
	rig.Must(t, syscall.Kill(-loop.Process.Pid, syscall.SIGINT)) // as a terminal does
	rig.Eventually(t, "the loop's end", func() bool { return loop.Exited() || ran.count() > 1 })
	rig.Equal(t, "rounds", ran.count(), 1)
	d.Ended(latestTask(t, d.Reins).ID, userStop)

	for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		run := d.CLI("run", "--allow", "shell", "--script", script)
		rig.Eventually(t, "the task", func() bool { return ran.count() >= i+2 })
		run.Signal(signal)
		rig.Equal(t, "the signal", diedBy(run), signal)
		d.Ended(latestTask(t, d.Reins).ID, userStop)
	}
}

// userShell is a bash that is given one line after another, as a person's is.
type userShell struct {
	*rig.Process
	t        *testing.T
	lines    io.Writer
	begun    int
	answered map[string]bool
}

// newShell starts a shell in which oneRound runs the script.
func newShell(t *testing.T, r *rig.Reins, script string) *userShell {
	s := &userShell{t: t, answered: map[string]bool{}, Process: rig.Command(t, append(slices.Clone(r.Env), "REINS="+rig.Binary, "SCRIPT="+script), "bash")}
	var err error
	s.lines, err = s.StdinPipe()
	rig.Must(t, err)
	s.Begin()
	return s
}

const oneRound = `"$REINS" run --allow shell --script "$SCRIPT"`

func (s *userShell) begin(line string) {
	s.begun++
	fmt.Fprintf(s.lines, "{ %s; } </dev/null; echo ended\n", line)
}

func (s *userShell) idle() bool { return strings.Count(s.Out.String(), "ended\n") == s.begun }

// run reports whether the line's task asked because of a stop, and gives it that answer.
func (s *userShell) run(r *rig.Reins, line string, answer hitl.Decision) (asked bool) {
	s.t.Helper()
	s.begin(line)
	rig.Eventually(s.t, line, func() bool {
		for _, request := range r.Approvals() {
			// A fleet's list shows a request for a moment after its answer.
			if !s.answered[request.ID] {
				s.answered[request.ID], asked = true, request.AfterStop
				r.Answer(request, answer)
			}
		}
		time.Sleep(10 * time.Millisecond)
		return s.idle()
	})
	return asked
}

func TestAfterAStopTheSameShellMustAskHoweverLate(t *testing.T) {
	t.Parallel()
	d, ran := newDesk(t), newTally(t)
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step()))
	shell, unused := newShell(t, d.Reins, script), newShell(t, d.Reins, script)
	rig.Equal(t, "before any stop it asks", shell.run(d.Reins, oneRound, hitl.Deny), false)

	// The stop falls between two rounds, and the next comes when any cooldown is over.
	time.Sleep(time.Second)
	rig.Equal(t, "live runs", d.StopAll(), 0)
	time.Sleep(control.Cooldown)
	for _, line := range []string{oneRound, "(" + oneRound + "; true)", oneRound + " | cat", "timeout 60 " + oneRound, "echo x | xargs -I{} " + oneRound, "sh -c '" + oneRound + "; true'"} {
		rig.Equal(t, "it asks for "+line, shell.run(d.Reins, line, hitl.Deny), true)
	}
	rig.Equal(t, "commands run", ran.count(), 1)
	rig.Equal(t, "a shell that had run nothing asks", unused.run(d.Reins, oneRound, hitl.Deny), false)

	d.Daemon.End()
	d.Serve()
	rig.Equal(t, "after a restart it asks", shell.run(d.Reins, oneRound, hitl.Task), true)
	rig.Equal(t, "after an approval it asks", shell.run(d.Reins, oneRound, hitl.Deny), false)

	d.Daemon.End()
	d.CLI("stop").Succeed()
	d.Serve()
	rig.Equal(t, "after a stop with no daemon it asks", shell.run(d.Reins, oneRound, hitl.Deny), true)
	rig.Equal(t, "commands run in all", ran.count(), 4)
}

func TestAShellLoopGoesNoFurtherAfterTheChordOrAQuit(t *testing.T) {
	for _, how := range []string{"chord", "quit"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			d, ran := newDesk(t), newTally(t)
			shell := newShell(t, d.Reins, rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step(), longWait)))
			shell.begin(oneRound)
			rig.Eventually(t, "the first round", func() bool { return ran.count() == 1 })
			if how == "chord" {
				d.person.Chord()
			} else {
				d.CLI("quit").Succeed()
				d.Serve()
			}
			rig.Equal(t, "the next round asks", shell.run(d.Reins, oneRound, hitl.Deny), true)
			fresh := newShell(t, d.Reins, rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step())))
			time.Sleep(control.Cooldown)
			rig.Equal(t, "a new shell asks", fresh.run(d.Reins, oneRound, hitl.Deny), false)
			rig.Equal(t, "commands run", ran.count(), 2)
		})
	}
}

func TestAStopDoesNotEndTheCommandThatItsShellExecsNext(t *testing.T) {
	t.Parallel()
	d, ran := newDesk(t), newTally(t)
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step()))
	rig.Command(t, d.Env, "bash", "-c", `"$0" stop; exec "$0" run --allow shell --script "$1"`, rig.Binary, script).Begin().Succeed()
	rig.Equal(t, "commands run", ran.count(), 1)
}

func TestAfterAStopTheAPIMustAskForAWhile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Await(d.Script(longWait), store.StepStarted)
	d.StopAll()
	id := d.Script(rig.Type("soon"))
	d.Answer(d.Asked(id), hitl.Deny)
	d.Ended(id, "stopped/denied")
	time.Sleep(control.Cooldown)
	d.Ended(d.Script(rig.Type("later")), "completed")
	rig.Equal(t, "text", d.window.Text(), "later")
}

func TestStoppingOneMCPTaskStopsEveryClient(t *testing.T) {
	t.Parallel()
	d, ran, mark := newDesk(t), newTally(t), "BUSY="+t.TempDir()
	stopped := overStdio(t, d.Reins, "--desktop", "private")
	stopped.call("windows", `{}`)
	id := latestTask(t, d.Reins).ID

	other, third := overStdio(t, d.Reins, "--allow", "shell"), overHTTP(t, d.Reins, "allow=shell")
	other.call("windows", `{}`) // which takes the desktop
	running := other.begin(t.Context(), "shell", fmt.Sprintf(`{"command":"env '%s' sleep 20"}`, mark))
	rig.Eventually(t, "the command", func() bool { return len(rig.Marked(mark)) > 0 })
	next := fmt.Sprintf(`{"command":%q}`, ran.command())
	behindIt, forTheDesktop := other.begin(t.Context(), "shell", next), third.begin(t.Context(), "windows", `{}`)
	rig.Eventually(t, "the third client to queue", func() bool { return latestTask(t, d.Reins).Status == store.Queued })
	notMCP := d.Unallowed(longWait)

	rig.Equal(t, "the stop", d.CLI("stop", id).Succeed(), "Stopped 3 runs.\n")
	for _, told := range []<-chan string{running, behindIt, forTheDesktop} {
		rig.Contains(t, <-told, "error: ", "ask your user")
	}
	rig.Eventually(t, "the command's end", func() bool { return len(rig.Marked(mark)) == 0 })
	rig.Equal(t, "commands run", ran.count(), 0)
	d.Await(notMCP, store.StepStarted)
}

func TestNoCommandHangsOnAFrozenDaemon(t *testing.T) {
	t.Parallel()
	d, ran := newDesk(t), newTally(t)
	following := d.CLI("run", "--script", rig.WriteFile(t, "wait.yaml", rig.ScriptText(longWait)))
	rig.Eventually(t, "the task", func() bool { return strings.Contains(following.Err.String(), "Wait") })
	d.Daemon.Signal(syscall.SIGSTOP)
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText(ran.step()))
	for _, command := range []*rig.Process{d.CLI("ls"), d.CLI("show"), d.CLI("pause"), d.CLI("run", "--allow", "shell", "--script", script)} {
		rig.Equal(t, fmt.Sprint("the exit code of ", command.Args[1]), command.Code(), 1)
		rig.Contains(t, command.Err.String(), "does not answer", "reins stop")
	}
	rig.Equal(t, "the exit code of the run that was following", following.Code(), 1)
	rig.Contains(t, following.Err.String(), "does not answer", "goes on if the daemon wakes")
	d.Daemon.Signal(syscall.SIGCONT)
	d.CLI("stop").Succeed()
	rig.Equal(t, "tasks after the thaw", strings.Count(d.CLI("ls", "--json").Succeed(), `"id"`), 1)
}

func TestAStopAlsoHoldsWhatAShellSendsToTheFleet(t *testing.T) {
	t.Parallel()
	tm, slow := newTeam(t), newPipe(t)
	const sendToBo = `"$REINS" run --on bo --allow input --script "$SCRIPT"`
	shell := newShell(t, tm.ann.Reins, rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type("x"))))
	shell.run(tm.ann.Reins, sendToBo, hitl.Deny)
	reading := tm.ann.CLI("run", "--on", "bo", "--allow", "input", "--script", slow.path)
	feed := slow.awaitReader()
	tm.ann.StopAll()
	feed(rig.ScriptText(rig.Type("never")))
	rig.Equal(t, "the exit code of a command that was starting", reading.Code(), 130)

	shell.run(tm.ann.Reins, sendToBo, hitl.Deny)
	rig.Equal(t, "after a denial", tm.bo.window.Text(), "x")
	shell.run(tm.ann.Reins, sendToBo, hitl.Task)
	shell.run(tm.ann.Reins, sendToBo, hitl.Deny) // it is released, so there is nothing to deny
	tm.bo.window.Flush()
	rig.Equal(t, "after an approval", tm.bo.window.Text(), "xxx")
}
