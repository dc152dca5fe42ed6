package e2e

import (
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// stopsByChord presses the chord until the task ends. It asks the daemon nothing, as that could arm it.
func stopsByChord(t *testing.T, reins *rig.Reins, screen *rig.Screen, id string) {
	t.Helper()
	person := screen.Person()
	rig.Eventually(t, "the chord to work", func() bool {
		person.Chord()
		return len(reins.Events(id, store.RunFinished)) > 0
	})
	reins.Ended(id, userStop)
}

func TestTheChordsAreArmedWheneverTheDisplayComesUp(t *testing.T) {
	t.Parallel()
	screen := rig.NewAbsentScreen(t)
	reins := screen.Serve()
	for range 2 { // with no display at the start, then after a restart
		id := reins.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, longWait)})
		reins.Await(id, store.StepStarted)
		screen.Restart()
		stopsByChord(t, reins, screen, id)
	}

	screen.Restart()
	id := reins.Submit(agent.Request{Desktop: "private", Script: rig.Steps(t, longWait)})
	reins.Await(id, store.StepStarted)
	stopsByChord(t, reins, screen, id)
}

func TestTheChordsWorkWhereACommandWasTypedThoughTheDaemonHasNoDisplay(t *testing.T) {
	t.Parallel()
	reins, screen := rig.NewHome(t, rig.Environ(t), "").Serve(), rig.NewScreen(t)
	reins.Env = append(reins.Env, screen.Env...)
	script := rig.WriteFile(t, "wait.yaml", rig.ScriptText(longWait))
	reins.CLI("run", "--script", script, "--desktop", "private", "--detach").Succeed()
	id := latestTask(t, reins).ID
	reins.Await(id, store.StepStarted)
	stopsByChord(t, reins, screen, id)
	reins.CLI("run", "--script", rig.WriteFile(t, "look.yaml", rig.ScriptText("screenshot"))).Succeed()
}
