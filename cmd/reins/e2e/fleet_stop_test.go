package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/control"
	"reins/ui/fleet"
)

// slowTyping goes on for minutes.
var slowTyping = `type: {text: "` + strings.Repeat("x", 10_000) + `", delay_ms: 20}`

// drain returns once the worker has dealt with all that was queued for it.
func (tm team) drain(t *testing.T) {
	t.Helper()
	tm.cy.comesTo(t, tm.cy.Submit(agent.Request{On: "bo", Script: rig.Steps(t, "windows")}), "completed")
}

// typeOnBo has one of Ann's tasks typing on Bo's desktop, and another behind it.
func (tm team) typeOnBo(t *testing.T) (typing, behind string) {
	t.Helper()
	tm.bo.window.Forget()
	typing = tm.ann.queue(t, "bo", slowTyping)
	rig.Eventually(t, "the typing", func() bool {
		// It asks if it comes right after a stop.
		for _, request := range tm.bo.Approvals() {
			tm.bo.Answer(request, "task")
		}
		return tm.bo.window.Text() != ""
	})
	return typing, tm.ann.queue(t, "bo", rig.Type("!"))
}

func (tm team) bothWereStopped(t *testing.T, typing, behind string) {
	t.Helper()
	tm.cy.comesTo(t, typing, userStop)
	tm.drain(t)
	tm.cy.comesTo(t, behind, userStop)
	rig.Equal(t, "the second task began", len(tm.bo.Events(behind, "")) > 0, false)
}

func TestAStopOfEverythingReachesWhatThisMemberSentAndNothingElse(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	// Ann may control a task that waits for her own desktop, but she did not start it.
	tm.ann.CLI("stop").Succeed()
	forAnn := tm.bo.queue(t, "ann", "windows")
	for name, stop := range map[string]func(){
		"the chord":   tm.ann.person.Chord,
		"the command": func() { rig.Equal(t, "output", tm.ann.CLI("stop").Succeed(), "Stopped 2 runs.\n") },
		"the API": func() {
			rig.Equal(t, "answer", tm.ann.HTTP("POST", "/api/tasks/stop-all", "").Body, "{\"stopped\":2}\n")
		},
	} {
		t.Log(name)
		typing, behind := tm.typeOnBo(t)
		stop()
		tm.bothWereStopped(t, typing, behind)
	}

	// An operator's stop spares the tasks of others, but not a turn that he added to one.
	typing, behind := tm.typeOnBo(t)
	rig.Equal(t, "the operator's stop", tm.cy.StopAll(), 0)
	tm.ann.comesTo(t, typing, "running")
	tm.ann.comesTo(t, behind, "queued")
	rig.Equal(t, "her own", tm.ann.StopAll(), 2)
	tm.bothWereStopped(t, typing, behind)
	rig.Must(t, tm.cy.Client.Continue(t.Context(), typing, agent.FollowUp{Step: "retry"}))
	tm.cy.Asked(typing)
	rig.Equal(t, "the operator's stop of his follow-up", tm.cy.StopAll(), 1)
	rig.Equal(t, "the turn that was stopped", tm.cy.comesTo(t, typing, userStop).Turn, 2)

	tm.ann.CLI("resume").Succeed()
	tm.bo.comesTo(t, forAnn, "completed")
}

func TestAStopCatchesSubmissionsInFlight(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.bo.fleetTasks(t) // or the submission would first wait for his view of the fleet
	// Bo's link holds his submission up, so that it has begun but is not queued when the stop comes.
	tm.link.Hold(true)
	var submitting sync.WaitGroup
	var id string
	var refused error
	submitting.Go(func() {
		id, refused = tm.bo.Client.Start(t.Context(), agent.Request{On: "ann", Script: rig.Steps(t, longWait, rig.Type("late")), Allow: []string{"input"}})
	})
	rig.Eventually(t, "the submission to begin", func() bool { return tm.bo.hasFile("fleet-sent") })
	tm.bo.person.Chord()
	rig.Eventually(t, "the stop", func() bool { return tm.bo.hasFile("fleet-suspended") })
	tm.link.Hold(false)
	submitting.Wait()
	if refused == nil {
		tm.cy.comesTo(t, id, userStop)
	}
	tm.cy.comesTo(t, tm.cy.queue(t, "ann", "windows"), "completed")
	for _, task := range tm.cy.fleetTasks(t) {
		rig.Equal(t, task.ID+" is live", task.Status.Live(), false)
	}
}

func TestAStopThatCannotBeSentIsNamedAndKept(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.bo.CLI("quit").Succeed()
	waiting := tm.ann.queue(t, "bo", rig.Type("never"))
	local := tm.ann.Script(longWait)
	tm.server.Stop()
	stop := tm.ann.CLI("stop")
	rig.Equal(t, "exit code", stop.Code(), 1)
	rig.Contains(t, stop.Err.String(), "not confirmed by the fleet's server")
	tm.ann.Ended(local, userStop)
	rig.Equal(t, "the stop of a member that has sent nothing", tm.cy.CLI("stop").Succeed(), "Stopped 0 runs.\n")

	tm.ann.Daemon.Signal(syscall.SIGKILL)
	tm.ann.Daemon.Code()
	tm.ann.Serve()
	tm.server.Start()
	joined(tm.ann.Reins, t)
	joined(tm.cy.Reins, t)
	later := tm.ann.Submit(agent.Request{On: "bo", Script: rig.Steps(t, "windows")})
	tm.bo.Serve()
	tm.ann.comesTo(t, later, "completed")
	tm.ann.comesTo(t, waiting, userStop)
	rig.Equal(t, "text", tm.bo.window.Text(), "")
}

func TestAStopReachesTheFleetAfterARestartAndWithNoDaemon(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	typing, behind := tm.typeOnBo(t)
	tm.ann.CLI("quit").Succeed()
	joined(tm.ann.Serve(), t)
	tm.ann.person.Chord()
	tm.bothWereStopped(t, typing, behind)

	// With the fleet named only by flags, the command cannot reach it, and says so.
	typing, behind = tm.typeOnBo(t)
	tm.ann.CLI("quit").Succeed()
	stop := tm.ann.CLI("stop")
	rig.Equal(t, "exit code", stop.Code(), 1)
	rig.Contains(t, stop.Err.String(), "reins serve")
	tm.ann.Serve()
	tm.bothWereStopped(t, typing, behind)

	typing, behind = tm.typeOnBo(t)
	tm.ann.CLI("quit").Succeed()
	tm.ann.Configure(fmt.Sprintf("fleet: {url: %q, ca: %q, name: ann}", tm.server.URL("ann"), tm.server.CA))
	stop = tm.ann.CLI("stop")
	stop.Code() // on a busy machine it may answer before the new daemon has joined
	rig.Contains(t, stop.Out.String(), "to stop your tasks in the fleet")
	tm.bothWereStopped(t, typing, behind)

	tm.ann.CLI("quit").Succeed()
	rig.Equal(t, "a stop once all has ended", tm.ann.CLI("stop").Succeed(), "")
}

func TestStopSparesADaemonThatWaitsForASilentServer(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	id := tm.bo.queue(t, "ann", slowTyping)
	tm.bo.comesTo(t, id, "running")
	local := tm.bo.Script(longWait)
	tm.link.Hold(true)
	stop := tm.bo.CLI("stop")
	tm.bo.Ended(local, userStop)
	rig.Equal(t, "exit code", stop.Code(), 1)
	rig.Contains(t, stop.Err.String(), "not confirmed by ann, the fleet's server")
	rig.Equal(t, "the daemon was killed", tm.bo.Daemon.Exited(), false)
	tm.link.Hold(false)
	tm.cy.comesTo(t, id, userStop)
}

func (d desk) hasFile(name string) bool {
	_, err := os.Stat(d.Home.Path(name))
	return err == nil
}

func (d desk) fleetTasks(t *testing.T) []fleet.Task {
	t.Helper()
	overview, err := d.Client.Fleet(t.Context())
	rig.Must(t, err)
	return overview.Tasks
}

func TestAShellLoopThatSendsTasksToTheFleetIsHeldByAStop(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	next := rig.WriteFile(t, "next", "")
	first, second := rig.WriteFile(t, "first.yaml", rig.ScriptText(rig.Type("a"))), rig.WriteFile(t, "second.yaml", rig.ScriptText(rig.Type("b")))
	loop := rig.Command(t, tm.ann.Env, "bash", "-c", `run() { "$0" run --on bo --allow input --script "$1"; }
		run "$1"; echo between; until [ -s "$3" ]; do sleep 0.05; done; run "$2"; run "$2"`, rig.Binary, first, second, next).Begin()
	rig.Eventually(t, "the first round's end", func() bool { return strings.Contains(loop.Out.String(), "between") })
	tm.ann.person.Chord()
	rig.Eventually(t, "the stop", func() bool { return tm.ann.hasFile("fleet-suspended") })
	rig.Must(t, os.WriteFile(next, []byte("go"), 0o600))
	rig.Eventually(t, "the next round to ask", func() bool { return len(tm.ann.Approvals()) > 0 })
	rig.Equal(t, "text before the answer", tm.bo.window.Text(), "a")
	time.Sleep(control.Cooldown) // in which every new run asks, whatever its shell
	tm.ann.Answer(tm.ann.Approvals()[0], "task")
	loop.Succeed()
	rig.Equal(t, "text", tm.bo.window.Text(), "abb")
}
