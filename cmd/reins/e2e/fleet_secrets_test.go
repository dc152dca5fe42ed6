package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

// newPair starts a server and Ann, who has no desktop. Bo is set up for it, but not started.
func newPair(t *testing.T, bo desk) (server *rig.NATS, ann desk) {
	server = rig.StartNATS(t, "ann", "bo")
	ann = desk{Reins: rig.NewHome(t, rig.Environ(t), "")}
	ann.Flags, bo.Flags = fleetFlags(server, server.URL("ann"), "ann"), fleetFlags(server, server.URL("bo"), "bo")
	joined(ann.Serve(), t)
	return server, ann
}

// neverStored looks for a secret's start, which is the same however it is quoted, in the server's own files.
func neverStored(t *testing.T, server *rig.NATS, when, secret string) {
	t.Helper()
	rig.Equal(t, "the server's files with the secret "+when, fmt.Sprint(server.FilesWith(secret[:6])), "[]")
	if len(server.FilesWith("worker.ann")) == 0 {
		t.Fatal("the search does not reach the server's store")
	}
}

func withSecret(t *testing.T, secret string, steps ...string) agent.Request {
	request := agent.Request{On: "bo", Script: rig.Steps(t, steps...), Allow: []string{"input"}}
	request.Name, request.Secrets, request.Set = "Enter "+secret, []string{"pin"}, map[string]script.Text{"pin": script.Text(secret)}
	return request
}

func TestAScriptsSecretsAreNeverOnTheFleetsServer(t *testing.T) {
	t.Parallel()
	const first, second, third = "Quartz&Falcon/1", "Walnut+Heron==2", "Zephyr-Otter-3"
	bo := unservedDesk(t, "")
	server, ann := newPair(t, bo)
	id := ann.Submit(withSecret(t, first, rig.Type("{{pin}}")))
	rig.Equal(t, "the title", ann.comesTo(t, id, "queued").Title, "Enter [secret]")
	neverStored(t, server, "while it waits", first)

	// Bo has never been in the fleet, so only Ann can hand him the task. One without secrets does not need her.
	open := ann.queue(t, "bo", rig.Type("open "))
	ann.CLI("quit").Succeed()
	joined(bo.Serve(), t)
	bo.comesTo(t, open, "completed")
	rig.Contains(t, bo.comesTo(t, id, "queued").Detail, "waits for ann")
	rig.Contains(t, bo.CLI("fleet").Succeed(), "waits for ann")
	joined(ann.Serve(), t)
	ann.comesTo(t, id, "completed")
	rig.Equal(t, "text", bo.window.Text(), "open "+first)
	neverStored(t, server, "after it ran", first)

	// Now that he is known, he needs her no more.
	bo.window.Forget()
	bo.CLI("quit").Succeed()
	id = ann.Submit(withSecret(t, second, rig.Type("{{pin}} "), "focus: {title: No such window}", rig.Type("{{pin}}")))
	neverStored(t, server, "while it waits", second)
	ann.CLI("quit").Succeed()
	joined(bo.Serve(), t)
	bo.comesTo(t, id, "failed/error")

	bo.CLI("quit").Succeed()
	joined(ann.Serve(), t)
	rig.Contains(t, ann.comesTo(t, id, "failed/error").Detail, "No such window")
	rig.Must(t, ann.Client.Continue(t.Context(), id, agent.FollowUp{Step: "skip", Allow: []string{"input"}, Secrets: map[string]script.Text{"pin": third}}))
	neverStored(t, server, "of a waiting follow-up", third)
	bo.Serve()
	rig.Equal(t, "the title", ann.comesTo(t, id, "completed").Title, "Enter [secret]")
	rig.Equal(t, "text", bo.window.Text(), second+" "+third)
	neverStored(t, server, "in the end", second)
	neverStored(t, server, "in the end", third)
}

func TestAPasswordInAGoalIsNeverOnTheFleetsServer(t *testing.T) {
	t.Parallel()
	bo := busDesk(t, fullHD)
	// The first request and the question come before anybody can know that it is a password.
	bo.WithModel(modeltest.Start(t, calls(call{Name: "key", Input: `{"text":"Tab"}`}),
		calls(function("ask_user", fmt.Sprintf(`{"question":%q}`, "Is it "+password+"?"))), calls(typing(password)), finished))
	server, ann := newPair(t, bo)
	form := bo.screen.Form("gtk")
	id := ann.Submit(agent.Request{On: "bo", Goal: "Log in with " + password})
	rig.Contains(t, ann.comesTo(t, id, "queued").Title, "Log in with")
	neverStored(t, server, "while it waits", password)
	bo.Serve()
	request := ann.Asked(id)
	rig.Contains(t, request.Task, "Log in with")
	ann.Answer(request, hitl.Task)
	rig.Eventually(t, "the question", func() bool {
		task, _ := ann.Client.FleetTask(t.Context(), id)
		return strings.HasPrefix(task.Detail, "Is it")
	})
	ann.CLI("say", id, "Yes, "+password, "--allow", "input").Succeed()
	bo.Complete(clickSend)
	rig.Equal(t, "the password", form.Sent(1).Password, password)
	neverStored(t, server, "in the end", password)
	for _, member := range []desk{ann, bo} {
		rig.Equal(t, "the title", member.comesTo(t, id, "completed").Title, "Log in with [secret]")
		shown := member.CLI("fleet").Succeed() + member.CLI("show", id).Succeed() + member.HTTP("GET", "/api/fleet", "").Body
		rig.Equal(t, "a member shows the password", strings.Contains(shown, password[:6]), false)
	}
}

func TestAJobThatIsNotSealedIsStillTaken(t *testing.T) {
	t.Parallel()
	bo := unservedDesk(t, "")
	server, ann := newPair(t, bo)
	ann.CLI("quit").Succeed()
	conn, err := nats.Connect(server.URL("ann"), nats.RootCAs(server.CA), nats.CustomInboxPrefix("_INBOX_ann"))
	rig.Must(t, err)
	defer conn.Close()
	// As members wrote it before tasks were sealed.
	for _, message := range [][2]string{
		{"$KV.reins.task.ann.ann_old.1", `{"title":"Old","on":"bo","sequence":1}`},
		{"reins.task.ann.bo", `{"id":"ann_old","turn":1,"request":{"name":"Old","secrets":["pin"],"steps":[{"type":{"text":"{{pin}}"}}],"set":{"pin":"4711"},"allow":["input"],"on":"bo"}}`},
	} {
		_, err = conn.Request(message[0], []byte(message[1]), rig.Patience)
		rig.Must(t, err)
	}
	joined(bo.Serve(), t)
	rig.Equal(t, "the title", bo.comesTo(t, "ann_old", "completed").Title, "Old")
	rig.Equal(t, "text", bo.window.Text(), "4711")
}

func TestOnlyTheWorkerThatClaimedATaskIsGivenItsKey(t *testing.T) {
	t.Parallel()
	bo := desk{Reins: rig.NewHome(t, rig.Environ(t), "")}
	server, ann := newPair(t, bo)
	id := ann.Submit(withSecret(t, "Quartz&Falcon/1", rig.Type("{{pin}}")))
	conn, err := nats.Connect(server.URL("bo"), nats.RootCAs(server.CA), nats.CustomInboxPrefix("_INBOX_bo"))
	rig.Must(t, err)
	defer conn.Close()
	answer, err := conn.Request("reins.ask.bo.ann", fmt.Appendf(nil, `{"do":"key","id":%q,"turn":1}`, id), rig.Patience)
	rig.Must(t, err)
	rig.Contains(t, string(answer.Data), "bo has not claimed")
}
