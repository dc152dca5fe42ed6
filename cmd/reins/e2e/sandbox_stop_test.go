package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// processesInside returns the folders in /proc of the processes that have one of the account's folders behind an overlay.
func (c confined) processesInside() (folders []string) {
	tables, _ := filepath.Glob("/proc/[0-9]*/mountinfo")
	for _, table := range tables {
		if mounts, _ := os.ReadFile(table); strings.Contains(string(mounts), " "+c.Path("work")+" ") { // it may have ended
			folders = append(folders, filepath.Dir(table))
		}
	}
	return folders
}

// inside names the programs that run in the account's sandboxes.
func (c confined) inside() (names []string) {
	for _, folder := range c.processesInside() {
		names = append(names, strings.TrimSpace(rig.ReadFile(folder+"/comm")))
	}
	return names
}

// stateInside returns the letter of the state of the one program of that name, or "".
func (c confined) stateInside(name string) string {
	for _, folder := range c.processesInside() {
		if _, rest, found := strings.Cut(rig.ReadFile(folder+"/stat"), "("+name+") "); found {
			return rest[:1]
		}
	}
	return ""
}

// clinging ignores SIGTERM, and leaves its session and its environment.
var clinging = commandStep("echo x > work/begun; trap '' TERM; (setsid env -i sleep 600 &); tail -f /dev/null")

func (c confined) awaitClinging() {
	rig.Eventually(c.t, "the command", func() bool { return c.stateInside("sleep") == "S" && c.stateInside("tail") == "S" })
}

func TestPauseAndStopHoldInASandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	before := c.Snapshot("work")
	id := c.begin(allowWork, "screenshot: {}", clinging)
	c.awaitClinging()
	sharesScreen := func(folder string) bool {
		maps, _ := os.ReadFile(folder + "/maps") // those of the sandbox's first process may be closed to us
		return strings.Contains(string(maps), "memfd:screen")
	}
	rig.Equal(t, "the X server shares memory with the daemon", slices.ContainsFunc(c.processesInside(), sharesScreen), true)
	c.Control(id, "pause")
	rig.Eventually(t, "the pause", func() bool { return c.stateInside("sleep") == "T" && c.stateInside("tail") == "T" })
	c.Control(id, "resume")
	c.awaitClinging()
	rig.Equal(t, "runs stopped", c.StopAll(), 1)
	c.Ended(id, userStop)
	rig.Equal(t, "what is left once the ending is logged", strings.Join(c.inside(), " "), "")
	rig.Equal(t, "the real folder", c.Snapshot("work"), before)
	rig.Equal(t, "the changes", c.waiting(id), "added work/begun")
}

func TestARunFailsWhenItsSandboxIsKilled(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	id := c.begin(allowWork, commandStep("echo x > work/begun"), longWait)
	c.Await(id, store.StepFinished)
	for _, folder := range c.processesInside() {
		if strings.Contains(rig.ReadFile(folder+"/cmdline"), "sandbox-init") {
			pid, err := strconv.Atoi(filepath.Base(folder))
			rig.Must(t, err)
			rig.Must(t, syscall.Kill(pid, syscall.SIGKILL))
		}
	}
	rig.Contains(t, c.Await(id, store.RunFinished).Text, "the sandbox was killed")
	rig.Equal(t, "the changes", c.waiting(id), "added work/begun")
}

// TestAKilledDaemonLeavesTheRealFolderAndNoSandbox kills the daemon REINS_KILLS times, each at a seeded moment of a run.
func TestAKilledDaemonLeavesTheRealFolderAndNoSandbox(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("REINS_KILLS"), "5"))
	rig.Must(t, err)
	c := newConfined(t)
	before := c.Snapshot("work")
	steps := []string{
		commandStep("echo 1 > work/1; mv work/sub work/moved"), "write_file: {path: work/2, content: two}",
		commandStep("echo 3 > work/3; rm -r work/moved; echo more >> work/a.txt"), "write_file: {path: work/4, content: four}",
		commandStep("while :; do date >> work/a.txt; done"),
	}
	for seed := range uint64(kills) {
		random := rand.New(rand.NewPCG(seed, 0))
		id := c.begin(allowWork, steps...)
		// The moment is a little after the start or after a step, so that it falls into the run at any speed.
		after := random.IntN(len(steps))
		rig.Eventually(t, "the steps", func() bool { return len(c.Events(id, store.StepFinished)) >= after })
		time.Sleep(time.Duration(random.IntN(120_000)) * time.Microsecond)
		done := len(c.Events(id, store.StepFinished))
		c.Daemon.Signal(syscall.SIGKILL)
		c.Daemon.Code()
		rig.Eventually(t, "the sandbox's end", func() bool { return len(c.inside()) == 0 })
		rig.Equal(t, fmt.Sprint("the real folder after seed ", seed), c.Snapshot("work"), before)

		c.Serve()
		waiting := strings.Split(c.waiting(id), ", ")
		for step := 1; step <= done; step++ {
			if !slices.Contains(waiting, fmt.Sprint("added work/", step)) {
				t.Errorf("seed %d: step %d had finished, but the changes are %q", seed, step, waiting)
			}
		}
		c.CLI("discard", id).Succeed()
		rig.Equal(t, fmt.Sprint("the real folder after the discard of seed ", seed), c.Snapshot("work"), before)
	}
}
