//go:build platforms

package platforms

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

func TestAPauseAndAStopHoldUnderWine(t *testing.T) {
	t.Parallel()
	screen, r, dir := wineDesk(t)
	r.Serve()
	ticks := func() int { return len(rig.ReadFile(filepath.Join(dir, "ticks"))) }
	write := func(name, text string) { rig.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }

	write("tick.bat", ":again\r\necho x>>ticks\r\ngoto again\r\n")
	id := r.Submit(agent.Request{Allow: []string{"shell"}, Script: rig.Steps(t, fmt.Sprintf(`shell: {command: 'cmd /c tick.bat', cwd: 'Z:%s'}`, dir))})
	rig.Eventually(t, "ticks", func() bool { return ticks() > 0 })
	r.Control(id, "pause")
	time.Sleep(300 * time.Millisecond) // for a write that was under way
	still := ticks()
	time.Sleep(500 * time.Millisecond)
	rig.Equal(t, "ticks during the pause", ticks(), still)
	r.Control(id, "resume")
	rig.Eventually(t, "more ticks", func() bool { return ticks() > still })
	r.Control(id, "stop")
	r.Ended(id, userStop)

	// The wait outlasts the cooldown, so it is the console that is held.
	write("s.yaml", rig.ScriptText("shell: {command: echo round}"))
	write("wait.yaml", rig.ScriptText("wait: {ms: 4000}"))
	const round = "reins run --allow shell --script s.yaml\r\n"
	write("loop.bat", round+"reins stop\r\nreins run --script wait.yaml\r\n"+round)
	loop := rig.Command(t, r.Env, "wine", "wineconsole", "cmd", "/c", "loop.bat")
	loop.Dir = dir
	loop.Begin()
	rig.Eventually(t, "the second round to ask", func() bool { return len(r.Approvals()) == 1 })
	screen.Shot("wine-held")
	rig.Equal(t, "it asks because of the stop", r.Approvals()[0].AfterStop, true)
	r.Answer(r.Approvals()[0], hitl.Deny)
}
