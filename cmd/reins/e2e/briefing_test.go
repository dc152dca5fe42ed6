package e2e

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestEveryModelIsToldWhereItWorks(t *testing.T) {
	t.Parallel()
	d, model := unservedDesk(t, ""), modeltest.Start(t)
	d.Env = append(d.Env, "XDG_CURRENT_DESKTOP=XFCE")
	d.WithModel(model).Serve()
	dir := t.TempDir()
	ask := func(request agent.Request) string {
		model.Add(finished)
		request.Goal, request.Dir, request.Tools = "Say hello", dir, []string{"wait"}
		d.Ended(d.Submit(request), "completed")
		return model.Seen()[len(model.Seen())-1].System
	}
	for _, v := range vendors {
		before := time.Now().Format("2 January 2006")
		system := ask(agent.Request{Model: v.model})
		rig.Contains(t, system, "The system is Linux", "the owner's own: XFCE on X11", strconv.Quote(dir), "NOT DONE:")
		if today := time.Now().Format("2 January 2006"); today == before {
			rig.Contains(t, system, today)
		}
	}
	rig.Contains(t, ask(agent.Request{Desktop: "private"}), "The desktop is a private one")
}

func TestAModelThatGivesUpFailsItsTaskWithItsReason(t *testing.T) {
	t.Parallel()
	givingUp := reply{Text: "NOT DONE: I could not find the file."}
	d, model := modelDesk(t, "", givingUp, reply{Text: "Found it."})
	run := d.CLI("run", "Open the report")
	rig.Equal(t, "exit code", run.Code(), 1)
	rig.Contains(t, run.Err.String(), "gave up: I could not find the file.")
	tasks, err := d.Client.Tasks(t.Context(), store.Page{Limit: 1})
	rig.Must(t, err)
	d.CLI("say", tasks[0].ID, "It is in Documents").Succeed()

	// A script stops there, and a model hears of it.
	model.Add(givingUp, calls(function("subtask", `{"goal":"Open it"}`)), givingUp, givingUp)
	id := d.Submit(agent.Request{Script: rig.Steps(t, "subtask: {goal: Open it}", rig.Type("never")), Allow: []string{"input"}})
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "could not find the file")
	rig.Equal(t, "text", d.window.Text(), "")
	d.Ended(d.Goal("Have it opened"), "failed/error")
	rig.Contains(t, model.Seen()[5].Told, "gave up: I could not find the file.")
}

func TestEveryVendorIsShownWhatABatchAsksToSee(t *testing.T) {
	forEachVendor(t, "", func(t *testing.T, tr trial) {
		batch := func(look string) reply {
			return calls(function("batch", `{"steps":[{"type":{"text":"a"}}],"look":"`+look+`"}`))
		}
		task := tr.Ended(tr.start("Type", batch("window"), batch("screen"), finished), "completed")
		var shapes []bool
		for _, seen := range tr.server.Seen()[1:] {
			last := seen.Images[len(seen.Images)-1]
			shapes = append(shapes, last.X*10/last.Y < 15)
		}
		rig.Equal(t, "which last pictures have the window's shape", fmt.Sprint(shapes), "[true false]")
		rig.Equal(t, "the text", tr.window.Text(), "aa")
		rig.Equal(t, "the last step", lastStep(task).Tool, "screenshot")
	})
}
