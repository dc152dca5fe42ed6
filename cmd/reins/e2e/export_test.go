package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/jezek/xgb/xproto"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
	"reins/tools/desktop"
	"reins/tools/picture"
)

func typing(text string) call {
	input, _ := json.Marshal(map[string]string{"text": text})
	return act("type", string(input))
}

// clicking is a model's click at a point of a window on a 1080p screen.
func clicking(window desktop.Window, x, y int) call {
	at := window.Bounds.Min.Add(image.Pt(x, y)).Mul(2).Div(3)
	return call{Name: "left_click", Input: fmt.Sprintf(`{"coordinate":[%d,%d]}`, at.X, at.Y)}
}

var bareClick = regexp.MustCompile(`click: \{x:`)

func TestARunIsExportedAndRepeatedWithNoModelAfterItsWindowMoved(t *testing.T) {
	t.Parallel()
	d, model := busDesk(t, fullHD), modeltest.Start(t)
	d.WithModel(model).Serve()
	form := d.screen.Form("gtk")
	w := form.Window
	model.Add(calls(clicking(w, 200, 32), typing("Ada {{x}} Adams"), clicking(w, 200, 75), typing(password), call{Name: "screenshot", Input: "{}"}),
		calls(function("click", `{"x":5000,"y":1}`)), calls(clicking(w, 100, 200), clicking(w, 200, 236)), finished)
	id := d.Goal("Sign Ada up")
	d.Ended(id, "completed")
	rig.Equal(t, "the model's run", form.Sent(1), rig.Filled{Name: "Ada {{x}} Adams", Password: password, Agree: true})

	file := filepath.Join(t.TempDir(), "sign up.yaml")
	d.CLI("export", id, "--param", "who=Ada", "-o", file).Succeed()
	script := rig.MustRead(t, file)
	rig.Contains(t, script, "goal: Sign Ada up", "who: Ada", "secrets: [password]", `text: "{{who}} {{{{x}} Adams"`, "click: {element: {role: button, name: Send}, window: Form (window), or: [{label: Send}",
		"into: {role: field, name: Name}", "expect: {element: {role: check box, name: Agree, checked: true}")
	rig.Equal(t, "it has a password, a look or a bare click", regexp.MustCompile("Tr0ub|screenshot").MatchString(script) || bareClick.MatchString(script), false)
	rig.Equal(t, "exit code over a file that is there", d.CLI("export", id, "-o", file).Code(), 1)
	unused := d.CLI("export", id, "--param", "city=Rome")
	unused.Code()
	rig.Contains(t, unused.Err.String(), `typed "Rome" nowhere`)

	form.End()
	form = d.screen.Form("gtk")
	d.screen.MoveWindow(form.Window, image.Pt(-400, 211))
	d.screen.Recorder() // in front, with the keyboard
	lacking := d.CLI("run", "--script", file)
	rig.Equal(t, "exit code with no password", lacking.Code(), 2)
	rig.Contains(t, lacking.Err.String(), "{{password}} has no value", "REINS_SET_PASSWORD")

	const another = "An0ther secret"
	d.Env = append(d.Env, "REINS_SET_PASSWORD="+another)
	again := strings.TrimSpace(d.CLI("run", "--script", file, "--set", "who=007", "--detach").Succeed())
	d.Answer(d.Asked(again), hitl.Task)
	d.Ended(again, "completed")
	rig.Equal(t, "the script's run", form.Sent(1), rig.Filled{Name: "007 {{x}} Adams", Password: another, Agree: true})
	rig.Equal(t, "requests to the model", len(model.Seen()), 4)
	d.neverLogged(t, again, another)
}

// recordLedger enters one row by coordinates, and returns the exported script.
func recordLedger(t *testing.T, d desk, form *rig.Form) string {
	click := func(x, y int) string {
		return fmt.Sprintf("click: {x: %d, y: %d}", form.Window.Bounds.Min.X+x, form.Window.Bounds.Min.Y+y)
	}
	id := d.Complete("screenshot", click(150, 18), rig.Type("0042"), click(150, 57), rig.Type("Rome"), click(145, 98)).ID
	rig.Equal(t, "the first row", form.Lines(1)[0], "0042|Rome")
	script := d.CLI("export", id, "--param", "code=0042", "--param", "city=Rome").Succeed()
	rig.Contains(t, script, "click: {label: Code, window: Ledger (window), x: ", "click: {label: Add, window: Ledger (window), or: [{image: patch3")
	return rig.WriteFile(t, "ledger.yaml", script)
}

func TestAnchorsInPixelsWaitStopAndHandOver(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d, model := busDesk(t, fullHD), modeltest.Start(t)
	d.WithModel(model).Serve()
	form := d.screen.Form("tk")
	file := recordLedger(t, d, form)
	d.screen.MoveWindow(form.Window, image.Pt(333, -207))
	d.CLI("run", "--script", file, "--allow", "input", "--each", rig.WriteFile(t, "rows.csv", "city,code\nOslo,007\nA much longer name,1.10\n")).Succeed()
	rig.Equal(t, "rows", fmt.Sprint(form.Lines(3)[1:]), "[007|Oslo 1.10|A much longer name]")

	d.Complete("key: {keys: F9}") // the button gets another label
	rig.Must(t, os.WriteFile(file, []byte(strings.Replace(rig.ReadFile(file), "label: Add", "timeout_ms: 200, label: Add", 1)), 0o600))
	gone := d.CLI("run", "--script", file, "--allow", "input")
	rig.Equal(t, "exit code", gone.Code(), 1)
	rig.Contains(t, gone.Err.String(), `(step 7), click: the text "Add" in the window "Ledger (window)" was not found`)

	d.Complete("key: {keys: Escape}")
	model.Add(calls(call{Name: "key", Input: `{"text":"Return"}`}), finished)
	d.CLI("run", "--script", file, "--allow", "input", "--set", "city=Lima", "--model", "anthropic/claude-haiku-5-5").Succeed()
	rig.Equal(t, "rows", fmt.Sprint(form.Lines(4)[3:]), "[0042|Lima]")
	rig.Contains(t, model.Seen()[0].Told, "are done", `6. Type "Lima"`, "was not found", "These are left:\n7. Click")

	rig.Contains(t, d.CLI("show").Succeed(), "A model repaired the script")
	rig.Contains(t, d.CLI("export", "--diff").Succeed(), "label: Add", "key: {keys:")
	repaired := filepath.Join(t.TempDir(), "repaired.yaml")
	d.CLI("export", "--repaired", "-o", repaired).Succeed()
	d.CLI("run", "--script", repaired, "--allow", "input", "--set", "city=Quito").Succeed()
	rig.Equal(t, "rows", fmt.Sprint(form.Lines(5)[4:]), "[0042|Quito]")
}

func TestWaitingForAReferenceImageAndDraggingBetweenAnchors(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	draw := func(at image.Point, colour uint32) {
		d.window.Fill(image.Rect(0, 0, 30, 6).Add(at), colour)
		d.window.Fill(image.Rect(0, 0, 6, 30).Add(at), colour)
	}
	shape := func(at image.Point, colour uint32) (file []byte) {
		draw(at, colour)
		rig.Must(t, d.screen.Open().Capture(image.Rect(-5, -5, 35, 35).Add(at).Add(d.window.Place()), func(frame desktop.Frame) { file = picture.Encode(frame, frame.Area.Size()).Data }))
		return file
	}
	red, blue := shape(image.Pt(50, 50), 0xff0000), shape(image.Pt(150, 50), 0x0000ff)
	d.window.Paint(rig.Paper)
	file := rig.WriteFile(t, "s.yaml", rig.ScriptText("wait: {for: {image: red.png}}",
		fmt.Sprintf(`drag: {image: red.png, to: {image: "data:image/png;base64,%s"}}`, base64.StdEncoding.EncodeToString(blue))))
	absent := d.CLI("run", "--script", file)
	rig.Equal(t, "exit code", absent.Code(), 2)
	rig.Contains(t, absent.Err.String(), "line 2 (step 1): the image is neither")

	rig.Must(t, os.WriteFile(filepath.Join(filepath.Dir(file), "red.png"), red, 0o600))
	id := strings.TrimSpace(d.CLI("run", "--script", file, "--allow", "input", "--detach").Succeed())
	d.Await(id, store.StepStarted)
	draw(image.Pt(500, 400), 0x0000ff)
	draw(image.Pt(300, 200), 0xff0000)
	d.Ended(id, "completed")
	d.window.Flush()
	rig.Equal(t, "the drag", fmt.Sprint(d.window.Clicks()[0].At, d.window.Got(xproto.ButtonRelease)[0].At), "(355,275) (555,475)")

	draw(image.Pt(600, 100), 0xff0000)
	draw(image.Pt(100, 500), 0xff0000)
	twice := d.Script(fmt.Sprintf(`click: {image: "data:image/png;base64,%s", timeout_ms: 0}`, base64.StdEncoding.EncodeToString(red)))
	rig.Contains(t, d.Ended(twice, "failed/error").Detail, " places, so name its window")
}

func TestARehearsalAsksBeforeEachAction(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	file := rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type("a"), "wait: {ms: 1}", "screenshot", rig.Type("b"), rig.Type("c"), rig.Type("d")))
	for scopes, flags := range map[string][]string{"step": {"--allow", "input"}, "step and input": nil} {
		d.window.Forget()
		id := strings.TrimSpace(d.CLI(append([]string{"run", "--script", file, "--step", "--detach"}, flags...)...).Succeed())
		for i, decision := range []hitl.Decision{hitl.Once, hitl.Once, hitl.Task} {
			request := d.Asked(id)
			rig.Equal(t, "the request, and what came before it", d.window.Text()+" "+request.Action, fmt.Sprintf(`%s Type "%c"`, "abc"[:i], 'a'+i))
			rig.Equal(t, "the scopes", request.Scopes(), scopes)
			d.Answer(request, decision)
		}
		d.Ended(id, "completed")
		rig.Equal(t, "text", d.window.Text(), "abcd")
	}
}

func TestARunIsSavedFromTheDashboardAsAScriptAndAsAPage(t *testing.T) {
	t.Parallel()
	const hostile = `<img src=x onerror="document.title='owned'"></svg></pre><script>document.title='owned'</script>`
	d, _ := modelDesk(t, "", reply{Text: hostile, Calls: []call{{Name: "left_click", Input: `{"coordinate":[300,300]}`}, typing(hostile)}}, finished)
	id := d.Submit(agent.Request{Goal: "Greet " + hostile, Allow: []string{"input"}})
	d.Ended(id, "completed")
	browser := d.Browse(id)
	folder := browser.AllowDownloads()
	browser.Click("#export-page")
	page := filepath.Join(folder, "reins-"+id+".html")
	rig.Eventually(t, "the download", func() bool { return rig.ReadFile(page) != "" })
	browser.Click("#save-as-script")
	browser.Fill("#review-name", "Greeting")
	afterOwnInput()
	browser.Click("#review-save")
	browser.Shows("#script-title", "Greeting")
	script := d.Home.Path("scripts/Greeting.yaml")
	rig.Equal(t, "the script", rig.ReadFile(script), d.CLI("export").Succeed())
	rig.Contains(t, rig.ReadFile(script), "click: {window: Recorder (window), x: 260")
	rig.Equal(t, "the page", rig.ReadFile(page), d.CLI("export", "--html").Succeed())

	d.CLI("quit").Succeed()
	browser.Do(chromedp.Navigate("file://" + page))
	browser.Shows("body", "1. Click at 300,300", hostile, "completed")
	rig.Equal(t, "the title", browser.Eval("document.title"), "Greet "+hostile)
	rig.Equal(t, "pictures and rings", browser.Eval(`[...document.querySelectorAll("image, use, circle, img, script")].map((e) => e.localName).join()`), "image,circle,use")
	browser.Shot("exported-page")
}
