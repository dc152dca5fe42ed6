package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
)

func pick(page *rig.Browser, selector, value string) {
	page.Until(`[...$("` + selector + `").options].some((option) => option.value === "` + value + `")`)
	page.Eval(`($("` + selector + `").value = "` + value + `", $("` + selector + `").dispatchEvent(new Event("change", {bubbles: true})))`)
}

func TestAChosenModelAndDesktopStayChosen(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const local, choices = "ollama/qwen3-vl:latest", `$("#model").value + " " + $("#desktop").value`
	model := modeltest.Start(t, finished)
	address, err := url.Parse(model.URL)
	rig.Must(t, err)
	var down atomic.Bool
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.NotFound(w, r)
		} else {
			httputil.NewSingleHostReverseProxy(address).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(ollama.Close)
	reins := rig.NewHome(t, rig.Environ(t), "").WithModel(model) // with no display
	reins.Env = append(reins.Env, "OLLAMA_HOST="+ollama.URL)
	page := reins.Serve().Browse("")
	sent := countRequests(page)
	page.Click("#setup-title")
	page.Click(`#local-models [data-key="` + local + `"]`)
	pick(page, "#desktop", "main")
	page.Click("#key")
	page.Type(modeltest.Key + kb.Enter)
	page.Until(`document.activeElement.id === "goal"`)
	rig.Equal(t, "after a key was saved", page.Eval(choices)+" "+sent(), local+" main keys")

	down.Store(true)
	page.Reload()
	page.Until(`$("#setup-title").textContent`)
	rig.Equal(t, "after a reload", page.Eval(choices), local+" main")
	page.Shows("#composer", "Ollama does not answer", "display")
	page.Shot("unavailable-choices")
	sent = countRequests(page)
	page.Click("#goal")
	page.Type("Go")
	page.Eval(`$("#composer").requestSubmit()`)
	rig.Equal(t, "Start", page.Eval(`$("#start").disabled`)+sent(), "true")

	other := page.NewWindow(reins.Info.URL)
	other.Until(choices + ` === "` + local + ` main"`)
	other.Eval(`$("#model").select()`)
	other.Type("openai/gpt-5.5")
	page.Reload()
	page.Until(`$("#setup-title").textContent`)
	rig.Equal(t, "after a choice in another tab", page.Eval(choices), local+" main")

	down.Store(false)
	pick(page, "#desktop", "private")
	page.Click("#goal")
	page.Type("Go")
	page.Click("#start")
	page.Shows("#task-facts", local, "Private desktop")
}

func TestAChosenWorkerStaysChosen(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	page := tm.ann.Browse("")
	pick(page, "#on", "lab")
	tm.server.Stop()
	page.Shows("#on-problem", "cannot be sent to lab")
	rig.Equal(t, "without the server", page.Eval(`$("#on").value + " " + $("#start").disabled`), "lab true")
	page.Reload()
	page.Shows("#composer", "cannot be sent to lab")
	page.Shot("unavailable-worker")
	tm.server.Start()
	page.Until(`$("#on").value === "lab" && !$("#start").disabled`)
}

func TestTheDeleteDialogEndsWithWhatItAsksAbout(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	kept, failed := d.Complete("windows:").ID, d.Unallowed("focus: {title: Nothing}", longWait)
	d.Ended(failed, "failed/error")
	page := d.Browse(kept)
	ask := func() {
		page.Eval(`location.hash = "` + failed + `"`)
		page.Shows("#now-status", "Failed")
		page.Click("#delete")
		page.Shows("#confirm-delete", "Delete")
	}
	ask()
	page.Shot("delete")
	rig.Equal(t, "Stop all can be clicked", page.Eval(`((r) => document.elementFromPoint(r.x + 9, r.y + 9).id)($("#stop-all").getBoundingClientRect())`), "stop-all")
	page.Eval("history.back()")
	page.Shows("#now-status", "Completed")
	rig.Equal(t, "the dialog after Back", page.Eval(`$("#confirm-delete").open`), "false")

	ask()
	rig.Equal(t, "the follow-up", d.HTTP("POST", "/api/tasks/"+failed+"/messages", `{"step":"skip"}`).Status, 201)
	page.Shows("#now-status", "Running")
	rig.Equal(t, "the dialog of a task that runs again", page.Eval(`$("#confirm-delete").open`), "false")
}
