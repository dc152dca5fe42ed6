package agent

import (
	"strings"
	"testing"

	"reins/agent/journal"
	"reins/store/config"
)

func TestSpecLeavesOutPermissionsAndLeavesThePlanAlone(t *testing.T) {
	p := plan{Request: Request{Goal: "Think", Allow: []string{"shell"}}, secrets: journal.NewSecrets(config.NewSecrets(), nil)}
	spec, err := p.spec()
	if err != nil || strings.Contains(string(spec), "shell") || len(p.Allow) != 1 {
		t.Errorf("the spec is %s (%v), and the plan then allows %v", spec, err, p.Allow)
	}
}
