package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/nats-io/nats.go"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/ui/fleet"
)

// team is a server with three members, each at a desk of its own. Cy is the operator.
type team struct {
	server      *rig.NATS
	ann, bo, cy desk
	link        *rig.Link // Bo's
}

func joined(r *rig.Reins, t testing.TB) {
	t.Helper()
	rig.Eventually(t, "the fleet to be joined", func() bool {
		status, err := r.Client.Status(t.Context())
		return err == nil && status.FleetProblem == ""
	})
}

func fleetFlags(server *rig.NATS, url, name string) []string {
	return []string{"--fleet", url, "--fleet-ca", server.CA, "--name", name, "--fleet-allow", "screen,input", "--fleet-operators", "cy"}
}

func newTeam(t testing.TB) team { return newTeamOn(t, rig.StartNATS(t, "ann", "bo", "cy")) }

func newTeamOn(t testing.TB, server *rig.NATS) team {
	tm := team{server: server}
	tm.link = tm.server.Link("bo")
	for name, d := range map[string]*desk{"ann": &tm.ann, "bo": &tm.bo, "cy": &tm.cy} {
		*d = unservedDesk(t, "")
		d.Flags = fleetFlags(tm.server, tm.server.URL(name), name)
		if name == "bo" {
			d.Flags = append(fleetFlags(tm.server, tm.link.URL, name), "--labels", "lab,big")
		}
		joined(d.Serve(), t)
	}
	return tm
}

func (d desk) queue(t testing.TB, on string, steps ...string) string {
	t.Helper()
	return d.Submit(agent.Request{On: on, Script: rig.Steps(t, steps...), Allow: []string{"input"}})
}

// comesTo waits until this member sees a fleet task stand as in "stopped/user_stop".
func (d desk) comesTo(t testing.TB, id, want string) (task fleet.Task) {
	t.Helper()
	rig.Eventually(t, id+" to be "+want, func() bool {
		task, _ = d.Client.FleetTask(t.Context(), id)
		got := strings.TrimSuffix(string(task.Status)+"/"+task.Reason, "/")
		if got != want && task.ID != "" && !task.Status.Live() && task.Reason != fleet.WorkerLost {
			t.Fatalf("%s ended %s (%s), want %s", id, got, task.Detail, want)
		}
		return got == want
	})
	return task
}

func (d desk) stop(t testing.TB, id string) {
	t.Helper()
	report, err := d.Client.Stop(t.Context(), id)
	rig.Must(t, err)
	rig.Equal(t, "who did not confirm", fmt.Sprint(report.Unconfirmed), "[]")
}

func TestAFleetTaskIsRunWatchedAndSteeredFromOtherMachines(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	run := tm.ann.CLI("run", "--on", "lab", "--script", rig.WriteFile(t, "s.yaml", "name: <b>Report</b>\n"+rig.ScriptText(rig.Type("a"), longWait)))
	page := tm.cy.Browse("/fleet")
	page.Shows("#approvals", `Type "a"`, "on the desktop of bo")
	page.Shows("#fleet", "bo busy · lab · big", "ann idle", "<b>Report</b>", "Waiting for you", "From ann · on bo")
	page.Shot("fleet")
	id := tm.ann.Approvals()[0].TaskID
	tm.ann.CLI("approve", id).Succeed()
	page.Shows("#fleet-tasks", "2. Wait 10m0s")
	page.Click(`#fleet-tasks [data-action=pause]`)
	tm.ann.comesTo(t, id, "paused")
	rig.Equal(t, "on the worker", tm.bo.Task(id).Status, store.Paused)
	tm.ann.CLI("resume", id).Succeed()
	tm.ann.comesTo(t, id, "running")
	rig.Contains(t, tm.ann.CLI("fleet").Succeed(), "lab,big", id, "running")
	rig.Contains(t, tm.ann.CLI("show", id).Succeed(), `1  Type "a"`)
	run.Signal(syscall.SIGINT)
	rig.Equal(t, "exit code", run.Code(), 130)
	rig.Contains(t, run.Err.String(), "On bo.", "Stopped by ann in the fleet")
	rig.Equal(t, "what each window got", tm.ann.window.Text()+"|"+tm.bo.window.Text()+"|"+tm.cy.window.Text(), "|a|")

	// Nobody can allow more than the worker does.
	rig.Contains(t, tm.ann.comesTo(t, tm.ann.queue(t, "bo", "shell: {command: id}"), "stopped/denied").Detail, "no remote task shell")
	greedy := tm.ann.Submit(agent.Request{On: "bo", Script: rig.Steps(t, "windows"), Allow: []string{"launch"}})
	rig.Contains(t, tm.ann.comesTo(t, greedy, "failed/error").Detail, "--fleet-allow")
	tm.bo.CLI("quit").Succeed()
	tm.bo.Flags = nil
	tm.bo.Configure(fmt.Sprintf("fleet: {url: %q, ca: %q, name: bo}", tm.link.URL, tm.server.CA))
	tm.bo.Serve()
	rig.Contains(t, tm.ann.comesTo(t, tm.ann.Submit(agent.Request{On: "bo", Script: rig.Steps(t, "screenshot")}), "stopped/denied").Detail, "no remote task screen")
}

func TestSomeoneElsesFleetTask(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	id := tm.bo.Submit(agent.Request{On: "cy", Script: rig.Steps(t, rig.Type("a"))})
	request := tm.bo.Asked(id)
	tm.ann.comesTo(t, id, "awaiting_approval")
	for _, command := range [][]string{{"stop", id}, {"pause", id}, {"say", id, "Hello"}} {
		refused := tm.ann.CLI(command...)
		rig.Equal(t, command[0]+": exit code", refused.Code(), 1)
		rig.Contains(t, refused.Err.String(), "is not ann's")
	}
	rig.Equal(t, "an approval", tm.ann.HTTP("POST", "/api/approvals/"+request.ID, `{"decision":"task"}`).Status, 404)
	rig.Equal(t, "her stop of all that is hers", tm.ann.CLI("stop", "--fleet").Succeed(), "Stopped 0 runs.\n")

	// With her own password, and no daemon to check for her.
	denied := make(chan error, 2)
	conn, err := nats.Connect(tm.server.URL("ann"), nats.RootCAs(tm.server.CA), nats.CustomInboxPrefix("_INBOX_ann"),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denied <- err }))
	rig.Must(t, err)
	defer conn.Close()
	order := fmt.Appendf(nil, `{"do":"stop","id":%q,"turn":1}`, id)
	answer, err := conn.Request("reins.ask.ann.cy", order, rig.Patience)
	rig.Must(t, err)
	rig.Contains(t, string(answer.Data), "is not ann's")
	_, err = conn.Request("$KV.reins.stop.ann."+id+".1", []byte("stop"), rig.Patience)
	rig.Must(t, err)
	for _, subject := range []string{"reins.ask.bo.cy", "$KV.reins.stop.bo." + id + ".1"} {
		rig.Must(t, conn.Publish(subject, order))
		rig.Contains(t, (<-denied).Error(), "Permissions Violation")
	}
	tm.bo.Answer(request, hitl.Once)
	tm.bo.comesTo(t, id, "completed")
	rig.Equal(t, "text", tm.cy.window.Text(), "a")
}

func TestAFleetStopAtEachPointBeforeTheFirstAction(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	const never = "type: {text: x}"
	stopped := func(point, id string, then func()) {
		tm.ann.stop(t, id)
		tm.ann.stop(t, id) // twice is harmless
		then()
		// Only once the worker has dealt with it does the next one run.
		tm.ann.comesTo(t, tm.ann.queue(t, "bo", "windows"), "completed")
		tm.ann.comesTo(t, id, userStop)
		rig.Equal(t, "stopped "+point+", it typed", tm.bo.window.Text(), "")
	}
	tm.bo.CLI("quit").Succeed()
	stopped("with no worker, and before the server restarted", tm.ann.queue(t, "bo", never), func() {
		tm.server.Stop()
		tm.server.Start()
		joined(tm.bo.Serve(), t)
		joined(tm.ann.Reins, t)
	})
	before := tm.ann.queue(t, "bo", longWait)
	tm.ann.comesTo(t, before, "running")
	stopped("behind another task", tm.ann.queue(t, "bo", never), func() { tm.ann.stop(t, before) })
	tm.bo.Daemon.Signal(syscall.SIGSTOP)
	stopped("as the worker is told of it", tm.ann.queue(t, "bo", never), func() { tm.bo.Daemon.Signal(syscall.SIGCONT) })

	local := tm.bo.Script(longWait)
	claimed := tm.ann.queue(t, "bo", never)
	tm.bo.Await(claimed, store.RunQueued)
	stopped("claimed, and waiting for the desktop", claimed, func() { tm.bo.stop(t, local) })
	asking := tm.ann.Submit(agent.Request{On: "bo", Script: rig.Steps(t, never)})
	tm.ann.Asked(asking)
	stopped("at its approval", asking, func() {})
	tm.bo.Configure("ring_delay: 1m")
	ringing := tm.ann.queue(t, "bo", clickSpot)
	tm.bo.awaitRing(t, spot)
	stopped("behind its ring", ringing, func() {})
	rig.Equal(t, "clicks", len(tm.bo.window.Clicks()), 0)
}

func TestAStopOfOneTurnSparesTheNext(t *testing.T) {
	t.Parallel()
	server, model := rig.StartNATS(t, "ann", "bo"), modeltest.Start(t, reply{Text: "Thinking", Stall: true}, calls(typing("second turn")), finished)
	ann, bo := desk{Reins: rig.NewHome(t, rig.Environ(t), "")}, unservedDesk(t, "")
	ann.Flags, bo.Flags = fleetFlags(server, server.URL("ann"), "ann"), fleetFlags(server, server.URL("bo"), "bo")
	joined(bo.WithModel(model).Serve(), t)
	joined(ann.Serve(), t)
	id := ann.Submit(agent.Request{On: "bo", Goal: "Think"})
	bo.Await(id, store.ReplyText)
	rig.Equal(t, "the stop", ann.CLI("stop", "--fleet").Succeed(), "Stopped 1 run.\n")
	ann.comesTo(t, id, userStop)
	ann.CLI("say", id, "Go on", "--allow", "input").Succeed()
	rig.Equal(t, "text", bo.window.Text(), "second turn")
}

func TestAStopWhoseFlagOvertakesItsMessageIsCountedOnce(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	conn, err := nats.Connect(tm.server.URL("ann"), nats.RootCAs(tm.server.CA), nats.CustomInboxPrefix("_INBOX_ann"))
	rig.Must(t, err)
	defer conn.Close()
	for _, stop := range []struct{ flag, order string }{
		{"stop.ann.ID.1", `{"do":"stop","id":"ID","turn":1}`},
		{"stopall.ann.2", `{"do":"stop-all","sequence":2}`},
	} {
		id := tm.ann.queue(t, "bo", longWait)
		tm.ann.comesTo(t, id, "running")
		_, err = conn.Request("$KV.reins."+strings.Replace(stop.flag, "ID", id, 1), []byte("stop"), rig.Patience)
		rig.Must(t, err)
		tm.ann.comesTo(t, id, userStop)
		for _, want := range []string{`{"worker":"bo","stopped":1}`, `{"worker":"bo"}`} {
			answer, err := conn.Request("reins.ask.ann.bo", []byte(strings.Replace(stop.order, "ID", id, 1)), rig.Patience)
			rig.Must(t, err)
			rig.Equal(t, "the answer after "+stop.flag, string(answer.Data), want)
		}
	}
}

func TestAFleetStopNamesAWorkerWhoseDesktopIsFrozen(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	id := tm.ann.queue(t, "bo", "key: {keys: shift, hold_ms: 600000}")
	rig.Eventually(t, "the key", func() bool { return len(tm.bo.window.Got(xproto.KeyPress)) > 0 })
	tm.bo.screen.Server.Signal(syscall.SIGSTOP)
	defer tm.bo.screen.Server.Signal(syscall.SIGCONT)
	report, err := tm.ann.Client.Stop(t.Context(), id)
	rig.Must(t, err)
	rig.Equal(t, "who did not confirm", fmt.Sprint(report.Unconfirmed), "[bo]")
}

func TestAStopAtTheWorkerWinsAndAFleetStopNamesTheSilent(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	first, second := tm.ann.queue(t, "bo", longWait), tm.ann.queue(t, "bo", rig.Type("b"))
	tm.ann.comesTo(t, first, "running")
	tm.bo.person.Chord()
	rig.Contains(t, tm.ann.comesTo(t, first, userStop).Detail, "Ctrl+Alt+Esc")
	tm.bo.CLI("quit").Succeed()
	joined(tm.bo.Serve(), t)
	rig.Eventually(t, "word of it", func() bool { return strings.Contains(tm.ann.CLI("fleet").Succeed(), "suspended") })
	rig.Equal(t, "the next task's worker", tm.ann.comesTo(t, second, "queued").Worker, "")
	rig.Contains(t, tm.bo.CLI("resume").Succeed(), "takes tasks from the fleet again")
	tm.ann.comesTo(t, second, "completed")

	running, waiting, silent := tm.bo.queue(t, "ann", longWait), tm.cy.queue(t, "nobody", longWait), tm.ann.queue(t, "bo", longWait)
	tm.cy.comesTo(t, running, "running")
	tm.cy.comesTo(t, silent, "running")
	behind := tm.bo.queue(t, "ann", longWait)
	tm.cy.comesTo(t, behind, "queued")
	tm.bo.Daemon.Signal(syscall.SIGSTOP)
	stop := tm.cy.CLI("stop", "--fleet")
	rig.Equal(t, "exit code", stop.Code(), 1)
	rig.Contains(t, stop.Err.String(), "not confirmed by bo;")
	tm.bo.Daemon.Signal(syscall.SIGCONT)
	for _, id := range []string{running, behind} {
		tm.cy.comesTo(t, id, userStop)
	}
	rig.Eventually(t, "the silent one's end", func() bool { return !tm.bo.Task(silent).Status.Live() })
	tm.cy.comesTo(t, waiting, userStop)
}

func TestAKilledWorkersTaskFailsAndIsNeverRunAgain(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	id := tm.ann.queue(t, "lab", rig.Type("once"), longWait)
	rig.Eventually(t, "the text", func() bool { return tm.bo.window.Text() == "once" })
	tm.bo.Daemon.Signal(syscall.SIGKILL)
	tm.cy.CLI("quit").Succeed()
	tm.cy.Flags = append(tm.cy.Flags, "--labels", "lab")
	tm.cy.Serve()
	tm.ann.comesTo(t, id, "failed/worker_lost")
	joined(tm.bo.Serve(), t)
	tm.ann.comesTo(t, tm.ann.queue(t, "bo", "windows"), "completed")
	tm.cy.comesTo(t, id, "failed/worker_lost")
	rig.Equal(t, "text", tm.bo.window.Text()+tm.cy.window.Text(), "once")
}

func TestAWorkerThatLosesTheServerStopsItsRemoteRuns(t *testing.T) {
	for name, lose := range map[string]func(tm team, lost bool){
		"a cut link": func(tm team, lost bool) { tm.link.Cut(lost) },
		"a server that is down": func(tm team, lost bool) {
			if lost {
				tm.server.Stop()
			} else {
				tm.server.Start()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tm := newTeam(t)
			id := tm.ann.queue(t, "bo", `type: {text: "`+strings.Repeat("x", 10_000)+`", delay_ms: 20}`)
			tm.bo.awaitTyped(t, 1)
			lose(tm, true)
			lostAt := time.Now()
			rig.Contains(t, tm.bo.Ended(id, "failed/error").Detail, "lost the fleet's server")
			_, lastKey := tm.bo.after(lostAt)
			rig.Equal(t, "the last key came within 5 s", lastKey < 5*time.Second, true)
			typed := tm.bo.window.Text()
			tm.bo.Complete(rig.Type("!")) // its own tasks go on
			lose(tm, false)
			tm.ann.comesTo(t, id, "failed/error")
			tm.ann.comesTo(t, tm.ann.queue(t, "bo", rig.Type("?")), "completed")
			rig.Equal(t, "text", tm.bo.window.Text(), typed+"!?")
		})
	}
}

func TestFleetSettingsThatAreWrongSayWhy(t *testing.T) {
	t.Parallel()
	server := rig.StartNATS(t, "ann", "bo")
	alone := rig.NewHome(t, rig.Environ(t), "")
	badName := alone.CLI("serve", "--fleet", server.URL("ann"), "--name", "a.b")
	badName.Code()
	rig.Contains(t, badName.Err.String(), "small letters, digits and dashes")
	outside := alone.CLI("run", "--on", "any", "Hello")
	outside.Code()
	rig.Contains(t, outside.Err.String(), "in no fleet")

	first := rig.NewHome(t, rig.Environ(t), "")
	first.Flags = fleetFlags(server, server.URL("ann"), "ann")
	joined(first.Serve(), t)
	for want, flags := range map[string][]string{
		"another daemon is in the fleet": fleetFlags(server, server.URL("ann"), "ann"),
		"authorization violation":        fleetFlags(server, strings.Replace(server.URL("bo"), rig.Password, "wrong", 1), "bo"),
		"permissions violation":          fleetFlags(server, server.URL("bo"), "cy"),
		"certificate":                    {"--fleet", server.URL("bo"), "--name", "bo"},
	} {
		r := rig.NewHome(t, rig.Environ(t), "")
		r.Flags = flags
		r.Serve()
		rig.Eventually(t, want, func() bool {
			status, _ := r.Client.Status(t.Context())
			return strings.Contains(strings.ToLower(status.FleetProblem), want)
		})
	}
}

// Each task types its own number, on whichever worker gets it, and is stopped at a random moment.
func TestAThousandStopsRaceTheirTasks(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	tm, races := newTeam(t), 1000
	if rig.Raced {
		races = 90
	}
	desks := []desk{tm.ann, tm.bo, tm.cy}
	ids, typedAtStop := make([]string, races), make([]int, races)
	typed := func(n int) (begun, characters int) {
		for _, d := range desks {
			// A task's text is one character of its own, three times.
			if count := strings.Count(d.window.Text(), string('一'+rune(n))); count > 0 {
				begun, characters = begun+1, characters+count
			}
		}
		return begun, characters
	}
	var wg sync.WaitGroup
	for lane, from := range desks {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(8, uint64(lane)))
			for n := lane; n < races && !t.Failed(); n += len(desks) {
				ids[n] = from.queue(t, "any", fmt.Sprintf("type: {text: %s, delay_ms: 5}", strings.Repeat(string('一'+rune(n)), 3)), longWait)
				time.Sleep(time.Duration(random.ExpFloat64() * float64(15*time.Millisecond)))
				rig.Eventually(t, "a confirmed stop", func() bool {
					report, err := from.Client.Stop(t.Context(), ids[n])
					return err == nil && report.Unconfirmed == nil
				})
				for _, d := range desks {
					d.window.Flush()
				}
				_, typedAtStop[n] = typed(n)
			}
		})
	}
	wg.Wait()
	outcomes := map[string]int{}
	for n, id := range ids {
		tm.ann.comesTo(t, id, userStop)
		logged := 0
		for _, d := range desks {
			logged += len(d.Events(id, store.RunQueued))
		}
		if begun, characters := typed(n); logged > 1 || begun > 1 || characters != typedAtStop[n] {
			t.Errorf("task %d ran %d times, and had typed %d characters at its stop and %d in the end", n, logged, typedAtStop[n], characters)
		}
		outcomes[fmt.Sprint("started ", logged > 0, ", typed ", typedAtStop[n] > 0)]++
	}
	t.Log(outcomes)
	rig.Equal(t, "stops came both before and after a start", len(outcomes) > 1, true)
}
