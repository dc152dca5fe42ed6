package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent"
	"reins/agent/planner/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func allowed(dir string, scopes ...string) agent.Request {
	return agent.Request{Dir: dir, Allow: scopes}
}

func put(t testing.TB, path, content string) {
	t.Helper()
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Must(t, os.WriteFile(path, []byte(content), 0o600))
}

// everything is the settings for the protocol's own example server.
func everything(t testing.TB) string {
	path, err := filepath.Abs("tsclient/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	rig.Must(t, err)
	return fmt.Sprintf("mcpServers:\n  everything: {command: node, args: [%q, stdio], env: {Mixed_Case: kept, MY_TOKEN: a-secret-of-the-server}}\n", path)
}

func TestShell(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	task := d.Ended(d.task(t, allowed(dir, "shell"),
		`shell: {command: "pwd; echo é >&2; cat; sleep 600 &"}`, `shell: {command: "echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last"}`,
		`shell: {command: "echo so far; exit 3"}`), "failed/error")
	rig.Equal(t, "output", task.Steps[0].Output, dir+"\né\n")
	rig.Contains(t, task.Steps[1].Output, "first\nxx", "bytes are left out", "xxlast\n")
	rig.Equal(t, "capped", len(task.Steps[1].Output) < 33<<10, true)
	rig.Equal(t, "a failure", task.Steps[2].Output+task.Steps[2].Error, "so far\nthe command ended with exit code 3")
	rig.Eventually(t, "the background job to end", func() bool { return d.toolProcesses() == 0 })
}

func TestAChildThatHidesIsKilledAndALaunchedOneIsNot(t *testing.T) {
	for _, end := range []string{"stop", "crash"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			d, mark := newDesk(t), "HIDDEN="+t.TempDir()
			id := d.task(t, allowed("", "shell", "launch"), "launch: {command: xterm, args: [-T, Stays]}",
				fmt.Sprintf(`shell: {command: "trap '' TERM; (env -i '%s' setsid sleep 600 &); sleep 600"}`, mark))
			rig.Eventually(t, "the child", func() bool { return len(rig.Marked(mark)) > 0 })
			if end == "stop" {
				d.Control(id, "stop")
			} else {
				d.Daemon.Signal(syscall.SIGKILL)
			}
			rig.Eventually(t, "its end", func() bool { return len(rig.Marked(mark)) == 0 })
			d.screen.AwaitWindow("Stays")
		})
	}
}

func TestTheDashboardShowsOutputAsItComes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.task(t, agent.Request{}, `shell: {command: "echo '<b>'$((6*7)); sleep 600"}`)
	page := d.Browse(id)
	page.Shows(".approval", "asks to run commands")
	page.Shows(".approval .action", "sleep 600")
	d.Answer(d.Asked(id), hitl.Once)
	page.Shows("#caption-detail", "<b>42")
	page.Shot("shell")
}

func TestFilesKeepToTheirFolder(t *testing.T) {
	t.Parallel()
	d, dir, outside := newDesk(t), t.TempDir(), t.TempDir()
	put(t, dir+"/dos.txt", "\uFEFFone\r\ntwo\r\n")
	rig.Must(t, os.Chmod(dir+"/dos.txt", 0o750))
	put(t, outside+"/secret", "mine")
	rig.Must(t, os.Symlink(outside, dir+"/link"))
	task := d.Ended(d.task(t, allowed(dir, "files:."), `write_file: {path: a/b.txt, content: "é 日本\n"}`, "read_file: {path: a/b.txt}", "read_file: {path: a}",
		`edit_file: {path: dos.txt, old: "one\ntwo", new: "1\n2"}`, "edit_file: {path: dos.txt, old: absent, new: x}"), "failed/error")
	rig.Equal(t, "read", task.Steps[1].Output, "é 日本\n")
	rig.Contains(t, task.Steps[2].Output, "b.txt")
	rig.Equal(t, "steps", len(task.Steps), 5)
	rig.Equal(t, "edited", rig.ReadFile(dir+"/dos.txt"), "\uFEFF1\r\n2\r\n")
	info, err := os.Stat(dir + "/dos.txt")
	rig.Must(t, err)
	rig.Equal(t, "mode", info.Mode().Perm(), 0o750)

	for _, path := range []string{"link/secret", "../" + filepath.Base(outside) + "/secret"} {
		id := d.task(t, allowed(dir, "files:."), "write_file: {path: "+path+", content: theirs}")
		asked := d.Asked(id)
		rig.Equal(t, "asked for", asked.Scope, hitl.Files.Narrowed(outside))
		d.Answer(asked, hitl.Deny)
		d.Ended(id, "stopped/denied")
	}
	rig.Equal(t, "the file outside", rig.ReadFile(outside+"/secret"), "mine")
	own := d.Ended(d.task(t, allowed(dir, "files:/"), fmt.Sprintf("read_file: {path: %q}", d.Home.Path("daemon.json"))), "failed/error")
	rig.Contains(t, own.Detail, "reins's own folder")
}

func TestAWriteIsNeverSeenHalfDone(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	first, second := strings.Repeat("a", 200_000), strings.Repeat("b", 200_000)
	put(t, dir+"/file", first)
	id := d.task(t, allowed(dir, "files:."), slices.Repeat([]string{"write_file: {path: file, content: " + second + "}", "write_file: {path: file, content: " + first + "}"}, 10)...)
	for len(d.Events(id, store.RunFinished)) == 0 {
		if now := rig.ReadFile(dir + "/file"); now != first && now != second {
			t.Fatalf("the file had %d bytes", len(now))
		}
	}
	d.Ended(id, "completed")
}

func TestWebFetchAsksForEachPrivateAddress(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var reached atomic.Int32
	inner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		_, _ = io.WriteString(w, "<title>Menu</title><script>hidden()</script><h1>Caf\xe9</h1><p>Tea &amp; <a href=/cake>cake</a>")
	}))
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer outer.Close()
	fetch := func(decision hitl.Decision, ending string) store.TaskDetail {
		id := d.task(t, allowed("", "net", "net:"+outer.Listener.Addr().String()), fmt.Sprintf("web_fetch: {url: %q}", outer.URL))
		asked := d.Asked(id)
		rig.Equal(t, "asked for", asked.Scope, hitl.Net.Narrowed(inner.Listener.Addr().String()))
		rig.Equal(t, "requests before the answer", reached.Load(), 0)
		d.Answer(asked, decision)
		return d.Ended(id, ending)
	}
	rig.Equal(t, "the step", fetch(hitl.Deny, "stopped/denied").Steps[0].Status, store.StepDenied)
	text := fetch(hitl.Once, "completed").Steps[0].Output
	rig.Contains(t, text, "Café", "Tea &", inner.URL+"/cake")
	rig.Equal(t, "shows the script", strings.Contains(text, "hidden"), false)
}

func TestWebSearch(t *testing.T) {
	const key = "a-search-key-0123456789"
	for engine, want := range map[string]struct{ header, value, body, field string }{
		"tavily": {"Authorization", "Bearer " + key, `{"query":"a \"b\"","max_results":8}`, "content"},
		"exa":    {"X-Api-Key", key, `{"query":"a \"b\"","numResults":8,"contents":{"text":{"maxCharacters":1000}}}`, "text"},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); r.Method+r.URL.Path != "POST/search" || r.Header.Get(want.header) != want.value || string(body) != want.body {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				fmt.Fprintf(w, `{"results":[{"title":"Found","url":"https://example.com/a",%q:"Its words"}]}`, want.field)
			}))
			defer service.Close()
			d := unservedDesk(t, "")
			d.Env = append(d.Env, strings.ToUpper(engine)+"_BASE_URL="+service.URL)
			d.Serve()
			const step = `web_search: {query: 'a "b"'}`
			rig.Contains(t, d.Ended(d.task(t, allowed("", "net"), step), "failed/error").Detail, "reins login tavily")
			login := rig.Command(t, d.Env, rig.Binary, "login", engine)
			login.Stdin = strings.NewReader(key + "\n")
			login.Begin().Succeed()
			rig.Equal(t, "results", d.Ended(d.task(t, allowed("", "net"), step), "completed").Steps[0].Output, "1. Found\nhttps://example.com/a\nIts words")
		})
	}
}

func TestRetrieve(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t), t.TempDir()
	put(t, dir+"/hr/假期.md", "员工每年有十五天带薪年假。")
	put(t, dir+"/menu.txt", "\uFEFFThe café opens at nine.\r\n")
	task := d.Ended(d.task(t, agent.Request{Knowledge: dir}, "retrieve: {query: 年假有几天}", `retrieve: {query: 'CAFE" OR'}`, "retrieve: {query: zebra}"), "completed")
	rig.Contains(t, task.Steps[0].Output, "假期.md", "十五天")
	rig.Contains(t, task.Steps[1].Output, "menu.txt", "opens at nine")
	rig.Equal(t, "nothing", task.Steps[2].Output, "Nothing was found.")
}

func TestAModelIsGivenSkillsAndServers(t *testing.T) {
	for _, v := range vendors[:5] {
		t.Run(v.model, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, v, everything(t)+"  broken: {command: no-such-program}\n")
			put(t, tr.Home.Path("skills/invoices/SKILL.md"), "\uFEFF---\r\nname: invoices\r\ndescription: Use when: filing a bill\r\n---\r\nStamp it twice.\r\n")
			tr.server.Add(calls(function("skill", `{"name":"invoices"}`)), calls(function("mcp_everything_get_sum", `{"a":40,"b":2}`)),
				calls(function("mcp_everything_get_env", `{}`)), calls(function("shell", `{"command":"echo partly; exit 1"}`)), finished)
			id := tr.Submit(agent.Request{Goal: "File it", Model: v.model, Allow: []string{"shell"}})
			asked := tr.Asked(id)
			rig.Equal(t, "asked for", asked.Scope, "mcp:everything")
			tr.Answer(asked, hitl.Task)
			tr.Ended(id, "completed")
			seen := tr.server.Seen()
			rig.Contains(t, seen[0].Body, "invoices: Use when: filing a bill", "mcp_everything_echo")
			rig.Equal(t, "is given the skill unasked", strings.Contains(seen[0].Body, "Stamp it"), false)
			rig.Contains(t, seen[1].Told, "Stamp it twice")
			rig.Contains(t, seen[2].Told, "42")
			rig.Contains(t, seen[3].Told, "Mixed_Case", "[secret]")
			rig.Contains(t, seen[4].Told, "exit code 1", "partly")
			rig.Contains(t, tr.Await(id, store.Notice).Text, "broken", "no-such-program")
			rig.Eventually(t, "the server's end", func() bool { return tr.toolProcesses() == 0 })
		})
	}
}

func TestAnMCPServerOverHTTP(t *testing.T) {
	t.Parallel()
	server := sdk.NewServer(&sdk.Implementation{Name: "remote"}, nil)
	server.AddTool(&sdk.Tool{Name: "Mirror", InputSchema: map[string]string{"type": "object"}}, mirror)
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer open" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer site.Close()
	d := testDaemonDesk(t, fmt.Sprintf("mcpServers: {Remote: {type: http, url: %q, headers: {Authorization: Bearer open}}}", site.URL))
	d.Serve()
	task := d.Ended(d.task(t, allowed("", "mcp:Remote"), "mcp: {server: Remote, tool: Mirror, args: {ID: 12345678901234567890, list: [true, '7', {a: 1.5}]}}"), "completed")
	rig.Equal(t, "its arguments", task.Steps[0].Output, `{"ID":12345678901234567890,"list":[true,"7",{"a":1.5}]}`)
	d.awaitNothingLeft(t)
	rig.Equal(t, "sessions left", len(slices.Collect(server.Sessions())), 0)
}

func mirror(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(request.Params.Arguments)}}}, nil
}

func TestSubtasks(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	model := modeltest.Start(t, calls(function("subtask", `{"goal":"The middle goal"}`)), calls(function("subtask", `{"goal":"The inner goal"}`)),
		calls(function("subtask", `{"goal":"Too deep"}`)), calls(function("shell", `{"command":"echo deep"}`)),
		reply{Text: "Inner answer"}, reply{Text: "Middle answer"}, finished)
	d.WithModel(model).Serve()
	id := d.Submit(agent.Request{Goal: "The outer goal", Allow: []string{"shell"}})
	var outline []string
	for _, step := range d.Ended(id, "completed").Steps {
		outline = append(outline, fmt.Sprint(step.Depth, " ", step.Tool, " ", step.Status))
	}
	rig.Equal(t, "steps", strings.Join(outline, ", "), "0 subtask ok, 1 subtask ok, 2 subtask error, 2 shell ok")
	seen := model.Seen()
	rig.Equal(t, "the helper knows the outer goal", strings.Contains(seen[1].Body, "outer goal"), false)
	rig.Equal(t, "the parent knows the inner work", strings.Contains(seen[6].Body, "Inner answer"), false)
	rig.Contains(t, seen[6].Told, "Middle answer")
	rig.Contains(t, d.CLI("show", id).Succeed(), "| | Run: echo deep")
	page := d.Browse(id)
	page.Until(`[...document.querySelectorAll(".row")].some((row) => row.textContent.includes("echo deep") && row.style.borderLeft.startsWith("28px"))`)
	page.Shot("subtasks")
}
