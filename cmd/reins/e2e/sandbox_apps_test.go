package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

func TestThunarATerminalAndLibreOfficeWorkInASandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t)
	c.Write("work/letter.txt", "Dear Ann\n")
	before := c.Snapshot("work")
	await := func(condition string) string { return "wait: {ms: 90000, for: {" + condition + "}}" }
	id, said := c.outputs(allowWork,
		"launch: {command: thunar, args: [work]}", await("window: work - Thunar"), await(`text: 1 folder`),
		"key: {keys: home}", "key: {keys: f2}", await("window: Rename"),
		"fill: {element: {role: field}, window: Rename, text: renamed}", "key: {keys: enter}", await("file: work/renamed/deep/b.txt"),
		"launch: {command: xterm, args: [-T, Prompt, -e, sh]}", await("window: Prompt"),
		rig.Type("soffice --headless --convert-to odt --outdir work work/letter.txt; echo done > /tmp/done; exit\n"), await("file: /tmp/done"),
		"launch: {command: soffice, args: [work/letter.odt]}", await("window: letter.odt"), await("text: Dear Ann"),
		rig.Type("Hello, "), "key: {keys: ctrl+s}",
		commandStep("until python3 -c 'import zipfile; assert b\"Hello\" in zipfile.ZipFile(\"work/letter.odt\").read(\"content.xml\")' 2>/dev/null; do sleep .2; done"),
		"read_file: {path: work/letter.odt}")
	rig.Contains(t, said[len(said)-1], "Hello, Dear Ann")
	rig.Equal(t, "requests", len(c.Events(id, store.ApprovalRequested)), 0)
	rig.Equal(t, "the real folder", c.Snapshot("work"), before)
	rig.Equal(t, "the changes", c.waiting(id), "added work/letter.odt, renamed work/renamed/deep/b.txt")
}

func TestTheBrowserUploadsAndDownloadsInASandbox(t *testing.T) {
	t.Parallel()
	c, site := newConfined(t), newWidgetSite(t)
	before := c.Snapshot("work")
	id, _ := c.outputs(allowWork+",net,net:127.0.0.1",
		commandStep("printf drafted > work/receipt.txt"),
		fmt.Sprintf("browser: {action: navigate, url: %q}", site.URL+"/pages/files.html"),
		"browser: {action: click, name: Report, save_to: work/}",
		"browser: {action: upload, name: Receipt, path: work/receipt.txt}",
		"browser: {action: click, name: Send}", "browser: {action: wait, text: Received}",
		`wait: {for: {file: work/report.csv, equals: "a,b\n"}}`)
	rig.Contains(t, strings.Join(site.received, "\n"), "drafted")
	rig.Equal(t, "the real folder", c.Snapshot("work"), before)
	rig.Equal(t, "the changes", c.waiting(id), "added work/receipt.txt, added work/report.csv")
}

func TestAKeptProfileKeepsItsLoginsInASandbox(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/login" {
			http.SetCookie(w, &http.Cookie{Name: "member", Value: "ann"})
		}
		fmt.Fprint(w, "Cookies: ", r.Header.Get("Cookie"))
	}))
	t.Cleanup(site.Close)
	c := newConfined(t)
	visit := func(path string) string {
		steps := rig.Steps(t, fmt.Sprintf("browser: {action: navigate, url: %q}", site.URL+path))
		return c.Ended(c.Submit(agent.Request{Script: steps, Sandbox: true, Profile: "club", Allow: []string{"net", "net:127.0.0.1"}}), "completed").Steps[0].Output
	}
	visit("/login")
	rig.Contains(t, visit("/"), "member=ann")
	undo := c.CLI("undo", latestTask(t, c.Reins).ID)
	undo.Code()
	rig.Contains(t, undo.Out.String()+undo.Err.String(), "the kept profile club", "connected to "+site.Listener.Addr().String())
}
