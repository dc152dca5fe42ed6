package e2e

import (
	"syscall"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestThePageNamesAWindowThatWouldNotClose(t *testing.T) {
	t.Parallel()
	reins, note := rig.NewHome(t, rig.Environ(t), "").Serve(), rig.WriteFile(t, "draft.txt", "")
	id := reins.Submit(privately(t, launchStep("mousepad", note), awaitWindowStep("draft.txt"), rig.Type("unsaved")))
	page := reins.Browse(id)
	reins.Ended(id, "completed")
	page.Shows("#outcome", "draft.txt", "would not close")
	page.Shot("completed-with-a-note")
	rig.Equal(t, "its buttons", page.Text("#outcome .buttons"), "")
}

func TestThePageNamesAWorkerThatDidNotConfirmAStop(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	page := tm.ann.Browse("")
	page.Eval(`location.hash = "/fleet"`)
	id := tm.ann.queue(t, "bo", longWait)
	tm.ann.comesTo(t, id, "running")
	page.Place(`#fleet-tasks [data-action=stop]`)
	tm.bo.Daemon.Signal(syscall.SIGSTOP)
	defer tm.bo.Daemon.Signal(syscall.SIGCONT)
	tm.ann.person.Chord()
	page.Shows("#problem", "not confirmed by bo")
}
