package e2e

import (
	"fmt"
	"syscall"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

func TestShell(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	task := d.Ended(d.task(t, allowed(dir, "shell"),
		`shell: {command: "pwd; echo é >&2; cat; sleep 600 &"}`, `shell: {command: "echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last"}`,
		`shell: {command: "echo so far; exit 3"}`), "failed/error")
	rig.Equal(t, "output", task.Steps[0].Output, dir+"\né\n")
	rig.Contains(t, task.Steps[1].Output, "first\nxx", "bytes are left out", "xxlast\n")
	rig.Equal(t, "capped", len(task.Steps[1].Output) < 33<<10, true)
	rig.Equal(t, "a failure", task.Steps[2].Output+task.Steps[2].Error, "so far\nthe command ended with exit code 3")
	rig.Eventually(t, "the background job to end", func() bool { return d.toolProcesses() == 0 })
}

func TestAChildThatHidesIsKilledAndALaunchedOneIsNot(t *testing.T) {
	for _, end := range []string{"stop", "crash"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			d, mark := newDesk(t), "HIDDEN="+t.TempDir()
			id := d.task(t, allowed("", "shell", "launch"), "launch: {command: xterm, args: [-T, Stays]}",
				fmt.Sprintf(`shell: {command: "trap '' TERM; (env -i '%s' setsid sleep 600 &); sleep 600"}`, mark))
			rig.Eventually(t, "the child", func() bool { return len(rig.Marked(mark)) > 0 })
			if end == "stop" {
				d.Control(id, "stop")
			} else {
				d.Daemon.Signal(syscall.SIGKILL)
			}
			rig.Eventually(t, "its end", func() bool { return len(rig.Marked(mark)) == 0 })
			d.screen.AwaitWindow("Stays")
		})
	}
}

func TestTheDashboardShowsOutputAsItComes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.task(t, agent.Request{}, `shell: {command: "echo '<b>'$((6*7)); sleep 600"}`)
	page := d.Browse(id)
	page.Shows(".approval", "asks to run commands")
	page.Shows(".approval .action", "sleep 600")
	d.Answer(d.Asked(id), hitl.Once)
	page.Shows("#caption-detail", "<b>42")
	page.Shot("shell")
}
