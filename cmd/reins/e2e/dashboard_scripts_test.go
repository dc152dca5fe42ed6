package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store/library"
	"reins/tools/desktop"
	"reins/tools/picture"
)

func addScript(t *testing.T, r *rig.Reins, name, text string) {
	t.Helper()
	_, err := library.Open(r.Home).Create(name, []byte(text))
	rig.Must(t, err)
}

func savedScript(t *testing.T, r *rig.Reins, name string) string {
	t.Helper()
	saved, err := library.Open(r.Home).Read(name)
	rig.Must(t, err)
	return string(saved.Text)
}

func scriptNames(t *testing.T, r *rig.Reins) string {
	t.Helper()
	entries, err := library.Open(r.Home).List()
	rig.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return strings.Join(names, "|")
}

// startFromForm presses Start in the form that runs a script, and returns the task that opens.
func startFromForm(page *rig.Browser) string {
	page.Click("#run-start")
	page.Until(`!location.hash.startsWith("#/")`)
	return page.Eval(`location.hash.slice(1)`)
}

func valueField(within, name string) string {
	return fmt.Sprintf(`%s [data-parameter=%q]`, within, name)
}

func holdsNoSecret(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		rig.Equal(t, what+" holds "+secret, strings.Contains(text, secret), false)
	}
}

func TestAScriptIsPastedEditedRenamedDownloadedAndDeleted(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const text = "# mine\nname: Greet\nparams: {who: Ada}\nsteps:\n  - if:\n      when: {window: <b>Tip</b>}\n      then: [{key: {keys: esc}}]\n      else: [{key: {keys: tab}}]\n  - type: {text: \"Hi {{who}}\"}\n"
	r := rig.NewHome(t, rig.Environ(t), "").Serve()
	page := r.Browse("")
	downloads := page.AllowDownloads()
	page.Shows("#setup", "Welcome", "Record a chore")
	page.Fill("#goal", text+"  - type: {text: hunter22, secret: true}\n")
	page.Click("#pasted-open")
	page.Shows("#editor-problem", "Line 10", "keeps no password")
	holdsNoSecret(t, "the browser", page.Kept(), "hunter22")

	page.Fill("#editor-text", text+"  - clik: {x: 1}\n")
	page.Shows("#editor-problem", "Line 10", `"click"`)
	page.Reload()
	page.Click("#editor-line")
	rig.Equal(t, "the selection", page.Eval(`(({value, selectionStart, selectionEnd}) => value.slice(selectionStart, selectionEnd))($("#editor-text"))`), "  - clik: {x: 1}")
	page.Audit("script-import")
	page.Fill("#editor-text", text)
	page.Shows("#editor-sound", "4 steps")
	page.Click("#editor-save")
	page.Shows("#script-steps", "<b>Tip</b>", "Otherwise", "4.", "Hi {{who}}")
	rig.Equal(t, "the script", savedScript(t, r, "Greet"), text)

	const odd = `../<i>50% "off"?`
	page.Click("#script-rename")
	page.Type(odd + "\r")
	page.Shows("#script-title", odd)
	page.Click("#script-download")
	rig.Eventually(t, "the download", func() bool {
		files, _ := filepath.Glob(filepath.Join(downloads, "*.yaml"))
		return len(files) == 1 && rig.ReadFile(files[0]) == text
	})

	page.Click("#to-edit")
	page.Fill("#editor-text", text+"# on the page\n")
	saved, _ := library.Open(r.Home).Read(odd)
	_, err := library.Open(r.Home).Save(odd, saved.Version, []byte(text+"# elsewhere\n"))
	rig.Must(t, err)
	page.Reload()
	page.Shows("#editor-sound", "4 steps")
	page.Click("#editor-save")
	page.Shows("#editor-conflict", "changed or removed elsewhere")
	page.Shot("script-conflict")
	page.Click("#editor-copy")
	page.Shows("#script-title", odd+" (2)")
	rig.Equal(t, "both edits", savedScript(t, r, odd)+savedScript(t, r, odd+" (2)"), text+"# elsewhere\n"+text+"# on the page\n")

	page.Click("#script-delete")
	page.Audit("script-delete")
	rig.Equal(t, "before the answer", scriptNames(t, r), odd+"|"+odd+" (2)")
	page.Click("#script-really-delete")
	page.Shows("#script-entries", odd)
	rig.Equal(t, "after the answer", scriptNames(t, r), odd)
	rig.Equal(t, "tasks", strings.TrimSpace(r.HTTP("GET", "/api/tasks", "").Body), "[]")
	page.Audit("script-list")
}

// refusingLedger fails at the row whose name is in the file "refuse".
const refusingLedger = `params: {name: , city: Rome}
secrets: [code]
steps:
  - shell:
      command: 'test "$NAME" != "$(cat refuse)" && echo "$NAME $CITY $CODE" >> ledger'
      env: {NAME: "{{name}}", CITY: "{{city}}", CODE: "{{code}}"}
  - output: {entered: "{{name}}"}
`

func openLedger(t *testing.T, refused string) (r *rig.Reins, page *rig.Browser, dir string) {
	r, dir = rig.NewHome(t, rig.Environ(t), "").Serve(), filepath.Dir(rig.WriteFile(t, "refuse", refused))
	addScript(t, r, "Ledger", refusingLedger)
	page = r.Browse("/scripts/run/Ledger")
	page.Pick("#run-where", "main")
	page.Fill("#run-dir", dir)
	page.Click(`#run-allow [value="shell"]`)
	return r, page, dir
}

// allowAnew answers the request that a run must make, as it has no permission from an earlier one.
func allowAnew(t *testing.T, r *rig.Reins) {
	t.Helper()
	rig.Eventually(t, "a request for approval", func() bool { return len(r.Approvals()) == 1 })
	r.Answer(r.Approvals()[0], hitl.Task)
}

func TestATableIsRunPastAFailedRowAndRunAgain(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r, page, dir := openLedger(t, "Bob")
	downloads := page.AllowDownloads()
	page.Fill(valueField("#script-run", "code"), "s3cret-code")
	page.ChooseFiles("#script-run .table-file", rig.WriteFile(t, "people.csv", "People\n\nname;citty\nJ\xfcrgen;Bonn\nBob;Oslo\n=1+1;Bern\n"))
	page.Shows("#script-run .table-problem", "people.csv: line 4", "choose its encoding")
	page.Pick("#script-run .table-encoding", "windows-1252")
	page.Shows("#script-run .table-problem", `has "citty" but no "city"`, "type the value into its field")
	page.Fill(valueField("#script-run", "city"), "Lima")
	page.Shows("#script-run .preview", "3 rows", `name "Jürgen"`, "Columns not used: citty")
	rig.Equal(t, "a warning of a value that was typed", page.Eval(`$("#script-run .table-defaults").hidden`), "true")
	page.Audit("script-run")
	id := startFromForm(page)

	page.Shows("#row-text", "1 of 3 rows done, 1 failed")
	page.Shows("#outcome", "a secret, never kept")
	page.Click("#skip")
	page.Shows("#problem", "Type code again")
	page.Fill(valueField("#outcome", "code"), "other-code")
	page.Click("#row-progress summary")
	page.Shows("#row-progress tbody", "Done", "Failed", "Not begun", "name: Bob")
	page.Audit("script-rows")
	page.Click("#skip")
	allowAnew(t, r)
	page.Shows("#row-text", "2 of 3 rows done, 1 skipped")
	page.Shows("#now-status", "Completed")
	rig.Equal(t, "the ledger", rig.ReadFile(filepath.Join(dir, "ledger")), "Jürgen Lima s3cret-code\n=1+1 Lima other-code\n")
	page.Click("#output-csv")
	rig.Eventually(t, "the output", func() bool {
		return rig.ReadFile(filepath.Join(downloads, "reins-"+id+".csv")) == "entered\nJürgen\n'=1+1\n"
	})
	rig.Contains(t, r.HTTP("GET", "/api/tasks/"+id+"/rows?format=csv", "").Body, "\n2,skipped,name: Bob,", "\n3,done,")

	rig.Must(t, os.WriteFile(filepath.Join(dir, "refuse"), nil, 0o600))
	page.Click("#run-again")
	page.Shows("#script-run .preview", "The same 3 rows")
	rig.Equal(t, "the secret", page.Eval(`$('`+valueField("#script-run", "code")+`').value`), "")
	page.Fill(valueField("#script-run", "code"), "third-code")
	again := startFromForm(page)
	allowAnew(t, r)
	r.Ended(again, "completed")
	rig.Contains(t, rig.ReadFile(filepath.Join(dir, "ledger")), "Jürgen Lima third-code\nBob Lima third-code\n")
	holdsNoSecret(t, "what is kept", page.Kept()+r.HTTP("GET", "/api/tasks/"+id+"/again", "").Body+savedScript(t, r, "Ledger"), "s3cret-code", "other-code", "third-code")
}

func TestARetryAsksForASecretOrForTheTableThatHeldIt(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r, page, dir := openLedger(t, "Bob")
	table := rig.WriteFile(t, "people.json", `[{"name": "Ada", "code": "first-code"}, {"name": "Bob", "code": "second-code"}, {"name": "Cy", "code": "third-code"}]`)
	page.ChooseFiles("#script-run .table-file", table)
	page.Shows("#script-run .preview", "code [secret]")
	page.Shows("#script-run .table-defaults", "no column “city”, so every row will use “Rome”", "give its column that name")
	page.Shot("script-defaults")
	id := startFromForm(page)
	r.Ended(id, "failed/error")
	rig.Must(t, os.WriteFile(filepath.Join(dir, "refuse"), []byte("Di"), 0o600))
	page.Shows("#outcome", "The table held secrets")
	page.Click("#retry")
	page.Shows("#problem", "Choose the table again")
	page.ChooseFiles("#outcome .table-file", table)
	page.Shows("#outcome .preview", "3 rows")
	page.Shot("script-table-again")
	page.Click("#retry")
	allowAnew(t, r)
	page.Shows("#row-text", "3 of 3 rows done")
	r.Ended(id, "completed")

	page.Eval(`location.hash = "/scripts/run/Ledger"`)
	page.Fill(valueField("#script-run", "name"), "Di")
	page.Fill(valueField("#script-run", "code"), "wrong-code")
	id = startFromForm(page)
	allowAnew(t, r)
	r.Ended(id, "failed/error")
	rig.Must(t, os.WriteFile(filepath.Join(dir, "refuse"), nil, 0o600))
	page.Fill(valueField("#outcome", "code"), "fourth-code")
	page.Click("#retry")
	allowAnew(t, r)
	page.Shows("#now-status", "Completed")
	rig.Equal(t, "the ledger", rig.ReadFile(filepath.Join(dir, "ledger")), "Ada Rome first-code\nBob Rome second-code\nCy Rome third-code\nDi Rome fourth-code\n")

	rig.Must(t, os.WriteFile(filepath.Join(dir, "refuse"), []byte("Bbo"), 0o600))
	addScript(t, r, "Plain", strings.Replace(refusingLedger, "secrets: [code]\n", "", 1))
	page.Eval(`location.hash = "/scripts/run/Plain"`)
	page.Shows("#run-title", "Plain")
	page.Pick("#run-where", "main")
	page.Fill("#run-dir", dir)
	page.Fill(valueField("#script-run", "code"), "7")
	page.ChooseFiles("#script-run .table-file", rig.WriteFile(t, "bad.csv", "name\nEve\nBbo\n"))
	page.Shows("#script-run .preview", "2 rows")
	id = startFromForm(page)
	page.Shows(".approval", "rows 1 to 2")
	allowAnew(t, r)
	r.Ended(id, "failed/error")
	page.Shows("#outcome", "If you have mended the table")
	page.ChooseFiles("#outcome .table-file", rig.WriteFile(t, "mended.csv", "name\nEve\nBob\n"))
	page.Shows("#outcome .preview", "mended.csv")
	page.Shot("script-table-mended")
	page.Click("#retry")
	allowAnew(t, r)
	page.Shows("#row-text", "2 of 2 rows done")
	rig.Contains(t, rig.ReadFile(filepath.Join(dir, "ledger")), "fourth-code\nEve Rome 7\nBob Rome 7\n")
}

func TestAnImportedScriptTakesItsPictureAndIsRepairedInItsOwnText(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := unservedDesk(t, "")
	model := modeltest.Start(t, calls(call{Name: "type", Input: `{"text":"mended"}`}), finished)
	d.WithModel(model).Serve()
	d.window.Fill(image.Rect(50, 50, 80, 56), 0xff0000)
	d.window.Fill(image.Rect(50, 50, 56, 80), 0xff0000)
	var red []byte
	rig.Must(t, d.screen.Open().Capture(image.Rect(45, 45, 85, 85).Add(d.window.Place()), func(frame desktop.Frame) { red = picture.Encode(frame, frame.Area.Size()).Data }))

	page := d.Browse("/scripts/import")
	page.ChooseFiles("#editor-file", rig.WriteFile(t, "Press.yaml", "# mine\r\nsteps:\r\n  - click: {image: red.png}  # first\r\n  - click: {window: Gone, x: 5, y: 5, timeout_ms: 0}\r\n"))
	page.Shows("#editor-problem", "does not hold: red.png")
	page.Shot("script-pictures")
	page.ChooseFiles("#editor-images", rig.WriteFile(t, "red.png", string(red)))
	page.Shows("#editor-sound", "2 steps")
	page.Click("#editor-save")
	page.Click("#to-run")
	page.Click(`#run-allow [value="input"]`)
	page.Click("#run-more summary")
	page.Fill("#run-model", "anthropic/claude-haiku-5-5")
	d.Ended(startFromForm(page), "completed")
	rig.Equal(t, "what the window got", fmt.Sprint(len(d.window.Clicks()), d.window.Text()), "1mended")

	page.Click("#repair summary")
	page.Shows("#repair del", "Gone")
	page.Audit("script-repair")
	rig.Contains(t, savedScript(t, d.Reins, "Press"), "Gone")
	afterOwnInput()
	page.Click("#repair-apply")
	page.Shows("#script-steps", `Type "mended"`)
	rig.Contains(t, savedScript(t, d.Reins, "Press"), "# mine\n", "# first\n", "red.png: ")
}

func TestAModelsTaskIsRunAgainAndSavedWithAParameter(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := unservedDesk(t, "")
	typing := calls(call{Name: "type", Input: `{"text":"to Rome"}`}, call{Name: "type", Input: `{"text":" (Rome, Romeo) "}`})
	model := modeltest.Start(t, typing, finished, typing, finished)
	d.WithModel(model).Serve()
	d.Complete(clickSpot)
	page := d.Browse(d.Ended(d.Goal("Book a trip"), "completed").ID)
	page.Click("#run-again")
	page.Until(`$("#run-goal").value === "Book a trip"`)
	page.Shot("goal-again")
	afterOwnInput()
	id := startFromForm(page)
	allowAnew(t, d.Reins)
	d.Ended(id, "completed")

	page.Click("#save-as-script")
	page.Pick("#review-typed select", "parameter")
	page.Fill(".parameter-name", "city")
	page.Fill(".parameter-value", "Rome")
	page.Shows("#review-steps", "to {{city}}", "({{city}}, Romeo)")
	page.Shows("#review-typed li:last-child", "with the values of each run", "({{city}}, Romeo)")
	page.Shot("script-review-marks")
	afterOwnInput()
	page.Click("#review-save")
	page.Click("#to-run")
	page.Fill(valueField("#script-run", "city"), "Oslo")
	page.Click(`#run-allow [value="input"]`)
	d.Ended(startFromForm(page), "completed")
	rig.Equal(t, "the text", d.window.Text(), "to Rome (Rome, Romeo) to Rome (Rome, Romeo) to Oslo (Oslo, Romeo) ")
}

func TestARecordingIsReviewedSavedAndRunFromThePage(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := busDesk(t, fullHD)
	d.Serve()
	form := d.screen.Form("gtk")
	page := d.Browse("/scripts")
	page.Click("#to-recording")
	page.Click("#recording-start")
	page.Shows("#recording-title", "Recording")
	page.Audit("script-recording")
	const keyS, tab = 39, 23
	for _, key := range []byte{rig.KeyA, keyS, tab, keyS, rig.KeyA, keyS, keyS, rig.KeyA, tab} {
		d.person.Tap(key)
	}
	page.Shows("#recording-count", "9 actions")
	page.Click("#recording-finish")
	page.Shows("#review-typed", "Name", "A password, which was not kept")
	page.Pick("#review-typed select", "parameter")
	page.Fill(".parameter-name", "who")
	page.Fill("#review-name", "Sign in")
	page.Shows("#review-steps", "{{who}}")
	page.Audit("script-review")
	page.Click("#review-save")
	page.Click("#to-run")
	holdsNoSecret(t, "what is kept", savedScript(t, d.Reins, "Sign in")+page.Kept(), "sassa")

	form.End()
	form = d.screen.Form("gtk")
	page.Fill(valueField("#script-run", "who"), "Ada")
	page.Fill(`#script-run [type="password"]`, "another one")
	page.Click(`#run-allow [value="input"]`)
	d.Ended(startFromForm(page), "completed")
	d.Complete("click: {element: {role: button, name: Send}}")
	rig.Equal(t, "the form", form.Sent(1), rig.Filled{Name: "Ada", Password: "another one"})
}

func TestAScriptRunsInASandboxWithTheFoldersChosen(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	r := rig.NewHome(t, rig.Environ(t), "").Serve()
	source, target := rig.WriteFile(t, "in.txt", "words"), t.TempDir()
	addScript(t, r, "Copy", "params: {from: }\nsteps:\n- shell: {command: 'cp \"$FROM\" out.txt', env: {FROM: \"{{from}}\"}}\n")
	page := r.Browse("/scripts/run/Copy")
	page.Fill(valueField("#script-run", "from"), source)
	page.Pick("#run-where", "sandbox")
	page.Shows("#run-no-folder", "nothing that it saves can be kept")
	page.Fill("#run-dir", target)
	for _, folder := range []string{target, filepath.Dir(source) + "-mistyped"} {
		page.Click("#run-add-folder")
		page.Fill("#run-folders li:last-child input", folder)
	}
	page.Pick("#run-folders li:last-child select", "read")
	page.Click("#run-start")
	page.Shows("#problem", "There is no folder")
	page.Fill("#run-folders li:last-child input", filepath.Dir(source))
	page.Audit("script-sandbox")
	id := startFromForm(page)
	r.Ended(id, "completed")
	rig.Missing(t, filepath.Join(target, "out.txt"))
	r.CLI("keep", id).Succeed()
	rig.Equal(t, "the copy", rig.ReadFile(filepath.Join(target, "out.txt")), "words")

	page.Eval(`location.hash = "/scripts/run/Copy"`)
	page.Shows("#run-sandbox", "May only read it")
	rig.Equal(t, "the remembered folders", page.Eval(`[...$("#run-folders").querySelectorAll("input, select")].map(({value}) => value).join(" ")`), target+" files "+filepath.Dir(source)+" read")
	rig.Equal(t, "the warning is hidden", page.Eval(`$("#run-no-folder").hidden`), "true")
}
