package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
)

func TestAnExportRepeatsAFailedCommandThatHadAnEffect(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shell := func(command string) reply {
		return calls(function("shell", fmt.Sprintf(`{"command":%q,"cwd":%q}`, command, dir)))
	}
	d, _ := modelDesk(t, "", shell("echo one >> out; exit 3"), calls(function("launch", `{"command":"no-such-program"}`)), shell("echo two >> out"), finished)
	id := d.Submit(agent.Request{Goal: "Count", Allow: []string{"shell", "launch"}})
	d.Ended(id, "completed")
	rig.Must(t, os.Remove(dir+"/out"))
	d.CLI("run", "--allow", "shell", "--script", rig.WriteFile(t, "s.yaml", d.CLI("export", id).Succeed())).Succeed()
	rig.Equal(t, "the file", rig.ReadFile(dir+"/out"), "one\ntwo\n")
}

func TestAnExportedTableHasItsStepsOnceAndNoRowsValues(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	failing, mend := untilFlag(t)
	file := rig.WriteFile(t, "s.yaml", "params: {end: .}\n"+rig.ScriptText(`type: {text: "{{city}}"}`, failing, `type: {text: "{{end}}"}`))
	rig.Equal(t, "exit code", d.CLI("run", "--script", file, "--allow", "input,shell", "--each", rig.WriteFile(t, "a.csv", "city\nRome\nOslo\n")).Code(), 1)
	id := latestTask(t, d.Reins).ID
	mend()
	d.carryOn(t, id, agent.FollowUp{Row: "retry"}, "completed")
	exported := d.CLI("export", id).Succeed()
	rig.Equal(t, "a row's value is in it", strings.Contains(exported, "Rome"), false)
	d.window.Forget()
	d.CLI("run", "--script", rig.WriteFile(t, "again.yaml", exported), "--allow", "input,shell", "--each", rig.WriteFile(t, "b.csv", "city\nLima\nBern\n")).Succeed()
	rig.Equal(t, "text", d.window.Text(), "Lima.Bern.")
}
