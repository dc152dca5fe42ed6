package e2e

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
)

// allTraces is all that reins has shown or stored of a task.
func (d desk) allTraces(t *testing.T, id string, commands ...*rig.Process) map[string]string {
	t.Helper()
	traces := map[string]string{"show": d.CLI("show", id).Succeed(), "ls": d.CLI("ls").Succeed(), "the page": d.CLI("export", id, "--html").Succeed()}
	for _, command := range append(commands, d.CLI("export", id)) {
		command.Code()
		traces[command.Args[1]] += command.Out.String() + command.Err.String()
	}
	maps.Copy(traces, rig.MustReadAll(t, d.Home.Path("reins.db*")))
	return traces
}

func leavesNoTrace(t *testing.T, traces map[string]string, parts ...string) {
	t.Helper()
	for place, text := range traces {
		for _, part := range parts {
			if at := strings.Index(strings.ToLower(text), strings.ToLower(part)); at >= 0 {
				t.Errorf("%s holds %q: %q", place, part, text[max(0, at-60):min(len(text), at+40)])
			}
		}
	}
}

func TestAScriptsSecretsLeaveNoTraceWhenEscapedOrCut(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	queries := make(chan url.Values, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		queries <- r.URL.Query()
		fmt.Fprint(w, "You asked for ", r.URL)
	}))
	defer site.Close()
	var lines []string
	for n := range 40 {
		sum := sha512.Sum384([]byte{byte(n)})
		lines = append(lines, base64.StdEncoding.EncodeToString(sum[:]))
	}
	key, dir := strings.Join(lines, "\n"), t.TempDir()
	file := rig.WriteFile(t, "s.yaml", "name: "+strings.Repeat("x", 192)+" Qz7&w<hunter>\nsecrets: [token, amp, key]\n"+rig.ScriptText(
		`web_fetch: {url: "`+site.URL+`/?t={{token}}"}`,
		`write_file: {path: `+dir+`/key, content: "{{key}}"}`,
		`shell: {command: 'head -c 16370 /dev/zero | tr "\0" " "; echo "$id"; head -c 99999 /dev/zero | tr "\0" " "', env: {id: "{{key}}"}}`,
		`shell: {command: 'echo "$K" | while read line; do echo "$line"; sleep 0.01; done; echo "$status"', env: {K: "{{key}}", status: "{{amp}}"}}`))
	d.Env = append(d.Env, "REINS_SET_TOKEN=Ab+c/d==", "REINS_SET_AMP=Qz7&w<hunter>", "REINS_SET_KEY="+key)
	run := d.CLI("run", "--script", file, "--allow", "shell,net,net:127.0.0.1,files:"+dir)
	run.Succeed()
	rig.Equal(t, "what the site got", (<-queries).Get("t"), "Ab+c/d==")
	rig.Equal(t, "the file", rig.ReadFile(dir+"/key"), key)
	task := d.Task(latestTask(t, d.Reins).ID)
	rig.Equal(t, "what the command got", lastStep(task).Output, "[secret]\n[secret]\n")
	leavesNoTrace(t, d.allTraces(t, task.ID, run), "Ab+c/d", "Ab%2Bc", "Qz7&", `Qz7\u`, "hunter", lines[0][:10], lines[20][:10], lines[39][50:])
}

func TestAKeyWithAnAmpersandLeavesNoTrace(t *testing.T) {
	t.Parallel()
	const key = "tvly-Zq81&<x>-0123456789"
	d := unservedDesk(t, "")
	d.Env = append(d.Env, "TAVILY_API_KEY="+key)
	d.Serve()
	run := d.CLI("run", "--allow", "input", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type("key: "+key))))
	run.Succeed()
	rig.Equal(t, "text", d.window.Text(), "key: "+key)
	leavesNoTrace(t, d.allTraces(t, latestTask(t, d.Reins).ID, run), "Zq81", "0123456789")
}

func TestADeletedTaskLeavesNoTrace(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	kept, deleted := d.Complete(rig.Type("kept")), d.Complete(rig.Type("my diagnosis"))
	d.CLI("rm", deleted.ID).Succeed()
	leavesNoTrace(t, d.allTraces(t, kept.ID), "diagnosis")
}

func TestAMarkIsNeverWrittenIntoAFile(t *testing.T) {
	t.Parallel()
	const settings = "role=administrator\nport=80\n"
	file := rig.WriteFile(t, "app.conf", settings)
	d, model := modelDesk(t, "")
	turns := []reply{
		calls(function("read_file", fmt.Sprintf(`{"path":%q}`, file))),
		calls(function("write_file", fmt.Sprintf(`{"path":%q,"content":"role=[secret]istrator\nport=81\n"}`, file))),
		calls(function("shell", fmt.Sprintf(`{"command":"echo role=\\[secret\\]istrator > %s"}`, file))),
		calls(function("edit_file", fmt.Sprintf(`{"path":%q,"old":"80","new":"81"}`, file))),
		finished,
	}
	model.Add(turns...)
	request := agent.Request{Script: rig.Steps(t, "subtask: {goal: Change the port}"), Allow: []string{"shell", "files:" + filepath.Dir(file)}}
	request.Secrets, request.Set = []string{"password"}, map[string]script.Text{"password": "admin"}
	d.Ended(d.Submit(request), "completed")
	rig.Contains(t, model.Seen()[1].Told, "role=[secret]istrator")
	rig.Contains(t, model.Seen()[2].Told, "withheld from you")
	rig.Equal(t, "the file", rig.ReadFile(file), "role=administrator\nport=81\n")

	// The same goes for an MCP client, in a later session too.
	keys := rig.WriteFile(t, ".env", "KEY="+modeltest.Key)
	allow := "allow=" + url.QueryEscape("files:"+filepath.Dir(keys))
	write := fmt.Sprintf(`{"path":%q,"content":"[secret]"}`, keys+".ini")
	rig.Equal(t, "before anything was masked", overHTTP(t, d.Reins, allow).call("write_file", write), "Wrote 8 bytes")
	rig.Equal(t, "what it reads", overStdio(t, d.Reins, "--allow", "files:"+filepath.Dir(keys)).call("read_file", fmt.Sprintf(`{"path":%q}`, keys)), "KEY=[secret]")
	rig.Contains(t, overHTTP(t, d.Reins, allow).call("write_file", fmt.Sprintf(`{"path":%q,"content":"KEY=[secret]"}`, keys)), "error: ", "withheld")
	rig.Equal(t, "the file", rig.ReadFile(keys), "KEY="+modeltest.Key)
}

func TestASecretThatStandsInAStepByChanceHarmsNoContinueAndNoExport(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	failing, mend := untilFlag(t)
	file := rig.WriteFile(t, "s.yaml", "secrets: [pin]\n"+rig.ScriptText(`type: {text: "{{pin}}"}`, failing, `write_file: {path: `+dir+`/out, content: role=administrator}`))
	allow := "input,shell,files:" + dir
	rig.Equal(t, "exit code", d.CLI("run", "--script", file, "--set", "pin=admin", "--allow", allow).Code(), 1)
	id := latestTask(t, d.Reins).ID
	mend()
	d.CLI("say", id, "--step", "retry", "--set", "pin=admin", "--allow", allow).Succeed()
	rig.Equal(t, "the file", rig.ReadFile(dir+"/out"), "role=administrator")
	rig.Contains(t, d.CLI("export", id).Succeed(), "secrets: [pin]", `text: "{{pin}}"`, "content: role=administrator")
}

func TestTextThatAScriptCallsSecretIsMaskedBeforeItIsTyped(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	file := rig.WriteFile(t, "s.yaml", rig.ScriptText(`type: {text: "{{user}}"}`, `type: {text: Tr0ub4dor, secret: true}`))
	run := d.CLI("run", "--script", file, "--each", rig.WriteFile(t, "rows.csv", "user\nada\nbob\n"))
	rig.Eventually(t, "the request", func() bool { return strings.Contains(run.Err.String(), "reins approve") })
	id := latestTask(t, d.Reins).ID
	d.stopTask(t, id)
	leavesNoTrace(t, d.allTraces(t, id, run), "Tr0ub")
}
