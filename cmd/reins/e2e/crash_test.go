package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestKillLeavesNothingHeld(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.person.Tap(rig.CapsLock)
	keymap := d.screen.Keymap()
	id := d.Script("mouse_down: {x: 300, y: 300}", "move: {x: 500, y: 400}", "key: {keys: shift+世, hold_ms: 600000}")
	rig.Eventually(t, "two keys and a button", func() bool { return len(d.screen.Held()) == 3 })
	if d.screen.Keymap() == keymap {
		t.Fatal("nothing was remapped")
	}
	d.Daemon.Signal(syscall.SIGKILL)
	d.awaitNothingHeld(t)
	rig.Eventually(t, "the keymap", func() bool { return d.screen.Keymap() == keymap })
	locks, err := d.screen.Open().Locks()
	rig.Must(t, err)
	rig.Equal(t, "CapsLock", locks.Modifiers, xproto.ModMaskLock)
	d.window.Flush()
	rig.Equal(t, "where the button was released", d.window.Got(xproto.ButtonRelease)[0].At, spot)

	d.Daemon.Code()
	task := d.Serve().Ended(id, "failed/interrupted")
	rig.Equal(t, "steps", fmt.Sprint(task.Steps[0].Status, " ", task.Steps[1].Status, " ", task.Steps[2].Status), "ok ok cancelled")
}

// watchdogOf finds the daemon's one child that is a watchdog, or 0.
func watchdogOf(r *rig.Reins) int {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", r.Info.PID))
	for _, list := range lists {
		for child := range strings.FieldsSeq(rig.ReadFile(list)) {
			if strings.HasSuffix(rig.ReadFile("/proc/"+child+"/cmdline"), "watchdog\x00") {
				pid, _ := strconv.Atoi(child)
				return pid
			}
		}
	}
	return 0
}

func TestAWatchdogThatIsKilledIsReplaced(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Script("key: {keys: shift, hold_ms: 600000}")
	d.awaitTyped(t, 1)
	first := watchdogOf(d.Reins)
	if first == 0 {
		t.Fatal("there is no watchdog")
	}
	rig.Must(t, syscall.Kill(first, syscall.SIGKILL))
	rig.Eventually(t, "another", func() bool { next := watchdogOf(d.Reins); return next != 0 && next != first })
	// A command is noted with the watchdog too, which waits until the earlier notes have been handed over.
	d.Complete("shell: {command: 'true'}")
	d.Daemon.Signal(syscall.SIGKILL)
	d.awaitNothingHeld(t)
}

func TestKillEndsPrivateDesktopsAndSparesLaunchedPrograms(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Complete("launch: {command: xterm, args: [-T, Kept]}", "wait: {for: {window: Kept}}")
	d.Await(d.Submit(agent.Request{Script: rig.Steps(t, longWait), Desktop: "private"}), store.StepStarted)
	family := func() []string { return rig.Marked("REINS_HOME=" + string(d.Home)) }
	rig.Contains(t, fmt.Sprint(family()), "Xvfb", "openbox")
	d.Daemon.Signal(syscall.SIGKILL)
	rig.Eventually(t, "the private desktop and the watchdog to end", func() bool {
		return !slices.ContainsFunc(family(), func(name string) bool { return name == "Xvfb" || name == "openbox" || name == "reins" })
	})
	d.screen.AwaitWindow("Kept")
}

func TestKillKeepsTheTextOfAHalfStreamedAnswer(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	d.WithModel(modeltest.Start(t, modeltest.Reply{Text: "So far", Stall: true})).Serve()
	id := d.Goal("Do it")
	rig.Eventually(t, "the text", func() bool { return len(d.Events(id, store.ReplyText)) == 2 })
	d.Daemon.Signal(syscall.SIGKILL)
	d.Daemon.Code()
	reply := d.Serve().Ended(id, "failed/interrupted").Replies[0]
	rig.Equal(t, "the reply", reply.Text+"/"+string(reply.Status), "So far/cancelled")
}

func TestTheXServerDiesUnderARun(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script(rig.Type(prose(100_000)))
	d.awaitTyped(t, 50)
	d.screen.Server.End()
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "the connection to the", "was lost")
	d.Ended(d.Submit(agent.Request{Script: rig.Steps(t, "screenshot:"), Desktop: "private"}), "completed")
}
