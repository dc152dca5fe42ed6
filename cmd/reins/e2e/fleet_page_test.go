package e2e

import (
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// pair is a server with two members: Ann sends tasks, and Bo works them, with the given flags after the usual ones.
func pair(t *testing.T, model *modeltest.Server, boFlags ...string) (ann, bo desk) {
	server := rig.StartNATS(t, "ann", "bo")
	ann, bo = unservedDesk(t, ""), unservedDesk(t, "")
	ann.Flags = fleetFlags(server, server.URL("ann"), "ann")
	bo.Flags = append([]string{"--fleet", server.URL("bo"), "--fleet-ca", server.CA, "--name", "bo"}, boFlags...)
	if model != nil {
		bo.WithModel(model)
	}
	joined(ann.Serve(), t)
	joined(bo.Serve(), t)
	return ann, bo
}

func TestARemoteTaskIsReadAndAnsweredOnThePage(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	ann, bo := pair(t, modeltest.Start(t,
		calls(call{Name: "left_click", Input: `{"coordinate":[300,300]}`}), calls(function("ask_user", `{"question":"Which quarter?"}`)),
		reply{Text: "The **third** is done."}, reply{Text: "Anything else?"}), "--fleet-allow", "screen,input")
	page := ann.Browse("")
	id := ann.Submit(agent.Request{On: "bo", Goal: "File the quarterly report"})
	page.Shows("#history", "File the quarterly report", "Waiting for you")
	page.Shows("#approvals", "on the desktop of bo")
	page.Until(`document.querySelector("#approvals canvas")?.getContext("2d").getImageData(0, 0, 1, 1).data[3] === 255`)
	page.Click(`#approvals h2 a`)
	page.Shows("#task", "File the quarterly report", "bo", "Click")
	page.Audit("fleet-task-approval")
	page.Click(`#approvals [data-decision=once]`)

	page.Shows("#task", "Which quarter?")
	page.Click("#message")
	page.Type("The third")
	page.Click("#send")
	page.Shows("#task", "The third is done.", "Completed")
	rig.Equal(t, "the answer that the worker got", bo.Task(id).Runs[1].Message, "The third")
	page.Audit("fleet-task-done")

	bo.StopAll()
	page.Click("#message")
	page.Type("And the fourth")
	page.Click("#send")
	page.Shows("#task", "bo takes no tasks since a stop there")
	page.Shot("fleet-task-waiting")
	bo.CLI("resume").Succeed()
	page.Shows("#task", "Anything else?")
	page.Click(`a[href="#/fleet"]`)
	page.Shows("#fleet", "bo idle", "File the quarterly report")
	page.Audit("fleet-page")

	bo.CLI("quit").Succeed()
	page.Click(`#fleet-tasks a`)
	page.Shows("#task", "File the quarterly report", "bo does not answer")
}

func TestAWorkerThatAllowsNoScreenSendsNoPicture(t *testing.T) {
	t.Parallel()
	ann, bo := pair(t, nil, "--fleet-allow", "input,shell")
	long := "shell: {command: \"head -c 30000 /dev/zero | tr '\\\\0' x\"}"
	steps := []string{"click: {x: 300, y: 300}"}
	for range 60 {
		steps = append(steps, long)
	}
	id := ann.Submit(agent.Request{On: "bo", Script: rig.Steps(t, steps...), Allow: []string{"input", "shell"}})
	ann.comesTo(t, id, string(store.Completed))
	task := "/api/tasks/" + id
	for _, route := range []string{"/screenshots/1", "/screen", "/export?format=html"} {
		rig.Contains(t, ann.HTTP("GET", task+route, "").Body, "allows no remote task screen")
	}
	events := ann.HTTP("GET", task+"/events", "").Body
	if len(events) < 1<<20 || events != bo.HTTP("GET", task+"/events", "").Body {
		t.Errorf("the events came as %d bytes, beginning %.200s", len(events), events)
	}
	rig.Equal(t, "steps shown", strings.Count(ann.CLI("show", id).Succeed(), "head -c"), 60)
}
