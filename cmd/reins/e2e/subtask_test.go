package e2e

import (
	"fmt"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestSubtasks(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	model := modeltest.Start(t, calls(function("subtask", `{"goal":"The middle goal"}`)), calls(function("subtask", `{"goal":"The inner goal"}`)),
		calls(function("subtask", `{"goal":"Too deep"}`)), calls(function("shell", `{"command":"echo deep"}`)),
		reply{Text: "Inner answer"}, reply{Text: "Middle answer"}, finished)
	d.WithModel(model).Serve()
	id := d.Submit(agent.Request{Goal: "The outer goal", Allow: []string{"shell"}})
	var outline []string
	for _, step := range d.Ended(id, "completed").Steps {
		outline = append(outline, fmt.Sprint(step.Depth, " ", step.Tool, " ", step.Status))
	}
	rig.Equal(t, "steps", strings.Join(outline, ", "), "0 subtask ok, 1 subtask ok, 2 subtask error, 2 shell ok")
	seen := model.Seen()
	rig.Equal(t, "the helper knows the outer goal", strings.Contains(seen[1].Body, "outer goal"), false)
	rig.Equal(t, "the parent knows the inner work", strings.Contains(seen[6].Body, "Inner answer"), false)
	rig.Contains(t, seen[6].Told, "Middle answer")
	rig.Contains(t, d.CLI("show", id).Succeed(), "| | Run: echo deep")
	page := d.Browse(id)
	page.Until(`[...document.querySelectorAll(".row")].some((row) => row.textContent.includes("echo deep") && row.style.borderLeft.startsWith("28px"))`)
	page.Shot("subtasks")
}

func TestAMessageEndsASubtaskAndGoesToItsParent(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "")
	model.Add(calls(function("subtask", `{"goal":"Run it"}`)), calls(function("shell", `{"command":"true"}`)), finished)
	id := d.Submit(agent.Request{Goal: "The outer goal"})
	d.Asked(id)
	rig.Must(t, d.Client.Continue(t.Context(), id, agent.FollowUp{Text: "Change of plan"}))
	task := d.Ended(id, "completed")
	rig.Contains(t, task.Steps[0].Error, "a message from the owner")
	rig.Contains(t, task.Steps[1].Error, "withdrawn")
	rig.Contains(t, model.Seen()[2].Body, "The outer goal", "Change of plan")
}

func TestAScriptCarriesOnAfterItsSubtaskWasStopped(t *testing.T) {
	t.Parallel()
	d, model := modelDesk(t, "")
	model.Add(calls(function("shell", `{"command":"true"}`)))
	id := d.task(t, agent.Request{}, "wait: {ms: 0}", "subtask: {goal: Run it}", "cursor")
	d.Asked(id)
	d.Control(id, "stop")
	d.Ended(id, userStop)
	rig.Must(t, d.Client.Continue(t.Context(), id, agent.FollowUp{Step: "skip"}))
	rig.Eventually(t, "the second run", func() bool { return len(d.Events(id, store.RunFinished)) == 2 })
	var outline []string
	for _, step := range d.Task(id).Steps {
		outline = append(outline, step.Tool+" "+string(step.Status))
	}
	rig.Equal(t, "steps", strings.Join(outline, ", "), "wait ok, subtask cancelled, shell cancelled, cursor ok")
}
