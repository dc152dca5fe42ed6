package export

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"reins/agent/planner/script"
	"reins/store"
	"reins/tools/computer"
)

func typed(position int, text string, status store.StepStatus, sent int) store.Step {
	args, _ := json.Marshal(map[string]string{"text": text})
	return store.Step{Position: position, Tool: "type", Args: args, Status: status, Sent: sent, Effect: status == store.StepOK || sent > 0}
}

func TestAScriptHasWhatTookEffect(t *testing.T) {
	source := script.Script{Params: map[string]*script.Text{"who": nil}, Steps: []json.RawMessage{[]byte(`{"type":{"text":"Dear {{who}}"}}`)}}
	crashed := typed(0, "abc", store.StepCancelled, 0)
	crashed.Effect = true
	for name, c := range map[string]struct {
		steps  []store.Step
		source script.Script
		want   string
	}{
		"the sent part":          {steps: []store.Step{typed(0, "héllo", store.StepCancelled, 2), typed(0, "x", store.StepError, 0)}, want: "hé"},
		"a retried step, once":   {steps: []store.Step{typed(1, "Dear Ada", store.StepCancelled, 2), typed(1, "Dear Ada", store.StepOK, 0)}, source: source, want: `"Dear {{who}}"`},
		"a retry that sent none": {steps: []store.Step{typed(1, "Dear Ada", store.StepCancelled, 4), typed(1, "Dear Ada", store.StepError, 0)}, source: source, want: "Dear"},
		"up to a password":       {steps: []store.Step{typed(0, "ada\t[secret]", store.StepCancelled, 3)}, want: "ada"},
		"into a password":        {steps: []store.Step{typed(0, "ada\t[secret]", store.StepCancelled, 6)}, want: "holds a password"},
		"after a crash":          {steps: []store.Step{crashed}, want: "is not known"},
	} {
		text, err := Task{TaskDetail: store.TaskDetail{Steps: c.steps}, Source: c.source}.Script(computer.Tools(), nil)
		_, steps, _ := strings.Cut(string(text), "- type: {text: ")
		if refused := err != nil && strings.Contains(fmt.Sprint(err), c.want); !refused && steps != c.want+"}\n" {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}
}
