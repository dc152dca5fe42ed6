//go:build platforms

package platforms

import (
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestSwayStopLeavesAShellAtMostOneCommand(t *testing.T) {
	t.Parallel()
	s, out := newSway(t), rig.WriteFile(t, "out", "")
	p := s.platform()
	rig.Command(t, append(s.env, "OUT="+out), "xfce4-terminal", "--disable-server", "-T", "Shell", "-x", "bash", "--norc").Begin()
	p.Complete("wait: {for: {window: Shell}, ms: 30000}", "focus: {title: Shell}")
	ran := func() int { return strings.Count(rig.ReadFile(out), "\n") }
	id := p.start(rig.Type(strings.Repeat("sleep 0.2; date >> $OUT\n", 100)))
	rig.Eventually(t, "some commands", func() bool { return ran() >= 4 })
	p.chord()
	before := ran()
	p.Ended(id, userStop)
	p.Complete("key: {keys: ctrl+u}", rig.Type("printf end >> $OUT\n"))
	rig.Eventually(t, "the last command", func() bool { return strings.HasSuffix(rig.ReadFile(out), "end") })
	if after := ran() - before; after > 1 {
		t.Errorf("%d commands ran after the stop", after)
	}
}
