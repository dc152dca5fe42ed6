package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// confined is an ordinary user's reins, with a folder ~/work to grant.
type confined struct {
	*rig.Account
	t testing.TB
}

const allowWork = "files:~/work"

func unservedConfined(t testing.TB) confined {
	c := confined{rig.NewAccount(t, ""), t}
	c.Write("work/a.txt", "a\n", "work/sub/deep/b.txt", "b\n", "private.txt", "the person's own\n")
	return c
}

func newConfined(t testing.TB) confined {
	c := unservedConfined(t)
	c.Serve()
	return c
}

// commandStep is the step that runs a command.
func commandStep(format string, args ...any) string {
	quoted, _ := json.Marshal(fmt.Sprintf(format, args...))
	return "shell: {command: " + string(quoted) + "}"
}

// begin starts steps in a sandbox. allow is a list with commas.
func (c confined) begin(allow string, steps ...string) string {
	c.t.Helper()
	return c.Submit(agent.Request{Script: rig.Steps(c.t, steps...), Sandbox: true, Allow: strings.Split(allow, ",")})
}

// outputs runs steps in a sandbox to their end, and returns what each said.
func (c confined) outputs(allow string, steps ...string) (id string, said []string) {
	c.t.Helper()
	id = c.begin(allow, steps...)
	for _, step := range c.Ended(id, "completed").Steps {
		said = append(said, strings.TrimSpace(step.Output))
	}
	return id, said
}

// waiting words a task's changes, in order, as in "added work/new.txt".
func (c confined) waiting(id string) string {
	c.t.Helper()
	var listed []struct{ Path, Kind string }
	rig.Must(c.t, json.Unmarshal([]byte(c.CLI("changes", id, "--json").Succeed()), &listed))
	var lines []string
	for _, change := range listed {
		lines = append(lines, change.Kind+" "+strings.TrimPrefix(change.Path, c.Folder+"/"))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func TestCommandsAndFileToolsShareASandboxsFiles(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	c.Write("work/invoice.pdf", invoicePDF, "script.yaml", rig.ScriptText(
		commandStep("cd work && echo made > by-command.txt && rm a.txt && echo scratch > /tmp/scratch.txt && echo lost > ~/lost.txt"),
		"read_file: {path: work/by-command.txt}",
		"write_file: {path: work/new/by-tool.txt, content: one}",
		"edit_file: {path: work/new/by-tool.txt, old: one, new: two}",
		commandStep("cat work/new/by-tool.txt"),
		"wait: {for: {file: work/new/by-tool.txt, equals: two}}",
		"read_file: {path: /tmp/scratch.txt}",
		"read_file: {path: work/invoice.pdf}",
		"read_file: {path: work}",
	))
	before := c.Snapshot("work")
	var task store.TaskDetail
	rig.Must(t, json.Unmarshal([]byte(c.CLI("run", "--json", "--sandbox", "--allow", "files:work", "--script", "script.yaml").Succeed()), &task))
	for step, want := range map[int]string{1: "made", 4: "two", 6: "scratch", 7: "Total due: 42", 8: "by-command.txt\ninvoice.pdf\nnew/\nsub/\n"} {
		rig.Contains(t, task.Steps[step].Output, want)
	}
	rig.Equal(t, "requests", len(c.Events(task.ID, store.ApprovalRequested)), 0)
	rig.Contains(t, task.Detail, "is lost", c.Path("lost.txt"))
	rig.Equal(t, "the real folder", c.Snapshot("work"), before)
	rig.Equal(t, "the changes", c.waiting(task.ID), "added work/by-command.txt, added work/new/by-tool.txt, deleted work/a.txt")
	rig.Missing(t, c.Path("lost.txt"))
}

func TestAPathOutsideASandboxsFoldersIsAClearError(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	c.Write("shelf/book.txt", "book\n")
	rig.Must(t, os.Symlink(c.Path("private.txt"), c.Path("work/old-link")))
	plant := commandStep("ln -s ~/private.txt work/link && ln -s ~ work/up && mkfifo work/pipe")
	for step, want := range map[string]string{
		"read_file: {path: private.txt}":                        "outside this sandbox",
		"read_file: {path: work/link}":                          "outside this sandbox",
		"read_file: {path: work/old-link}":                      "outside this sandbox",
		"read_file: {path: work/pipe}":                          "not a plain file",
		"write_file: {path: private.txt, content: x}":           "outside this sandbox",
		"write_file: {path: work/link, content: x}":             "outside this sandbox",
		"write_file: {path: work/up/new.txt, content: x}":       "outside this sandbox",
		"write_file: {path: work/../new.txt, content: x}":       "outside this sandbox",
		"edit_file: {path: shelf/book.txt, old: b, new: c}":     "read-only in this sandbox",
		"read_file: {path: state/reins/daemon.json}":            "reins's own folder",
		commandStep("echo x > shelf/book.txt"):                  "Read-only file system",
		"shell: {command: 'true', cwd: " + c.Folder + "/state}": "no folder",
	} {
		id := c.begin(allowWork+",read:~/shelf", plant, step)
		c.Await(id, store.RunFinished)
		task := c.Task(id)
		rig.Equal(t, step, task.Status, store.Failed)
		rig.Contains(t, task.Detail+task.Steps[1].Output, want)
	}
	rig.Equal(t, "the person's file", rig.MustRead(t, c.Path("private.txt")), "the person's own\n")
	rig.Equal(t, "the read-only file", rig.MustRead(t, c.Path("shelf/book.txt")), "book\n")
	rig.Missing(t, c.Path("new.txt"))
}

func TestASandboxsFolderKeepsTheNameThatItWasGrantedBy(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	const odd = `data/a: b\c "d"`
	c.Write(odd+"/in.txt", "in\n")
	rig.Must(t, os.Symlink(c.Path(odd), c.Path("short")))
	id, said := c.outputs("files:~/short,read:~/private.txt", commandStep("cat short/in.txt private.txt; touch data/beside 2>&1; true"), "write_file: {path: ~/short/out.txt, content: x}")
	rig.Contains(t, said[0], "in\nthe person's own\n", "Read-only file system")
	rig.Equal(t, "the changes", c.waiting(id), "added "+odd+"/out.txt")
}

func TestFoldersCanBeRenamedInASandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	c.Write("work/full/x", "", "work/other/y", "", "work/locked/inner/z", "z", "work/rename.py", `
import errno, os
def attempt(source, target):
    try:
        os.rename(source, target)
        return "ok"
    except OSError as failure:
        return errno.errorcode[failure.errno]
was = os.stat("sub")
print(attempt("sub", "full"), attempt("sub", "a.txt"), attempt("sub", "sub/deep/in"), attempt("sub", "/tmp/sub"), attempt("sub", "no/such"))
print(attempt("sub/", "moved"), attempt("locked", "unlocked"), os.stat("moved").st_mtime_ns == was.st_mtime_ns, oct(os.stat("unlocked/inner").st_mode))
`)
	rig.Must(t, os.Chmod(c.Path("work/locked/inner"), 0o555))
	t.Cleanup(func() { _ = os.Chmod(c.Path("work/locked/inner"), 0o755) })
	before := c.Snapshot("work")
	_, said := c.outputs(allowWork, commandStep("cd work && python3 rename.py && mv other moved/ && find . -type f | sort"))
	rig.Equal(t, "the renames", said[0], "ENOTEMPTY ENOTDIR EINVAL EXDEV ENOENT\nok ok True 0o40555\n"+
		"./a.txt\n./full/x\n./moved/deep/b.txt\n./moved/other/y\n./rename.py\n./unlocked/inner/z")
	rig.Equal(t, "the real folder", c.Snapshot("work"), before)
}

func TestARetryAndAContinuedTableGoOnInTheSameDraft(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	c.Write("rows.csv", "n\n1\n2\n3\n", "script.yaml", "params: {n: }\n"+rig.ScriptText(
		`shell: {command: 'test $N != 2 || test -e work/tried || { touch work/tried; exit 1; }; echo $N >> work/log; cat work/log', env: {N: "{{n}}"}}`))
	rig.Equal(t, "the first run's exit code", c.CLI("run", "--sandbox", "--allow", allowWork, "--script", "script.yaml", "--each", "rows.csv").Code(), 1)
	tasks, err := c.Client.Tasks(t.Context(), store.Page{Limit: 1})
	rig.Must(t, err)
	id := tasks[0].ID

	wider := c.CLI("run", "--continue", id, "--row", "retry", "--allow", "files:~")
	rig.Equal(t, "the exit code with one more folder", wider.Code() != 0, true)
	rig.Contains(t, wider.Err.String(), "cannot be added to a sandbox")

	c.CLI("run", "--continue", id, "--row", "retry").Succeed()
	steps := c.Ended(id, "completed").Steps
	rig.Equal(t, "the last row's view", strings.TrimSpace(steps[len(steps)-1].Output), "1\n2\n3")
	rig.Equal(t, "the changes", c.waiting(id), "added work/log, added work/tried")
	rig.Missing(t, c.Path("work/log"))
}

func TestAModelWorksInOneSandboxAcrossAQuestionAndASubtask(t *testing.T) {
	t.Parallel()
	shell := func(command string) modeltest.Reply {
		return calls(function("shell", fmt.Sprintf(`{"command":%q}`, command)))
	}
	model := modeltest.Start(t,
		shell("echo first > work/log; echo scratch > /tmp/kept"), calls(function("ask_user", `{"question":"Go on?"}`)),
		calls(function("subtask", `{"goal":"Add a line"}`)), shell("cat /tmp/kept >> work/log"), modeltest.Reply{Text: "Added"}, modeltest.Reply{Text: "Done"},
		shell("cat work/log; ls /tmp/kept"), modeltest.Reply{Text: "Done again"})
	c := unservedConfined(t)
	c.WithModel(model).Serve()
	id := c.Submit(agent.Request{Goal: "Write a log", Sandbox: true, Allow: []string{allowWork}})
	c.Ended(id, "needs_input")
	rig.Contains(t, model.Seen()[0].System, "You work in a sandbox", c.Path("work"))
	c.CLI("say", id, "Yes").Succeed()
	c.CLI("say", id, "Once more").Succeed()
	seen := model.Seen()
	rig.Contains(t, seen[len(seen)-1].Told, "first\nscratch\n", "No such file")
	rig.Equal(t, "the changes", c.waiting(id), "added work/log")
	rig.Equal(t, "requests", len(c.Events(id, store.ApprovalRequested)), 0)
}

func TestKeepingEndsTheSandboxOfATaskThatWaitsForAnAnswer(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, calls(function("shell", `{"command":"echo x > work/new"}`)), calls(function("ask_user", `{"question":"Go on?"}`)),
		calls(function("shell", `{"command":"cat work/new && xdotool getdisplaygeometry"}`)), modeltest.Reply{Text: "Done"})
	c := unservedConfined(t)
	c.WithModel(model).Serve()
	id := c.Submit(agent.Request{Goal: "Write a file", Sandbox: true, Allow: []string{allowWork}})
	c.Ended(id, "needs_input")
	rig.Contains(t, strings.Join(c.inside(), " "), "Xvfb")
	c.CLI("keep", id).Succeed()
	rig.Equal(t, "what is left of the sandbox", strings.Join(c.inside(), " "), "")
	rig.Equal(t, "the kept file", rig.MustRead(t, c.Path("work/new")), "x\n")
	c.CLI("say", id, "Yes").Succeed()
	rig.Contains(t, model.Seen()[3].Told, "x\n1280 800")
}

func TestAnMCPClientWorksInASandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	before := c.Snapshot("work")
	// Both clients have one name, by which a desktop outside a sandbox would be shared.
	for name, client := range map[string]mcpClient{
		"stdio": overStdio(t, c.Reins, "--sandbox", "--allow", "files:"+c.Path("work")),
		"http":  overHTTP(t, c.Reins, "sandbox=true&allow=files:"+c.Path("work")),
	} {
		rig.Equal(t, "the folder", client.call("shell", fmt.Sprintf(`{"cwd":"~/work","command":"touch %s; echo *"}`, name)), "a.txt "+name+" sub\n")
		rig.Contains(t, client.call("read_file", `{"path":"~/private.txt"}`), "error: ", "outside this sandbox")
		rig.Equal(t, "the screen", pictureOf(client.call("screenshot", `{}`)), seen)
		id := latestTask(t, c.Reins).ID
		rig.Equal(t, "the changes", c.waiting(id), "added work/"+name)
		rig.Equal(t, "the real folder", c.Snapshot("work"), before)

		// The client stays connected while the person reviews its work.
		c.CLI("discard", id).Succeed()
		c.Ended(id, "completed")
		rig.Contains(t, client.call("shell", `{"cwd":"~/work","command":"echo *"}`), "a new sandbox", "\na.txt sub\n")
	}
}

func TestAScriptOfCommandsIsCarriedOnInItsDraft(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	id := c.begin(allowWork, commandStep("echo one > ~/work/one.txt"), commandStep("false"), commandStep("cp ~/work/one.txt ~/work/two.txt"))
	c.Ended(id, "failed/error")
	c.CLI("say", id, "--step", "skip").Succeed()
	rig.Equal(t, "the changes", c.waiting(id), "added work/one.txt, added work/two.txt")
	rig.Contains(t, c.CLI("show", id).Succeed(), "A script, in a sandbox")
}
