package e2e

import (
	"os"
	"syscall"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/store/config"
)

func moveHome(home config.Home) error { return os.Rename(string(home), string(home)+" moved") }

func TestStopEndsADaemonThatHasLostItsHome(t *testing.T) {
	for name, lose := range map[string]func(config.Home) error{
		"moved":          moveHome,
		"deleted":        func(home config.Home) error { return os.RemoveAll(string(home)) },
		"no lock":        func(home config.Home) error { return os.Remove(home.LockPath()) },
		"no daemon.json": func(home config.Home) error { return os.Remove(home.Path("daemon.json")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.Script(slowTyping)
			d.awaitTyped(t, 1)
			rig.Must(t, lose(d.Home))
			d.CLI("stop").Succeed()
			d.window.Flush()
			typed := d.window.Text()
			rig.Eventually(t, "the daemon's end", d.Daemon.Exited)
			d.window.Flush()
			rig.Equal(t, "the text, since the command returned", d.window.Text(), typed)
		})
	}
}

func TestADaemonWhoseHomeIsMovedStopsAllThatItStarted(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	typing, behind := tm.typeOnBo(t)
	local := tm.ann.Script(longWait)
	rig.Must(t, moveHome(tm.ann.Home))
	rig.Equal(t, "exit code", tm.ann.Daemon.Code(), 1)
	rig.Contains(t, tm.ann.Daemon.Err.String(), "was moved or removed")
	tm.bothWereStopped(t, typing, behind)

	moved := rig.NewHome(t, tm.ann.screen.Env, "")
	rig.Must(t, os.Rename(string(tm.ann.Home)+" moved", string(moved.Home)))
	rig.Contains(t, moved.Serve().Ended(local, "stopped/shutdown").Detail, "was moved or removed")
}

func TestAFrozenDaemonThatHasLostItsHomeIsKilled(t *testing.T) {
	for name, next := range map[string]func(*testing.T, desk){
		"by a stop": func(t *testing.T, d desk) { rig.Contains(t, d.CLI("stop").Succeed(), "was killed") },
		"by the next daemon": func(t *testing.T, d desk) {
			id := d.Serve().Script(longWait)
			d.Await(id, store.StepStarted)
			rig.Equal(t, "the stop", d.CLI("stop").Succeed(), "Stopped 1 run.\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.Script("key: {keys: shift, hold_ms: 600000}")
			d.awaitTyped(t, 1)
			first := d.Daemon
			first.Signal(syscall.SIGSTOP)
			rig.Must(t, moveHome(d.Home))
			next(t, d)
			rig.Eventually(t, "the first daemon's end", first.Exited)
			d.awaitNothingHeld(t)
		})
	}
}
