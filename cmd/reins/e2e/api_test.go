package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/store"
	"reins/ui/api"
	"reins/ui/wire"
)

// signIn trades a link for the headers of a browser that is let in.
func signIn(t *testing.T, r *rig.Reins) []string {
	link, err := r.Client.Link(t.Context(), "")
	rig.Must(t, err)
	path := strings.TrimPrefix(link, r.Info.URL)
	answer := r.HTTP("GET", path, "", "Authorization", "")
	rig.Equal(t, "the link", answer.Status, 200)
	rig.Equal(t, "a cookie", answer.Header.Get("Set-Cookie"), "")
	session := regexp.MustCompile(`name="session" content="(\w*)"`)
	again := r.HTTP("GET", path, "", "Authorization", "")
	rig.Equal(t, "the link again", fmt.Sprint(again.Status, session.FindStringSubmatch(again.Body)[1]), "401")
	return []string{"Authorization", "Bearer " + session.FindStringSubmatch(answer.Body)[1]}
}

func TestEveryRouteStandsBehindTheGuards(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Unallowed(clickSpot)
	request, browser := d.Asked(id), signIn(t, d.Reins)
	port := d.Info.URL[strings.LastIndex(d.Info.URL, ":"):]
	bodies := map[string]string{
		"POST /api/tasks": `{"steps":["windows"]}`, "POST /api/tasks/{id}/control": `{"action":"stop"}`, "POST /api/approvals/{id}": `{"decision":"task"}`,
	}
	state := func() string {
		return d.HTTP("GET", "/api/tasks", "").Body + d.HTTP("GET", "/api/approvals", "").Body + d.HTTP("GET", "/api/grants", "").Body
	}
	before := state()
	for _, route := range api.Routes() {
		method, path, _ := strings.Cut(route, " ")
		path = strings.NewReplacer("approvals/{id}", "approvals/"+request.ID, "{id}", id, "{scope}", "screen").Replace(path)
		for _, c := range []struct {
			headers []string
			status  int
		}{
			{[]string{"Authorization", ""}, 401},
			{[]string{"Authorization", "Bearer wrong"}, 401},
			{[]string{"Authorization", "", "Cookie", "reins_" + port[1:] + "=" + strings.TrimPrefix(browser[1], "Bearer ")}, 401},
			{[]string{"Authorization", "", "Sec-WebSocket-Protocol", "reins, wrong"}, 401},
			{[]string{"Host", "evil.example" + port}, 403},
			{[]string{"Host", "127.0.0.1:1"}, 403},
			{[]string{"Origin", "http://evil.example"}, 403},
			{[]string{"Origin", "null"}, 403},
			{append([]string{"Origin", "http://127.0.0.1:1"}, browser...), 403},
			{append([]string{"Sec-Fetch-Site", "same-site"}, browser...), 403},
			{[]string{"Content-Type", "text/plain"}, 415},
		} {
			if c.status == 415 && method == "GET" {
				continue
			}
			answer := d.HTTP(method, path, bodies[route], c.headers...)
			rig.Equal(t, fmt.Sprint(route, c.headers), answer.Status, c.status)
			rig.Contains(t, answer.Body+answer.Header.Get("Content-Security-Policy"), `{"error":"`, "default-src 'self'", "frame-ancestors 'none'")
		}
	}
	for _, page := range []string{"/", "/login", "/static/main.js"} {
		rig.Equal(t, page+" under another name", d.HTTP("GET", page, "", "Host", "evil.example"+port).Status, 403)
		rig.Equal(t, page+" for another port", d.HTTP("GET", page, "", "Sec-Fetch-Site", "same-site").Status, 403)
	}
	rig.Equal(t, "the state", state(), before)
	rig.Equal(t, "the browser's own request", d.HTTP("POST", "/api/tasks/stop-all", "", append(browser, "Origin", d.Info.URL)...).Body, "{\"stopped\":1}\n")
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ended := d.Complete("windows:").ID
	for _, c := range []struct {
		route, body string
		status      int
		says        string
	}{
		{"POST /api/tasks", ``, 400, "JSON object"},
		{"POST /api/tasks", `{}`, 400, "either a goal or steps"},
		{"POST /api/tasks", `{"steps":[]}`, 400, "no steps"},
		{"POST /api/tasks", `{"gaol":"x"}`, 400, "gaol"},
		{"POST /api/tasks", `{"goal":"x","allow":"input"}`, 400, "allow"},
		{"POST /api/tasks", `{"steps":[{"click":{"x":1.5,"y":2}}]}`, 400, "step 1: click: x must be a whole number"},
		{"POST /api/tasks", `{"steps":["windows",{"click":{"x":1,"y":2},"key":{}}]}`, 400, "step 2"},
		{"POST /api/tasks", `{"steps":[{"click":{"x":1,"y":2}}],"tools":["type"]}`, 400, "no tool"},
		{"POST /api/tasks/" + ended + "/control", `{"action":"halt"}`, 400, "pause"},
		{"POST /api/tasks/" + ended + "/control", `{"action":"resume"}`, 409, "has ended"},
		{"POST /api/tasks/" + ended + "/control", `{"action":"stop"}`, 200, `"stopped":0`},
		{"POST /api/tasks/nope/control", `{"action":"stop"}`, 404, "nope"},
		{"GET /api/tasks?limit=0", ``, 400, "limit"},
		{"GET /api/events?task=nope", ``, 404, "nope"},
		{"GET /api/nope", ``, 404, "no route"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		answer := d.HTTP(method, path, c.body)
		rig.Equal(t, c.route+" "+c.body, answer.Status, c.status)
		rig.Contains(t, answer.Body, c.says)
	}
}

func TestAReplayAndAResumedStreamMatchTheLiveOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Complete(rig.Type("line\nbreak"), "windows:").ID
	replay := func(after int64) (ids []int64, events []string) {
		stream, err := d.Client.Events(t.Context(), id, after)
		rig.Must(t, err)
		defer stream.Close()
		for event := (store.Event{}); event.Type != store.RunFinished; {
			event, err = stream.Next()
			rig.Must(t, err)
			data, _ := json.Marshal(event)
			ids, events = append(ids, stream.LastID), append(events, string(data))
		}
		return ids, events
	}
	ids, events := replay(0)
	var types []store.EventType
	for i, live := range d.Events(id, "") {
		data, _ := json.Marshal(live.Event)
		rig.Equal(t, "the event", events[i], string(data))
		// On busy cores the typing may wait for its window, and say so.
		if live.Type != store.RunHeld && live.Type != store.RunReleased {
			types = append(types, live.Type)
		}
	}
	rig.Equal(t, "the events", fmt.Sprint(types), "[run_queued run_started step_started step_finished step_started step_finished run_finished]")
	rig.Equal(t, "ids only grow", slices.IsSorted(ids), true)
	_, rest := replay(ids[2])
	rig.Equal(t, "the resumed stream", slices.Equal(rest, events[3:]), true)
}

func TestCommandsPrintJSON(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	script := rig.WriteFile(t, "s.yaml", "name: Größe\n"+rig.ScriptText("windows:"))
	var started wire.Started
	rig.Must(t, json.Unmarshal([]byte(d.CLI("run", "--script", script, "--detach", "--json").Succeed()), &started))
	d.Ended(started.ID, "completed")
	for _, command := range [][]string{{"run", "--script", script}, {"show", started.ID}} {
		var task store.TaskDetail
		rig.Must(t, json.Unmarshal([]byte(d.CLI(append(command, "--json")...).Succeed()), &task))
		rig.Equal(t, command[0], fmt.Sprint(task.Status, " ", task.Steps[0].Tool, " ", task.Steps[0].Status), "completed windows ok")
	}
	d.CLI("rm", started.ID).Succeed()
	var tasks []store.Task
	rig.Must(t, json.Unmarshal([]byte(d.CLI("ls", "GRÖ", "--json").Succeed()), &tasks))
	rig.Equal(t, "tasks", len(tasks), 1)
	rig.Contains(t, d.CLI("version").Succeed(), "reins ")
}

func TestAScriptCarriesOnByRetryingOrSkippingItsLastStep(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.Script(rig.Type("1"), "focus: {title: Nothing}", rig.Type("2"))
	d.Ended(id, "failed/error")
	for _, choice := range []string{"retry", "skip"} {
		say := d.CLI("say", id, "--step", choice)
		if choice == "skip" { // the retry fails before there is anything to ask about
			d.Asked(id)
			d.CLI("approve", "--task").Succeed()
		}
		rig.Equal(t, choice+" succeeds", say.Code() == 0, choice == "skip")
	}
	rig.Equal(t, "text", d.window.Text(), "12")
}
