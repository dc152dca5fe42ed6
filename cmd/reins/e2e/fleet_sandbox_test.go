package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

func TestAWorkerRequiresTheSandboxAndItsChangesAreKeptFromAfar(t *testing.T) {
	t.Parallel()
	old := rig.WriteFile(t, "old.txt", "before\n")
	folder := filepath.Dir(old)
	ann, bo := pair(t, nil, "--fleet-sandbox", "--fleet-allow", "shell,files:"+folder)
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText("shell: {command: 'echo after > old.txt; echo new > new.txt', cwd: "+folder+"}"))
	contents := func() string { return rig.ReadFile(old) + rig.ReadFile(filepath.Join(folder, "new.txt")) }
	rig.Contains(t, ann.CLI("fleet").Succeed(), "only in a sandbox")

	unconfined := ann.CLI("run", "--on", "bo", "--allow", "shell", "--script", script)
	rig.Equal(t, "exit code", unconfined.Code(), 1)
	rig.Contains(t, unconfined.Err.String(), "takes only tasks in a sandbox")
	beyond := ann.CLI("run", "--on", "bo", "--sandbox", "--allow", "files:"+os.TempDir(), "--script", script)
	rig.Equal(t, "exit code", beyond.Code(), 1)
	rig.Contains(t, beyond.Err.String(), "--fleet-allow")

	run := ann.CLI("run", "--on", "bo", "--sandbox", "--allow", "files:"+folder, "--script", script)
	run.Succeed()
	id := regexp.MustCompile(`reins keep (\w+)`).FindStringSubmatch(run.Err.String())[1]
	rig.Equal(t, "the files before the keep", contents(), "before\n")
	rig.Contains(t, ann.CLI("changes", id).Succeed(), "new.txt", "-before", "+after")

	bo.StopAll()
	refused := ann.CLI("keep", id)
	rig.Equal(t, "exit code of a keep on a stopped worker", refused.Code(), 1)
	rig.Contains(t, refused.Err.String(), "since a stop there")
	bo.CLI("resume").Succeed()

	ann.CLI("keep", id, old).Succeed()
	rig.Equal(t, "the files after one was kept", contents(), "after\n")
	ann.CLI("discard", id).Succeed()
	ann.CLI("undo", id).Succeed()
	rig.Equal(t, "the files after the undo", contents(), "before\n")
}
