//go:build platforms

package platforms

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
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

func TestSwayWaitsForAStalledWindowUnderXwayland(t *testing.T) {
	t.Parallel()
	shared := rig.ShortTempDir(t)
	rig.Must(t, os.Chmod(shared, 0o777)) // sway may run as another user
	display, out := filepath.Join(shared, "display"), filepath.Join(shared, "out")
	s := newSwayWith(t, "xwayland force\nexec echo $DISPLAY > "+display)
	p := s.platform()
	rig.Eventually(t, "Xwayland", func() bool { return rig.ReadFile(display) != "" })
	env := append(slices.Clone(s.env), "DISPLAY="+strings.TrimSpace(rig.ReadFile(display)))
	xterm := rig.Command(t, env, "xterm", "-T", "Old", "-e", "sh", "-c", `stty raw; exec cat > "$0"`, out)
	xterm.SysProcAttr.Credential = s.user // Xwayland lets in no other
	xterm.Begin()
	p.Complete("wait: {for: {window: Old}, ms: 30000}", "focus: {title: Old}")
	text := strings.Repeat("0123456789 ", 3000)
	id := p.start(rig.Type(text))
	rig.Eventually(t, "typing", func() bool { return len(rig.ReadFile(out)) > 20 })
	xterm.Signal(syscall.SIGSTOP)
	p.Await(id, store.RunHeld)
	p.chord()
	var sent int
	failure := p.Ended(id, userStop).Steps[0].Error
	_, err := fmt.Sscanf(failure[strings.LastIndex(failure, ";")+1:], "%d of", &sent)
	rig.Must(t, err)
	if left := sent - len(rig.ReadFile(out)); left > 16 {
		t.Errorf("%d characters were still to come", left)
	}
	xterm.Signal(syscall.SIGCONT)
	rig.Eventually(t, "the rest", func() bool { return rig.ReadFile(out) == text[:sent] })
}
