package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// reviewDesk is a daemon with no display, and a folder for its tasks to change.
type reviewDesk struct {
	*rig.Reins
	t      *testing.T
	folder string
}

func newReviewDesk(t *testing.T, settings string, files map[string]string) *reviewDesk {
	d := &reviewDesk{Reins: rig.NewHome(t, rig.Environ(t), settings).Serve(), t: t, folder: t.TempDir()}
	for name, text := range files {
		d.write(name, text)
	}
	return d
}

func (d *reviewDesk) path(name string) string { return filepath.Join(d.folder, name) }

func (d *reviewDesk) write(name, text string) {
	rig.Must(d.t, os.WriteFile(d.path(name), []byte(text), 0o644))
}

// holds lists the folder's files, each with its text.
func (d *reviewDesk) holds() string {
	entries, err := os.ReadDir(d.folder)
	rig.Must(d.t, err)
	var files []string
	for _, entry := range entries {
		files = append(files, entry.Name()+"="+strings.TrimSpace(rig.ReadFile(d.path(entry.Name()))))
	}
	return strings.Join(files, " ")
}

func (d *reviewDesk) inSandbox(keep bool, command string) string {
	step := fmt.Sprintf("shell: {command: %q}", command)
	return d.Submit(agent.Request{Script: rig.Steps(d.t, step), Sandbox: true, Keep: keep, Allow: []string{"files:" + d.folder}, Dir: d.folder})
}

// fails expects the exit code 1, and returns all that the command printed.
func (d *reviewDesk) fails(args ...string) string {
	d.t.Helper()
	command := d.CLI(args...)
	rig.Equal(d.t, "the exit code of "+args[0], command.Code(), 1)
	return command.Out.String() + command.Err.String()
}

func (d *reviewDesk) killAndRestart() {
	d.Daemon.Signal(syscall.SIGKILL)
	d.Daemon.Code()
	d.Serve()
}

func TestChangesAreReviewedKeptAndUndone(t *testing.T) {
	t.Parallel()
	d := newReviewDesk(t, "", map[string]string{"edit": "one\n", "gone": "two\n", "move": "three\n", "both": "four\n"})
	original := d.holds()
	file := rig.WriteFile(t, "tidy.yaml", rig.ScriptText(fmt.Sprintf("shell: {cwd: %q, command: %q}", d.folder,
		`echo more >> edit; rm gone; mv move moved; echo task > both; printf '\033[2J\n' > $'odd\e[1A\nadded    name'`)))
	run := d.CLI("run", "--sandbox", "--allow", "files:"+d.folder, "--script", file, "--json")
	var task store.Task
	rig.Must(t, json.Unmarshal([]byte(run.Succeed()), &task))
	rig.Contains(t, run.Err.String(), "5 changes waiting", "reins keep "+task.ID)
	rig.Equal(t, "the folder", d.holds(), original)

	d.killAndRestart()
	rig.Contains(t, d.CLI("ls").Succeed(), "completed (5 changes waiting)")
	rig.Contains(t, d.CLI("show").Succeed(), "reins changes "+task.ID)
	rig.Contains(t, d.fails("rm", task.ID), "keep or discard")
	rig.Equal(t, "the list as JSON", strings.ReplaceAll(d.CLI("changes", task.ID, "--json").Succeed(), d.folder, ""),
		`[{"path":"/gone","kind":"deleted"},{"path":"/moved","kind":"renamed","from":"/move"},{"path":"/both","kind":"changed"},`+
			`{"path":"/edit","kind":"changed"},{"path":"/odd\u001b[1A\nadded    name","kind":"added"}]`+"\n")
	d.Complete("wait: {ms: 0}") // a later task with no changes must not hide these
	list := d.CLI("changes").Succeed()
	rig.Contains(t, list, "deleted  "+d.path("gone")+"\nrenamed", "\n     one\n    +more\n")
	if strings.Contains(list, "\x1b") || strings.Contains(list, "\nadded    name") {
		t.Errorf("a name or a diff reaches the terminal as it is: %q", list)
	}

	keepOne := rig.Command(t, d.Env, rig.Binary, "keep", task.ID, "edit")
	keepOne.Dir = d.folder
	rig.Contains(t, keepOne.Begin().Succeed(), "Kept 1 change.")
	rig.Equal(t, "an empty selection", d.HTTP("POST", "/api/tasks/"+task.ID+"/keep", `{"paths":[]}`).Status, http.StatusBadRequest)
	d.write("both", "mine")
	rig.Contains(t, d.fails("keep", task.ID), d.path("both")+": it was changed outside the task", "Kept 3 changes, and left 1 alone", "1 change waiting")
	rig.Contains(t, d.holds(), "both=mine edit=one\nmore moved=three odd")

	rig.Contains(t, d.CLI("discard", task.ID).Succeed(), "Discarded 1 change")
	d.write("both", "four\n")
	if said := d.CLI("undo", task.ID).Succeed(); strings.Contains(said, "Cannot") {
		t.Errorf("the undo of a sandbox's commands says: %s", said)
	}
	rig.Equal(t, "the folder", d.holds(), original)
	d.CLI("rm", task.ID).Succeed()
	rig.Missing(t, d.Home.Path("drafts/"+task.ID))
	rig.Missing(t, d.Home.Path("undo/"+task.ID))
}

func TestKeepAppliesOnlyWhatACompletedTaskChanged(t *testing.T) {
	t.Parallel()
	d := newReviewDesk(t, "", map[string]string{"file": "old"})
	failed := d.Ended(d.inSandbox(true, "echo failed > file; exit 1"), "failed/error")
	rig.Equal(t, "the folder", d.holds(), "file=old")
	rig.Equal(t, "deleting the task", d.HTTP("DELETE", "/api/tasks/"+failed.ID, "").Status, http.StatusConflict)
	rig.Equal(t, "deleting it after a warning", d.HTTP("DELETE", "/api/tasks/"+failed.ID+"?discard=true", "").Status, http.StatusOK)

	d.Ended(d.inSandbox(true, "echo done > file"), "completed")
	rig.Equal(t, "the folder", d.holds(), "file=done")

	id := d.inSandbox(true, "echo late > file; touch began; sleep 600")
	rig.Eventually(t, "the task's change", func() bool { return strings.Contains(d.HTTP("GET", "/api/tasks/"+id+"/changes", "").Body, "began") })
	rig.Contains(t, d.fails("keep", id), "still live")
	d.write("file", "mine")
	d.CLI("stop", id).Succeed()
	rig.Equal(t, "what waits", d.Ended(id, "stopped/user_stop").WaitingChanges, 2)
	rig.Equal(t, "the folder", d.holds(), "file=mine")

	rig.Contains(t, d.Ended(d.inSandbox(true, "mkfifo pipe"), "failed/not_kept").Detail, d.path("pipe"))
	rig.Equal(t, "keep without a sandbox", d.HTTP("POST", "/api/tasks", `{"goal":"tidy","keep":true}`).Status, http.StatusBadRequest)
}

func TestATaskThatOutgrowsTheLimitLosesNothing(t *testing.T) {
	t.Parallel()
	d := newReviewDesk(t, "changes_max_mb: 1\n", nil)
	id := d.inSandbox(false, "echo early > note; head -c 2000000 /dev/zero > large; sleep 600")
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "size limit of 1 MiB")
	rig.Contains(t, d.fails("run", "--sandbox", "--allow", "files:"+d.folder, "--script", rig.WriteFile(t, "next.yaml", rig.ScriptText("shell: {command: ls}"))), "reins changes "+id)
	d.CLI("keep", id, d.path("note")).Succeed()
	d.CLI("discard", id).Succeed()
	rig.Equal(t, "the folder", d.holds(), "note=early")
	d.Ended(d.inSandbox(false, "true"), "completed")
}

func TestUndoTakesBackWhatFileToolsWroteAndNamesTheRest(t *testing.T) {
	t.Parallel()
	d := newReviewDesk(t, "", map[string]string{"edited": "one two", "later": "old"})
	rig.Must(t, os.Link(d.path("edited"), d.path("linked")))
	id := d.Submit(agent.Request{Allow: []string{"shell", "files:" + d.folder}, Dir: d.folder, Script: rig.Steps(t,
		"edit_file: {path: edited, old: one, new: first}", "edit_file: {path: edited, old: two, new: second}", "write_file: {path: new/deep/file, content: task}",
		"write_file: {path: later, content: task}", "read_file: {path: later}", "shell: {command: echo ran > trace}")})
	rig.Equal(t, "whether it can be undone", d.Ended(id, "completed").Undoable, true)
	d.killAndRestart()
	d.write("later", "mine")
	said := d.fails("undo", id)
	rig.Contains(t, said, d.path("later")+": it has been changed since", "it ran a program outside a sandbox:\n   6  ")
	rig.Equal(t, "the kinds of step that it names", strings.Count(said, "Cannot be taken back"), 1)
	rig.Equal(t, "the folder", d.holds(), "edited=one two later=mine linked=one two trace=ran")
}

// The moments are times, so what they hit varies; every outcome must be right. REINS_KILLS raises their number.
func TestAKilledDaemonLosesNoChange(t *testing.T) {
	t.Parallel()
	const files = 30
	before := map[string]string{}
	for n := range files {
		before[fmt.Sprint("old", n)] = strconv.Itoa(n)
	}
	d := newReviewDesk(t, "", before)
	original := d.holds()
	rounds, err := strconv.Atoi(os.Getenv("REINS_KILLS"))
	if err != nil {
		rounds = 2
	}
	random := rand.New(rand.NewPCG(1, 2))
	killSoon := func(within time.Duration) {
		time.Sleep(time.Duration(random.Int64N(int64(within))))
		d.killAndRestart()
	}
	const work = `for f in old*; do mv $f new${f#old}; done`
	for range (rounds + 1) / 2 {
		id := d.inSandbox(false, work)
		killSoon(300 * time.Millisecond)
		rig.Equal(t, "the folder after a kill in a run", d.holds(), original)
		d.CLI("discard", id).Succeed()

		id = d.Ended(d.inSandbox(false, work), "completed").ID
		asked, client := make(chan struct{}), d.Client
		go func() {
			defer close(asked)
			_, _ = client.Keep(t.Context(), id, nil) // the daemon is killed under it
		}()
		killSoon(60 * time.Millisecond)
		<-asked
		d.CLI("keep", id).Succeed()
		rig.Equal(t, "the folder after a kill in a keep", d.holds(), strings.ReplaceAll(original, "old", "new"))
		d.CLI("undo", id).Succeed()
		rig.Equal(t, "the folder after the undo", d.holds(), original)
	}
}

func TestTheDemoShowsTheSandbox(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "")
	rig.Contains(t, reins.CLI("demo").Succeed(), "still as it was: notes.txt, old.txt, scan1.txt, scan2.txt\n", "+Total: 200\n",
		"holds: invoice-2025-03-14.txt, invoice-2025-04-02.txt, notes.txt\n", "holds again: notes.txt, old.txt, scan1.txt, scan2.txt\n")
}
