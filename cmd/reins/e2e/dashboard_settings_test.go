package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// pressOn clicks an element itself and not its place, which moves as checks come in.
func pressOn(page *rig.Browser, selector string) {
	page.Place(selector)
	page.Eval(fmt.Sprintf(`$(%q).click()`, selector))
}

// typeOver types text over what a field holds.
func typeOver(page *rig.Browser, field, text string) {
	page.Place(field)
	page.Eval(fmt.Sprintf(`($(%q).focus(), $(%[1]q).select())`, field))
	page.Type(text)
}

// submitWith types into a field, and presses its form's button.
func submitWith(page *rig.Browser, field, text string) {
	typeOver(page, field, text)
	pressOn(page, "form:has("+field+") button")
}

func removeEntry(page *rig.Browser, name string) {
	pressOn(page, `[aria-label="Remove `+name+`"]`)
	pressOn(page, "#really-remove")
}

// auditSection audits the page with a section in view.
func auditSection(page *rig.Browser, name string) {
	page.Eval(`(window.onresize = () => $("#settings-` + name + `").scrollIntoView())()`)
	page.Audit("settings-" + name)
}

func TestKeysAndServersAreSetUpOnThePage(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	model := modeltest.Start(t, finished, finished)
	r := rig.NewHome(t, rig.Environ(t), "# mine\n")
	r.Env = append(r.Env, "ANTHROPIC_BASE_URL="+model.URL, "OPENAI_BASE_URL="+model.URL+"/v1", "OPENAI_API_KEY=sk-revoked-long-ago")
	page := r.Serve().Browse("/settings")
	page.Shows("#settings-keys", "Refused", "From OPENAI_API_KEY")
	submitWith(page, "#new-key", "sk-mistyped-key-123")
	page.Shows("#settings-keys .result", "refused the key", "not saved")
	rig.Missing(t, r.Home.Path("anthropic.key"))
	submitWith(page, "#new-key", modeltest.Key)
	page.Shows("#settings-keys li", "Works", "In a file")
	auditSection(page, "keys")
	removeEntry(page, "Anthropic")
	page.Shows("#settings-keys li", "No key")
	rig.Missing(t, r.Home.Path("anthropic.key"))

	page.Shows("#ollama-state", "does not answer")
	typeOver(page, "#ollama-url", model.URL)
	submitWith(page, "#default-model", "ollama/qwen3-vl")
	page.Shows("#ollama-state", "Ollama answers")
	pressOn(page, "#settings-servers summary")
	typeOver(page, "#server-model", "tiny")
	submitWith(page, "#server-url", model.URL+"/v1")
	page.Shows("#settings-servers li", "chat/tiny", "wants a key")
	pick(page, "#key-service", "chat")
	submitWith(page, "#new-key", modeltest.Key)
	page.Shows("#settings-servers li", "Answers")
	rig.Equal(t, "config.yaml", rig.MustRead(t, r.Home.ConfigPath()),
		fmt.Sprintf("# mine\nmodel: ollama/qwen3-vl\nollama_url: %s\nmodels:\n  chat/tiny:\n    url: %[1]s/v1\n", model.URL))

	pressOn(page, "#settings-mcp summary")
	typeOver(page, "#mcp-name", "notes")
	typeOver(page, "#mcp-target", "notes-server")
	submitWith(page, "#mcp-variables", "NOTES_TOKEN=a-token-for-notes")
	pressOn(page, `[aria-label="Turn off notes"]`)
	page.Shows("#settings-mcp li", "Off", "notes-server · with NOTES_TOKEN")
	pressOn(page, `[aria-label="Change notes"]`)
	typeOver(page, "#mcp-args", "--key\ranother-token")
	auditSection(page, "mcp")
	held := page.Eval(`JSON.stringify([sessionStorage, localStorage]) + document.body.innerHTML`) + r.HTTP("GET", "/api/settings", "").Body + r.HTTP("GET", "/api/settings/checks", "").Body
	for _, secret := range []string{modeltest.Key, "sk-revoked", "a-token-for-notes", "another-token"} {
		rig.Equal(t, "the page or the API has "+secret, strings.Contains(held, secret), false)
	}
	pressOn(page, "#save-mcp")
	page.Shows("#settings-mcp li", "notes-server --key …")
	rig.Contains(t, rig.MustRead(t, r.Home.ConfigPath()), "NOTES_TOKEN: a-token-for-notes", "disabled: true", `args: ["--key", another-token]`)

	pressOn(page, "#new")
	typeOver(page, "#profile", "work")
	typeOver(page, "#goal", "Go")
	pressOn(page, "#start")
	page.Shows("#now-status", "Completed")
	page.Shows("#task-facts", "ollama/qwen3-vl")
}

func TestChordsAndLimitsTakeEffectFromThePage(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := unservedDesk(t, "hotkeys:\n  - ctrl+alt+esc   # as ever\n\nring_delay: 400ms  # slow eyes\n")
	page := d.Serve().Browse("/settings")
	pressOn(page, `[aria-label="Remove Ctrl+Alt+Esc"]`)
	page.Shows("#settings-chords .result", "must be a stop chord")
	submitWith(page, "#new-chord", "ctrl+alt+a")
	page.Shows("#settings-chords li + li", "Ctrl+Alt+A", "Armed")
	pressOn(page, `[aria-label="Remove Ctrl+Alt+Esc"]`)
	page.Shows("#settings-chords", "still stops everything")
	page.Shows("#hotkey", "Ctrl+Alt+A")

	submitWith(page, "#ring-delay", "100ms")
	page.Shows("#settings-limits .result", "The ring's delay is 100ms", "never lowered")
	auditSection(page, "chords")
	typeOver(page, "#ring-delay", "1s")
	page.Reload()
	page.Until(`$("#ring-delay").value === "1s"`)
	d.Configure(rig.MustRead(t, d.Home.ConfigPath()) + "# added by hand\n")
	pressOn(page, "#save-limits")
	page.Shows("#settings-limits .result", "Saved")
	rig.Equal(t, "config.yaml", rig.MustRead(t, d.Home.ConfigPath()), "hotkeys:\n  # as ever\n  - ctrl+alt+a\n\nring_delay: 1s  # slow eyes\n# added by hand\n")

	id := d.Script(longWait)
	d.Await(id, store.StepStarted)
	d.person.Tap(rig.Ctrl, rig.Alt, rig.KeyA)
	d.Ended(id, "stopped/user_stop")

	d.Configure("ring_delay: 1ms\n")
	page.Reload()
	page.Shows("#settings-problem", "never lowered")
	page.Shows("#settings-doctor", "Broken")
	rig.Equal(t, "the limits of a file that cannot be read", page.Text("#settings-limits"), "")
	page.Audit("settings-broken")
}

func TestProfilesAndStartAtLoginOnThePage(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	account := t.TempDir()
	r := rig.NewHome(t, append(rig.Environ(t), "XDG_CONFIG_HOME="+account), "").Serve()
	id := r.Submit(agent.Request{Desktop: "private", Profile: "work", Script: rig.Steps(t, "windows:", longWait)})
	r.Await(id, store.StepFinished)
	page := r.Browse("/settings")
	removeEntry(page, "work")
	page.Shows("#settings-profiles .result", "is using the profile work")
	page.Shows("#settings-doctor", "Private desktops", "Works", "save an API key in Settings", "choose a private desktop")
	rig.Equal(t, "a command on the page", strings.Contains(page.Text("#settings"), "`reins"), false)
	r.StopAll()
	r.Ended(id, "stopped/user_stop")
	pressOn(page, `[aria-label="Remove work"]`)
	auditSection(page, "profiles")
	// The task's desktop closes a moment after its run has ended.
	rig.Eventually(t, "the profile's removal", func() bool { return r.HTTP("DELETE", "/api/profiles/work", "").Status == 200 })
	rig.Missing(t, r.Home.Path("profiles/work"))
	rig.Equal(t, "a name that is a path", r.HTTP("DELETE", "/api/profiles/..%2Fprofiles", "").Status, 404)

	entry := filepath.Join(account, "autostart", "reins.desktop")
	pressOn(page, "#start-at-login")
	page.Shows("#settings-login .result", "next login")
	rig.Contains(t, rig.MustRead(t, entry), string(r.Home))
	page.Until(`$("#start-at-login").checked`)
	pressOn(page, "#start-at-login")
	page.Shows("#settings-login .result", "no longer")
	rig.Missing(t, entry)
}

func TestATaskCannotChangeTheSettings(t *testing.T) {
	t.Parallel()
	d := leftRecorder(t)
	page := d.BrowseOn(d.screen, "/settings")
	page.Until(`$("#budget-steps").value && $("#ollama-state").textContent && $("#hotkey").textContent`) // nothing moves after these
	typeOver(page, "#budget-steps", "999999")
	at := page.OnScreen("#save-limits")
	d.Complete(fmt.Sprintf("click: {x: %d, y: %d}", at.X, at.Y))
	page.Shows("#settings-limits .result", "itself has just clicked or typed")

	change := rig.WriteFile(t, "change.mjs", fmt.Sprintf(`
		const body = JSON.stringify({values: [{name: "budgets.steps", was: "2000", value: "999999"}]});
		const answer = await fetch("%s/api/settings", {method: "POST", body, headers: {Authorization: "Bearer %s", "Content-Type": "application/json"}});
		console.log(answer.status, await answer.text());`, d.Info.URL, d.Info.Token))
	rig.Contains(t, d.Complete("shell: {command: node " + change + "}").Steps[0].Output, "403", "a task cannot change the settings")
	rig.Missing(t, d.Home.ConfigPath())
	rig.Contains(t, rig.Command(t, d.Env, "node", change).Begin().Succeed(), "200", "999999")
}

func TestTheHistoryKeepsItsRowsAndIsSearchedByWords(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r := rig.NewHome(t, rig.Environ(t), "")
	seedHistory(t, r, 120)
	page := r.Serve().Browse("")
	const rows = `$("#history").children.length`
	page.Place("#older")
	page.Eval(`$("#older").focus()`)
	page.Type(kb.Enter)
	page.Until(rows + ` === 100 && document.activeElement.textContent.includes("invoice 69")`)
	page.Type(kb.Enter)
	page.Until(`document.activeElement.id === "task-title"`)

	r.Daemon.End()
	page.Shows("#offline", "connection to reins is lost")
	log, err := store.Open(t.Context(), r.Home.Path("reins.db"), store.Options{})
	rig.Must(t, err)
	rig.Must(t, log.CreateTask(store.Task{ID: "new", Title: "The quarterly zebrafish report"}, []byte("{}"), ""))
	rig.Must(t, log.Close())
	r.Serve()
	page.Shows("#signed-out", "not signed in")
	page.Audit("signed-out")
	other := page.NewWindow(r.Info.URL + "/api/tasks")
	other.Shows("#signed-out", "Open dashboard")
	other.SignIn(r, "")
	page.Shows("#history", "zebrafish")
	rig.Equal(t, "the rows after reconnecting", page.Eval(rows), "100")

	typeOver(page, "#search", "report quarterly")
	page.Until(rows + ` === 1`)
	listed := r.CLI("ls", "quarterly", "report").Succeed()
	rig.Equal(t, "reins ls finds it alone", strings.Contains(listed, "zebrafish") && !strings.Contains(listed, "invoice"), true)
}
