package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
)

const (
	clickSend = "click: {element: {role: button, name: Send}}"
	password  = `Tr0ub4"dor&3`
)

// busDesk is a screen with a session bus and a daemon, and no window yet.
func busDesk(t testing.TB, size image.Point) desk {
	screen := rig.NewScreenOf(t, size)
	screen.WithBus()
	return desk{screen: screen, person: screen.Person(), Reins: rig.NewHome(t, screen.Env, "")}
}

func formDesk(t testing.TB, toolkit string, variables ...string) (desk, *rig.Form) {
	d := busDesk(t, fullHD)
	d.Serve()
	return d, d.screen.Form(toolkit, variables...)
}

func clickField(name string) string { return fmt.Sprintf("click: {element: {name: %s}}", name) }

// numberIn finds an element's number in a list of them.
func numberIn(t testing.TB, list, element string) string {
	t.Helper()
	found := regexp.MustCompile(`\[(\d+)\] ` + element).FindStringSubmatch(list)
	if found == nil {
		t.Fatalf("%s is not in:\n%s", element, list)
	}
	return found[1]
}

// neverLogged checks the API's answers, and the log's own bytes.
func (d desk) neverLogged(t *testing.T, id, secret string) {
	t.Helper()
	places := map[string]string{"the task": d.HTTP("GET", "/api/tasks/"+id, "").Body, "the events": d.HTTP("GET", "/api/tasks/"+id+"/events", "").Body}
	maps.Copy(places, rig.MustReadAll(t, d.Home.Path("reins.db*")))
	// Its start is the same however it is quoted.
	for place, text := range places {
		if strings.Contains(strings.ToLower(text), strings.ToLower(secret[:6])) {
			t.Errorf("%s holds the secret", place)
		}
	}
}

func TestElementsInEveryToolkit(t *testing.T) {
	rig.Slow(t)
	for _, setting := range []string{"gtk", "gtk GDK_SCALE=2", "qt", "qt QT_SCALE_FACTOR=2", "chromium", "chromium GDK_SCALE=2"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(setting)
			d, form := formDesk(t, words[0], words[1:]...)
			task := d.Complete(`wait: {for: {role: push button, name: Sen}}`, clickField("Name"), rig.Type("Zoë"), clickField("password"), rig.Type(password), clickSend, "elements")
			rig.Equal(t, "sent", form.Sent(1), rig.Filled{Name: "Zoë", Password: password})
			rig.Equal(t, "what was typed", task.Steps[2].Summary+"; "+task.Steps[4].Summary, `Type "Zoë"; Type "[secret]"`)
			d.neverLogged(t, task.ID, password)
			list := lastStep(task).Output
			rig.Contains(t, list, `field "Name" = "Zoë" at `, `password "Password" at `, `"Item 1"`)
			rig.Equal(t, "what is out of view is listed", strings.Contains(list, "Item 300"), false)

			// A number still means its element once the window has moved.
			client := overHTTP(t, d.Reins, "allow=input")
			agree := numberIn(t, client.call("elements", "{}"), `check box "Agree"`)
			d.screen.MoveWindow(form.Window, image.Pt(70, 30))
			client.call("click", `{"element":`+agree+`}`)
			client.call("click", `{"element":{"name":"Send"}}`)
			rig.Equal(t, "agreed", form.Sent(2).Agree, true)
		})
	}
}

func TestElementsOnAPrivateDesktop(t *testing.T) {
	rig.Slow(t)
	for _, toolkit := range rig.Toolkits {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			d := desk{Reins: rig.NewHome(t, rig.Environ(t), "").Serve()}
			command := rig.FormCommand(t, toolkit, new(rig.Output))
			args, _ := json.Marshal(command[1:])
			id := d.Submit(agent.Request{Desktop: "private", Allow: []string{"input", "launch"}, Script: rig.Steps(t,
				fmt.Sprintf("launch: {command: %s, args: %s}", command[0], args), "wait: {for: {name: Send}}", clickField("Agree"), "elements")})
			if list := lastStep(d.Ended(id, "completed")).Output; !regexp.MustCompile(`check box "Agree" .*checked`).MatchString(list) {
				t.Error(list)
			}
		})
	}
}

func TestMenusCoveredWindowsAndAFrozenApplication(t *testing.T) {
	t.Parallel()
	d, form := formDesk(t, "gtk")
	d.screen.Start("mousepad", "--disable-server")
	d.screen.MoveWindowTo(d.screen.AwaitWindow("Mousepad"), form.Window.Bounds.Min.Sub(image.Pt(40, 60)))
	task := d.Complete("elements", "click: {element: {role: menu, name: Search}}", "click: {element: {name: Go to}}", "wait: {for: {window: Go To}}",
		"click: {element: {name: Cancel}}", "click: {element: {name: Send}, window: Form}")
	form.Sent(1)
	rig.Contains(t, task.Steps[0].Output, `menu "File"`)
	rig.Equal(t, "what is covered is listed", strings.Contains(task.Steps[0].Output, "Send"), false)

	failure := d.Ended(d.Script("click: {element: {name: Sned}, timeout_ms: 100}"), "failed/error").Detail
	rig.Contains(t, failure, `line 2 (step 1), click: the element "Sned" was not found after 100ms: the nearest is the button "Send"`)
	form.Signal(syscall.SIGSTOP)
	began := time.Now()
	rig.Contains(t, d.Ended(d.Script("elements"), "failed/error").Detail, `the window "Form" cannot be read: its application has not answered for 2s`)
	rig.Equal(t, "it ended well before the tool's clock", time.Since(began) < 15*time.Second, true)
}

func TestAPasswordFromAGoalLeavesTheLogOnceItIsTyped(t *testing.T) {
	t.Parallel()
	d := busDesk(t, fullHD)
	d.WithModel(modeltest.Start(t, reply{Text: "I will enter " + password + " now.", Calls: []call{typing("ada\t" + password)}},
		calls(call{Name: "key", Input: `{"text":"x"}`}), reply{Text: "Entered " + password})).Serve()
	form := d.screen.Form("gtk")
	id := d.Submit(agent.Request{Goal: "Log in with " + password})
	request := d.Asked(id)
	rig.Equal(t, "the request", request.Task+": "+request.Action, `Log in with [secret]: Type "[secret]\t[secret]"`)
	d.Answer(request, hitl.Task)
	rig.Equal(t, "a key in the field", d.Ended(id, "completed").Steps[1].Summary, "Press [secret]")
	d.Complete(clickSend)
	rig.Equal(t, "the password", form.Sent(1).Password, password+"x")
	d.neverLogged(t, id, password)
}

func TestInputIsHeldToOneApplication(t *testing.T) {
	t.Parallel()
	d, form := formDesk(t, "gtk")
	d.window = d.screen.RecorderWith(rig.RecorderOptions{Title: "Other", App: "Bank", Bounds: image.Rect(40, 60, 500, 400)})
	confined := func(steps ...string) string { return d.task(t, allowed("", "input:GtkForm"), steps...) }
	d.Ended(confined("focus: {title: Form}", clickField("Name"), rig.Type("mine"), "key: {keys: ctrl+a}", clickSend), "completed")
	rig.Equal(t, "name", form.Sent(1).Name, "mine")

	inside := form.Window.Bounds.Min.Add(image.Pt(5, 5))
	for step, scope := range map[string]hitl.Scope{
		clickSpot: "input:bank", "focus: {title: Other}": "input:bank", "scroll: {x: 300, y: 300, dy: 1}": "input:bank",
		fmt.Sprintf("drag: {x: %d, y: %d, to_x: 300, to_y: 300}", inside.X, inside.Y): "input:bank",
		"key: {keys: alt+tab}": "input", "key: {keys: super+r}": "input", "click: {x: 1900, y: 1000}": "input",
	} {
		id := confined(step)
		request := d.Asked(id)
		rig.Equal(t, step, request.Scope, scope)
		d.Answer(request, hitl.Deny)
		d.Ended(id, "stopped/denied")
	}

	// The other window slides in under the ring.
	d.Configure("ring_delay: 3s")
	id := confined(fmt.Sprintf("click: {x: %d, y: %d}", inside.X, inside.Y))
	d.awaitRing(t, inside)
	d.window.MoveBy(inside.Sub(spot))
	rig.Must(t, d.screen.Open().Activate(d.screen.AwaitWindow("Other").ID))
	rig.Contains(t, d.Ended(id, "failed/error").Detail, "input is allowed for gtkform only", "press not sent")
	rig.Equal(t, "what the other window got", fmt.Sprint(len(d.window.Clicks()), d.window.Text()), "0")
}

func TestClipboard(t *testing.T) {
	t.Parallel()
	d, form := formDesk(t, "qt")
	copying := allowed("", "clipboard", "input")
	rig.Equal(t, "at first", lastStep(d.Ended(d.task(t, copying, "clipboard"), "completed")).Output, "The clipboard holds no text.")
	d.Ended(d.task(t, copying, `clipboard: {text: "Grüße 👋"}`, clickField("Name"), "key: {keys: ctrl+v}", clickSend), "completed")
	rig.Equal(t, "pasted", form.Sent(1).Name, "Grüße 👋")

	long := prose(1_500_000) // it takes several pieces, each way
	quoted, _ := json.Marshal(long)
	d.Ended(d.task(t, copying, fmt.Sprintf("clipboard: {text: %s}", quoted)), "completed")
	rig.Equal(t, "what another program reads", d.screen.Run("xclip", "-o", "-selection", "clipboard"), long)
	owner := d.screen.Copy(long + "the end")
	read := d.Ended(d.task(t, copying, fmt.Sprintf("clipboard: {offset: %d}", len(long))), "completed")
	rig.Contains(t, lastStep(read).Output, "the end")

	owner.Signal(syscall.SIGSTOP)
	rig.Contains(t, d.Ended(d.task(t, copying, "clipboard"), "failed/error").Detail, "does not answer")
	rig.Equal(t, "the scope", d.Asked(d.Script("clipboard")).Scope, hitl.Clipboard)
}
