package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func privately(t *testing.T, steps ...string) agent.Request {
	return agent.Request{Desktop: "private", Allow: []string{"input", "launch", "shell"}, Script: rig.Steps(t, steps...)}
}

func launchStep(command ...string) string {
	quoted := make([]string, len(command))
	for i, word := range command {
		quoted[i] = fmt.Sprintf("%q", word)
	}
	return fmt.Sprintf("launch: {command: %s, args: [%s]}", quoted[0], strings.Join(quoted[1:], ", "))
}

func awaitWindowStep(title string) string {
	return fmt.Sprintf("wait: {for: {window: %q}, ms: 90000}", title)
}

// slowApplications gives LibreOffice and Chromium time to start on busy cores.
const slowApplications = "clocks: {step: 3m}"

var chromium = []string{"chromium", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--disable-component-update"}

// awaitSteps waits until a task has begun that many steps.
func awaitSteps(t *testing.T, reins *rig.Reins, id string, count int) {
	t.Helper()
	for n := 1; n <= count; n++ {
		rig.Eventually(t, fmt.Sprint("step ", n), func() bool { return len(reins.Events(id, store.StepStarted)) >= n })
	}
}

func TestApplicationsHandNoWorkToOrFromAPrivateDesktop(t *testing.T) {
	rig.Slow(t)
	for name, app := range map[string]struct {
		command            []string
		extension, content string
	}{
		"Writer":   {[]string{"soffice", "--writer", "--nologo"}, ".txt", "%s"},
		"Chromium": {slices.Concat(chromium, []string{"--no-first-run", "--new-window"}), ".html", "<title>%s</title>"},
	} {
		t.Run(name, func(t *testing.T) {
			screen := rig.NewScreen(t)
			reins := rig.NewHome(t, screen.Env, slowApplications).Serve()
			open := func(title string) []string {
				return append(slices.Clone(app.command), rig.WriteFile(t, title+app.extension, fmt.Sprintf(app.content, title)))
			}
			goOn := filepath.Join(t.TempDir(), "go-on")
			id := reins.Submit(privately(t, launchStep(open("launched")...), awaitWindowStep("launched"),
				shellStep(fmt.Sprintf("until [ -e '%s' ]; do sleep 0.1; done; '%s' &", goOn, strings.Join(open("commanded"), "' '"))),
				awaitWindowStep("commanded"), "windows:", longWait))
			awaitSteps(t, reins, id, 3)

			// The private copy is running, and must not take the person's document.
			own := open("personal")
			screen.Start(own[0], own[1:]...)
			screen.AwaitWindow("personal")
			rig.Must(t, os.WriteFile(goOn, nil, 0o600))
			awaitSteps(t, reins, id, 6)
			rig.Equal(t, "the person's document is on the private desktop", strings.Contains(reins.Task(id).Steps[4].Output, "personal"), false)
			reins.CLI("stop", id).Succeed()

			// Now only the person's copy is, and must not take the task's.
			id = reins.Submit(privately(t, launchStep(open("second")...), awaitWindowStep("second")))
			rig.Eventually(t, "the task", func() bool {
				for _, request := range reins.Approvals() {
					reins.Answer(request, hitl.Task)
				}
				return len(reins.Events(id, store.StepFinished)) == 2
			})
			rig.Equal(t, "what was left unfinished", reins.Ended(id, "completed").Detail, "")
			for _, title := range []string{"launched", "commanded", "second"} {
				rig.Equal(t, title+" is on the person's screen", strings.Contains(screen.Titles(), title), false)
			}
		})
	}
}

func TestCommandsOnAPrivateDesktopFindThePersonsSettingsAndFiles(t *testing.T) {
	t.Parallel()
	home := rig.ShortTempDir(t)
	for path, content := range map[string]string{".config/git/config": "[user]\nname = Ann", ".ssh/config": "Host work", ".config/editor/open": "mine"} {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(home, path)), 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(home, path), []byte(content), 0o600))
	}
	longTemp := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	rig.Must(t, os.Mkdir(longTemp, 0o700))
	reins := rig.NewHome(t, append(rig.Environ(t), "HOME="+home, "TMPDIR="+longTemp, "XDG_RUNTIME_DIR="+longTemp), "").Serve()
	id := reins.Submit(privately(t,
		shellStep(`git config user.name; cat ~/.ssh/config; echo made > ~/made; test ! -e "$XDG_CONFIG_HOME/editor"`),
		shellStep(`printf '%s\n' "$XDG_CONFIG_HOME" "$XDG_DATA_HOME" "$XDG_CACHE_HOME" "$XDG_RUNTIME_DIR" "$TMPDIR"`),
		shellStep(`dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetId`), longWait))
	awaitSteps(t, reins, id, 4)
	steps := reins.Task(id).Steps
	rig.Contains(t, steps[0].Output, "Ann", "Host work")
	folders := strings.Split(strings.TrimSpace(steps[1].Output), "\n")
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	rig.Equal(t, "its folders", len(slices.DeleteFunc(slices.Clone(folders), func(path string) bool { return !exists(path) })), 5)

	reins.Daemon.Signal(syscall.SIGKILL)
	rig.Eventually(t, "its folders to go after a crash", func() bool { return !slices.ContainsFunc(folders, exists) })
	rig.Equal(t, "the person's new file", rig.ReadFile(filepath.Join(home, "made")), "made\n")
	rig.Contains(t, rig.ReadFile(filepath.Join(home, ".config/git/config")), "Ann")
}

func TestAKeptProfileKeepsALogin(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "login", Value: "ann", MaxAge: 3600})
		fmt.Fprintf(w, "<title>Visitor [%s]</title>", r.Header.Get("Cookie"))
	}))
	defer site.Close()
	reins := rig.NewHome(t, rig.Environ(t), slowApplications).Serve()
	script := rig.WriteFile(t, "visit.yaml", rig.ScriptText(launchStep(append(slices.Clone(chromium), site.URL)...), awaitWindowStep("Visitor"), "windows:"))
	for _, want := range []string{"Visitor []", "Visitor [login=ann]"} {
		reins.CLI("run", "--script", script, "--allow", "launch", "--profile", "work").Succeed()
		rig.Contains(t, reins.Task(latestTask(t, reins).ID).Steps[2].Output, want)
	}
}

func TestOneRunAtATimeHoldsAProfile(t *testing.T) {
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "").Serve()
	with := func(profile string, steps ...string) string {
		request := privately(t, steps...)
		request.Profile = profile
		return reins.Submit(request)
	}
	look := shellStep(`cat "$XDG_CONFIG_HOME/login" || echo none`)
	first := with("work", shellStep(`echo ann > "$XDG_CONFIG_HOME/login"`), longWait)
	awaitSteps(t, reins, first, 2)
	second := with("work", look)
	rig.Contains(t, reins.Await(second, store.Notice).Text, "the profile work is in use")
	for _, other := range []string{"home", ""} {
		rig.Contains(t, reins.Ended(with(other, look), "completed").Steps[0].Output, "none")
	}
	rig.Contains(t, overHTTP(t, reins, "profile=work").call("screenshot", `{}`), "error: the profile work is in use")
	rig.Equal(t, "the second's status", reins.Task(second).Status, store.Queued)
	reins.CLI("stop", first).Succeed()
	rig.Contains(t, reins.Ended(second, "completed").Steps[0].Output, "ann")
	client := overStdio(t, reins, "--profile", "work", "--allow", "shell")
	rig.Contains(t, client.call("shell", `{"command":"cat \"$XDG_CONFIG_HOME/login\""}`), "ann")

	// Without its grant, a run must ask before it so much as looks.
	id := latestTask(t, reins).ID
	rig.Equal(t, "the revocation", reins.HTTP("DELETE", "/api/grants/"+id+"/profile:work", "").Status, 200)
	looked := client.begin(t.Context(), "screenshot", `{}`)
	request := reins.Asked(id)
	rig.Equal(t, "the scope", request.Scope, "profile:work")
	reins.Answer(request, hitl.Deny)
	rig.Contains(t, <-looked, "denied")

	script := rig.WriteFile(t, "look.yaml", rig.ScriptText("screenshot:"))
	refuses(t, reins.CLI("run", "--script", script, "--profile", "../work"), 2, "cannot name a profile")
}

func TestAWorkersCeilingBindsProfiles(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	id := tm.ann.Submit(agent.Request{On: "bo", Profile: "work", Script: rig.Steps(t, "screenshot")})
	rig.Contains(t, tm.ann.comesTo(t, id, "failed/error").Detail, "profile:work", "--fleet-allow")
}

// namedClient connects an MCP client that works on a private desktop.
func namedClient(t *testing.T, reins *rig.Reins, name string) mcpClient {
	bridge := rig.Command(t, reins.Env, rig.Binary, "mcp", "--desktop", "private", "--allow", "input,launch").Cmd
	bridge.Stdout = nil
	session, err := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: bridge}, nil)
	rig.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return mcpClient{session, t, bridge}
}

func TestTheLimitOnPrivateDesktopsBindsMCPClients(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	reins := rig.NewHome(t, rig.Environ(t), "private: {max: 1}\nclocks: {mcp_idle: 100ms}").Serve()
	ann, bo := namedClient(t, reins, "ann"), namedClient(t, reins, "bo")
	ann.call("launch", `{"command":"xterm","args":["-T","Kept"]}`)
	ann.call("wait", `{"for":{"window":"Kept"}}`)
	annsTask := latestTask(t, reins).ID
	rig.Contains(t, bo.call("screenshot", `{}`), "error: no private desktop is free", "private.max", "nothing was sent")
	task := reins.Submit(privately(t, "screenshot:"))
	rig.Contains(t, reins.Await(task, store.Notice).Text, "no private desktop is free", annsTask)
	rig.Contains(t, ann.call("windows", `{}`), "Kept")

	// Once she has left, her desktop makes room, and her log says so.
	rig.Must(t, ann.Close())
	reins.Ended(task, "completed")
	rig.Contains(t, fmt.Sprint(reins.Events(annsTask, store.Notice)), "was closed to make room")

	// Unsaved work does not, until the person says so.
	bo.call("launch", `{"command":"mousepad"}`)
	bo.call("wait", `{"for":{"window":"Mousepad"}}`)
	bo.call("type", `{"text":"unsaved"}`)
	rig.Must(t, bo.Close())
	task = reins.Submit(privately(t, "screenshot:"))
	rig.Eventually(t, "the refusal", func() bool { return strings.Contains(fmt.Sprint(reins.Events(task, store.Notice)), "would not close") })
	bo = namedClient(t, reins, "bo")
	rig.Contains(t, bo.call("windows", `{}`), "Mousepad")
	bosTask := latestTask(t, reins).ID
	rig.Equal(t, "the task's status", reins.Task(task).Status, store.Queued)
	rig.Must(t, bo.Close())
	reins.Ended(bosTask, "completed")
	reins.CLI("rm", bosTask).Succeed()
	reins.Ended(task, "completed")
}
