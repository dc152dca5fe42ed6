//go:build chores

package chores

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// ledgerPage says Saved from the start. Each button answers in another way, and all stay in view.
const ledgerPage = `<!DOCTYPE html><meta charset=utf-8><title>Ledger</title><body style="height: 5000px"><p id=said>Saved as number 1</p>
<form method=post style="position: fixed; top: 60px"><button>Reload page</button>
<button type=button onclick="said.textContent = ''; setTimeout(() => said.textContent = 'Saved as number 1', 3000)">Clear</button>
<button type=button onclick="said.textContent = 'Saved as number ' + Date.now()">Count</button>
<button type=button onclick="scrollTo(0, 3000)">Down</button>
<button type=button onclick="scrollTo(0, 0)">Up</button>
<button type=button>Nothing</button></form>`

func TestAPagesOldMessageIsToldFromANewOne(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, ledgerPage) }))
	t.Cleanup(site.Close)
	d := newDesk(t, setting{size: plainSize})
	d.screen.Start("firefox-esr", "--profile", filepath.Dir(d.write("firefox/user.js", usedFirefox)), site.URL)
	d.screen.AwaitWindow("Ledger")
	run := func(limit int, buttons ...string) *rig.Process {
		steps := []string{"wait: {for: {name: Nothing}, ms: 60000}"}
		for _, button := range buttons {
			steps = append(steps, fmt.Sprintf("click: {element: {role: button, name: %s}}", button))
		}
		steps = append(steps, fmt.Sprintf("expect: {text: Saved, window: Ledger, new: true, ms: %d}", limit))
		return d.reins.CLI("run", "--allow", "input,screen", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(steps...)))
	}
	for _, buttons := range [][]string{{"Reload page"}, {"Clear"}, {"Count"}, {"Count"}, {"Down", "Reload page"}} {
		run(30000, buttons...).Succeed()
	}
	for _, buttons := range [][]string{{"Nothing"}, {"Down", "Up"}} {
		stale := run(1000, buttons...)
		rig.Equal(t, "exit code", stale.Code(), 1)
		rig.Contains(t, stale.Err.String(), "was there before it")
	}
}
