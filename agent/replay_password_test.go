package agent_test

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"reins/agent/planner/script"
	"reins/tools/desktop"
)

func TestTextForAnApplicationThatDoesNotAnswerIsKeptOnlyIfItIsNoPassword(t *testing.T) {
	for _, c := range []struct {
		role string
		mute time.Duration
		kept bool
	}{
		{desktop.RolePassword, time.Hour, false},
		{desktop.RolePassword, 3 * time.Second, false},
		{desktop.RoleField, 3 * time.Second, true},
	} {
		onBench(t, func(b *bench) {
			b.editor.SetElements(desktop.Element{Role: c.role, Focused: true, Bounds: image.Rect(10, 10, 200, 30)})
			b.host.muteUntil = time.Now().Add(c.mute)
			request := b.script("input", `type: {text: "Tr0ub4dor", verify: false}`, `type: {text: "{{code}}", verify: false}`)
			request.Set = map[string]script.Text{"code": "hunter22"}
			task := b.exportable(b.ended(b.start(request), "completed").ID)
			b.equal("the text", b.editor.Text(), "Tr0ub4dorhunter22")
			stored := fmt.Sprintf("%s %s", task.Source.Steps, task.Values.Set)
			if strings.Contains(stored, "Tr0ub4dor") != c.kept || strings.Contains(stored, "hunter22") != c.kept {
				t.Errorf("a %s that is mute for %s leaves %s", c.role, c.mute, stored)
			}
		})
	}
}
