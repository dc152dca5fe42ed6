package e2e

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
)

func TestTheFleetWorksOnDebiansServer(t *testing.T) {
	t.Parallel()
	tm := newTeamOn(t, rig.StartNATSProgram(t, rig.DebianNATS, "ann", "bo", "cy"))
	tm.ann.comesTo(t, tm.ann.queue(t, "bo", rig.Type("a")), "completed")

	running := tm.ann.queue(t, "bo", longWait)
	tm.ann.comesTo(t, running, "running")
	rig.Eventually(t, "the operator to read the sealed step", func() bool { return strings.Contains(tm.cy.comesTo(t, running, "running").Step, "Wait") })
	// Only the flag on the server tells the worker that this one was stopped while it waited.
	waiting := tm.ann.queue(t, "bo", rig.Type("never"))
	tm.ann.stop(t, waiting)
	tm.cy.stop(t, running)
	tm.ann.comesTo(t, running, "stopped/user_stop")

	tm.server.Stop()
	tm.server.Start()
	rig.Eventually(t, "the server to be back", func() bool { return tm.ann.CLI("fleet").Code() == 0 })
	tm.ann.comesTo(t, tm.ann.queue(t, "bo", rig.Type("b")), "completed")
	rig.Equal(t, "text", tm.bo.window.Text(), "ab")
}

// member starts a daemon that has no desktop.
func member(t *testing.T, server *rig.NATS, name string) desk {
	r := rig.NewHome(t, rig.Environ(t), "")
	r.Flags = fleetFlags(server, server.URL(name), name)
	return desk{Reins: r.Serve()}
}

// reports waits until a daemon's status and its own output both have the text.
func reports(t *testing.T, r *rig.Reins, text string) {
	t.Helper()
	rig.Eventually(t, "the status and the output to say "+text, func() bool {
		status, _ := r.Client.Status(t.Context())
		return strings.Contains(status.FleetProblem, text) && strings.Contains(r.Daemon.Err.String(), text)
	})
}

func TestAServerThatIsTooOldIsNamed(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	rig.Must(t, err)
	defer listener.Close()
	// No such release can be installed, and its greeting is all that reins should need of it.
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			fmt.Fprint(conn, `INFO {"version":"2.8.4","proto":1,"headers":true,"jetstream":true,"max_payload":1048576}`+"\r\n")
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if lines.Text() == "PING" {
					fmt.Fprint(conn, "PONG\r\n")
				}
			}
			_ = conn.Close()
		}
	}()
	r := rig.NewHome(t, rig.Environ(t), "")
	r.Flags = []string{"--fleet", "nats://" + listener.Addr().String(), "--name", "ann"}
	reports(t, r.Serve(), "is nats-server 2.8.4, and reins needs 2.9 or later")
}

func TestAServerWithoutJetStreamIsNamed(t *testing.T) {
	t.Parallel()
	server := rig.StartNATSProgram(t, rig.DebianNATS, "ann")
	server.Restart("jetstream {", "jetstream { enabled: false")
	reports(t, member(t, server, "ann").Reins, "turn JetStream on")
}

func TestAWorkerThatCannotTakeTasksSaysWhyToEverybody(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	server := rig.StartNATS(t, "ann", "bo")
	const all, withoutFetching = `"$JS.API.CONSUMER.>"`, `"$JS.API.CONSUMER.CREATE.>", "$JS.API.CONSUMER.DELETE.>"`
	server.Restart(all, withoutFetching)
	ann, bo := member(t, server, "ann"), member(t, server, "bo")
	reports(t, bo.Reins, "Permissions Violation for Publish")
	id := ann.queue(t, "bo", "wait: {ms: 1}")
	rig.Eventually(t, "the task to say why it waits", func() bool {
		return strings.Contains(ann.comesTo(t, id, "queued").Detail, "bo cannot take tasks")
	})
	rig.Contains(t, ann.CLI("fleet").Succeed(), "bo cannot take tasks", "CONSUMER.MSG.NEXT")

	server.Restart(withoutFetching, all)
	ann.comesTo(t, id, "completed")
	joined(bo.Reins, t)
}

func TestATaskWhoseStopsCannotBeWatchedFailsAndSaysWhy(t *testing.T) {
	t.Parallel()
	server := rig.StartNATS(t, "ann", "bo")
	// This is enough to join, to take a task and to see the fleet, but not to watch a task's flags.
	server.Restart(`"$JS.API.CONSUMER.>"`, `"$JS.API.CONSUMER.*.REINS_TASKS.>", "$JS.API.CONSUMER.MSG.>", "$JS.API.CONSUMER.DELETE.>",
		"$JS.API.CONSUMER.CREATE.KV_reins.*.$KV.reins.*", "$JS.API.CONSUMER.CREATE.KV_reins.*.$KV.reins.task.>", "$JS.API.CONSUMER.CREATE.KV_reins.*.$KV.reins.worker.*"`)
	ann, bo := member(t, server, "ann"), member(t, server, "bo")
	joined(ann.Reins, t)
	joined(bo.Reins, t)
	task := ann.comesTo(t, ann.queue(t, "bo", "wait: {ms: 1}"), "failed/error")
	rig.Contains(t, task.Detail, "cannot watch for stops", "Permissions Violation")
}

func TestATaskThatAWorkerCannotReadOrReportInFullStillEnds(t *testing.T) {
	t.Parallel()
	server := rig.StartNATS(t, "ann", "bo")
	server.Restart("jetstream {", "max_payload: 4096\njetstream {")
	ann, bo := member(t, server, "ann"), rig.NewHome(t, rig.Environ(t), "")
	bo.Flags = fleetFlags(server, server.URL("bo"), "bo")
	joined(ann.Reins, t)
	joined(bo.WithModel(modeltest.Start(t, calls(function("ask_user", fmt.Sprintf(`{"question":%q}`, strings.Repeat("是这个吗", 500)))))).Serve(), t)

	long := ann.Submit(agent.Request{On: "bo", Goal: "Ask at length"})
	rig.Contains(t, ann.comesTo(t, long, "needs_input").Detail, "too long for the fleet's server")
	rig.Contains(t, ann.CLI("show", long, "--json").Succeed(), strings.Repeat("是这个吗", 500))

	// As a later version of reins might write it.
	conn, err := nats.Connect(server.URL("ann"), nats.RootCAs(server.CA), nats.CustomInboxPrefix("_INBOX_ann"))
	rig.Must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	rig.Must(t, err)
	_, err = js.Publish(t.Context(), "$KV.reins.task.ann.ann_odd.1", []byte(`{"on":"bo"}`))
	rig.Must(t, err)
	_, err = js.Publish(t.Context(), "reins.task.ann.bo", []byte(`{"id":"ann_odd","turn":1,"request":{"goal":["a","list"]}}`))
	rig.Must(t, err)
	rig.Contains(t, ann.comesTo(t, "ann_odd", "failed/error").Detail, "bo cannot read the task")
}
