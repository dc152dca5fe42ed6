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

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestAPauseSuspendsCommandsUntilTheyAreResumedOrEnded(t *testing.T) {
	for _, end := range []string{"stop", "crash", "quit"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			d, mark := newDesk(t), "TICKING="+t.TempDir()
			earlier, hidden, running := newTally(t), newTally(t), newTally(t)
			tick := func(f tally) string {
				return fmt.Sprintf(`env -i '%s' PATH="$PATH" sh -c "trap '' TERM; while :; do %s; sleep 0.02; done"`, mark, f.command())
			}
			// With job control, a shell that saw its child stopped would go on without it.
			id := d.task(t, allowed("", "shell"), fmt.Sprintf("shell: {command: %q}", tick(earlier)+" &"),
				fmt.Sprintf("shell: {command: %q}", "(setsid "+tick(hidden)+" &); set -m; "+tick(running)+"; exit 3"))
			counts := func() [3]int { return [3]int{earlier.count(), hidden.count(), running.count()} }
			var still [3]int
			for range 2 {
				rig.Eventually(t, "all three to tick", func() bool {
					now := counts()
					return now[0] > still[0]+1 && now[1] > still[1]+1 && now[2] > still[2]+1
				})
				d.Control(id, "pause")
				time.Sleep(50 * time.Millisecond) // for a write that was under way
				still = counts()
				time.Sleep(400 * time.Millisecond)
				rig.Equal(t, "ticks during the pause", counts(), still)
				d.Control(id, "resume")
			}
			d.Control(id, "pause")
			switch end {
			case "stop":
				d.Control(id, "stop")
				d.Ended(id, userStop)
			case "crash":
				d.Daemon.Signal(syscall.SIGKILL)
			case "quit":
				d.CLI("quit").Succeed()
			}
			rig.Eventually(t, "their end", func() bool { return len(rig.Marked(mark)) == 0 })
		})
	}
}

func TestAPauseHoldsTheApprovalClock(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "clocks: {approval: 3s}")
	d.Serve()
	id := d.Unallowed(rig.Type("late"))
	request := d.Asked(id)
	d.Control(id, "pause")
	time.Sleep(3500 * time.Millisecond)
	rig.Equal(t, "status", d.Task(id).Status, store.Paused)
	d.Answer(request, hitl.Once)
	d.Control(id, "resume")
	d.Ended(id, "completed")
	rig.Equal(t, "text", d.window.Text(), "late")
}

func TestAPauseToLogInHoldsTheBrowsersWait(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	var loggedIn, clicked atomic.Bool
	var loads atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		loads.Add(1)
		clicked.CompareAndSwap(false, r.URL.Path == "/orders")
		if loggedIn.Load() {
			_, _ = io.WriteString(w, `<a href=/orders>Orders</a>`)
		} else {
			_, _ = io.WriteString(w, `<meta http-equiv=refresh content=1>Log in first`)
		}
	}))
	t.Cleanup(site.Close)
	d := newDesk(t)
	id := (&shop{Server: site}).start(t, d, "browser: {action: click, name: Orders}")
	d.Await(id, store.StepFinished)
	before := loads.Load()
	rig.Eventually(t, "a while of looking for the link", func() bool { return loads.Load() > before+1 })
	d.Control(id, "pause")
	time.Sleep(11 * time.Second)
	loggedIn.Store(true)
	d.Control(id, "resume")
	d.Ended(id, "completed")
	rig.Equal(t, "clicked", clicked.Load(), true)
}

func TestACommandThatWantsAPersonFailsAndSaysWhy(t *testing.T) {
	t.Parallel()
	d, repo := unservedDesk(t, "clocks: {tools: {shell: 15s}}"), filepath.Join(t.TempDir(), "my repo")
	rig.Must(t, os.Mkdir(repo, 0o700))
	waits := rig.WriteFile(t, "waits", "#!/bin/sh\nsleep 600\n")
	d.Env = append(d.Env, "EDITOR="+waits, "GIT_EDITOR="+waits, "GIT_ASKPASS="+waits, "PAGER="+waits)
	d.Serve()
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="repo"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(locked.Close)
	run := func(command, want string) string {
		t.Helper()
		step := lastStep(d.Ended(d.task(t, agent.Request{Dir: repo, Allow: []string{"shell"}}, fmt.Sprintf("shell: {command: %q}", command)), want))
		return step.Output + step.Error
	}
	run("git init -q && git config user.name A && git config user.email a@example.com && git config core.editor "+waits+" && git commit --allow-empty -m first", "completed")
	for command, why := range map[string]string{
		"git commit --allow-empty":  "wants an editor",
		"git rebase -i --root":      "wants an editor",
		`sh -c "$EDITOR note"`:      "wants an editor",
		"git fetch " + locked.URL:   "terminal prompts disabled",
		"vim note; echo carried on": "full-screen program",
	} {
		told := run(command, "failed/error")
		rig.Contains(t, told, why)
		rig.Equal(t, command+" carried on", strings.Contains(told, "carried on"), false)
	}
	// What names an editor of its own, or has told one what to do, still works.
	amend := " commit --amend --allow-empty && "
	rig.Contains(t, run("GIT_EDITOR=true git"+amend+"EDITOR=true git"+amend+"git -c core.editor=true"+amend+"git -p log && vim -n --not-a-term -c wq made && sleep 3 && ls made", "completed"), "first", "made\n")
}
