package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/ui/wire"
)

func TestAMessageWithdrawsTheActionThatWaitsForApproval(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "kept")
	rig.Must(t, os.WriteFile(file, []byte("mine"), 0o600))
	d, model := modelDesk(t, "", calls(function("shell", fmt.Sprintf(`{"command":"rm '%s'"}`, file))), finished)
	id := d.Submit(agent.Request{Goal: "Tidy up"})
	request := d.Asked(id)
	rig.Must(t, d.Client.Continue(t.Context(), id, agent.FollowUp{Text: "No! Do not delete it"}))
	_ = d.Client.Answer(t.Context(), request.ID, wire.Answer{Decision: hitl.Once}) // too late, whether it is refused or not
	task := d.Ended(id, "completed")
	rig.Equal(t, "the file", rig.ReadFile(file), "mine")
	rig.Equal(t, "the step", lastStep(task).Status, store.StepCancelled)
	rig.Contains(t, model.Seen()[1].Told, "withdrawn", "nothing was sent", "Do not delete it")
}

func TestAMessageWithdrawsTheRestOfAPausedAction(t *testing.T) {
	for _, order := range [][]string{{"pause", "message", "resume"}, {"message", "pause", "resume"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			t.Parallel()
			d, model := modelDesk(t, "", calls(function("type", fmt.Sprintf(`{"text":%q,"delay_ms":20}`, prose(2000)))), finished)
			id := d.Submit(agent.Request{Goal: "Write", Model: "ollama/qwen3-vl", Allow: []string{"input"}})
			d.awaitTyped(t, 10)
			var typed string
			for _, action := range order {
				if action == "message" {
					rig.Must(t, d.Client.Continue(t.Context(), id, agent.FollowUp{Text: "That is enough"}))
					continue
				}
				if action == "resume" {
					d.awaitNothingHeld(t)
					typed = d.window.Text()
				}
				d.Control(id, action)
			}
			d.Ended(id, "completed")
			rig.Equal(t, "text", d.window.Text(), typed)
			rig.Contains(t, model.Seen()[1].Told, "withdrawn", fmt.Sprintf("%d of 2000 characters sent", length(typed)), "That is enough")
		})
	}
}
