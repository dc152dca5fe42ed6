package e2e

import (
	"strings"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

func TestARequestThatIsTooLongToSendCannotBeAllowedFromAfar(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	// Spelled out, the text is larger than a message may be.
	id := tm.ann.Submit(agent.Request{On: "bo", Script: rig.Steps(t, rig.Type(strings.Repeat("\u00ad", 160_000)))})
	request := tm.ann.Asked(id)
	rig.Contains(t, request.Action, "too long to send")
	rig.Contains(t, tm.ann.HTTP("POST", "/api/approvals/"+request.ID, `{"decision":"once"}`).Body, "allow it on the worker")
	rig.Equal(t, "characters shown on the worker", strings.Count(tm.bo.Asked(id).Action, `\u00ad`), 160_000)
	tm.ann.Answer(request, hitl.Deny)
	tm.ann.comesTo(t, id, "stopped/denied")
}
