package e2e

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"reins/agent"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

type club struct {
	*httptest.Server
	logins <-chan struct{}
}

// newClub greets whoever has its cookie, which lasts for the browser's session only. Its login page needs a name and Enter.
func newClub(t *testing.T) (site club, scopes []string) {
	logins := make(chan struct{}, 100)
	site.logins = logins
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("member")
		switch {
		case r.Method == http.MethodPost:
			http.SetCookie(w, &http.Cookie{Name: "member", Value: r.FormValue("name"), HttpOnly: true})
			http.Redirect(w, r, "/", http.StatusSeeOther)
			logins <- struct{}{}
		case err == nil:
			fmt.Fprintf(w, "<title>Members</title>Hello %s", cookie.Value)
		default:
			fmt.Fprint(w, `<title>Door</title><form method=post><input name=name required aria-label=Name style="position:fixed;inset:0;width:100%;height:100%"></form>`)
		}
	}))
	t.Cleanup(site.Close)
	return site, []string{"input", "net", "net:" + site.Listener.Addr().String()}
}

func TestTheBrowsersKeptProfileKeepsALoginThroughAStop(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	site, scopes := newClub(t)
	visit := fmt.Sprintf("browser: {action: navigate, url: %q}", site.URL)
	id := d.task(t, agent.Request{Allow: scopes, Profile: "club", Desktop: "main"}, visit, `browser: {action: fill, name: Name, text: "ann\n"}`, longWait)
	rig.Eventually(t, "the login", func() bool { return len(d.Events(id, store.StepFinished)) == 2 })
	d.Control(id, "stop")
	rig.Contains(t, d.Ended(id, userStop).Steps[1].Output, "Hello ann")

	for profile, want := range map[string]string{"club": "Hello ann", "": "Door"} {
		request := agent.Request{Allow: scopes, Profile: profile, Desktop: "private"}
		id := d.task(t, request, visit)
		d.Await(id, store.StepFinished)
		rig.Contains(t, d.Ended(id, "completed").Steps[0].Output, want)
	}
	rig.Eventually(t, "the browsers' end", func() bool { return d.toolProcesses() == 0 })
}

func TestTheBrowserStaysOpenWhileAModelAsksForALogin(t *testing.T) {
	for _, where := range []string{"main", "private"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			site, scopes := newClub(t)
			const enterKey = 36
			ask := calls(function("ask_user", `{"question":"Please log in."}`))
			d, _ := modelDesk(t, "", calls(function("browser", fmt.Sprintf(`{"action":"navigate","url":%q}`, site.URL))), ask,
				calls(function("browser", `{"action":"wait","text":"Hello a","ms":60000}`)), ask)
			id := d.Submit(agent.Request{Goal: "Visit the club", Allow: scopes, Desktop: where})
			d.Ended(id, "needs_input")
			gestures := `[{"kind":"down","button":1,"x":600,"y":500},{"kind":"up","button":1,"x":600,"y":500},{"kind":"text","text":"a\n"}]`
			// A browser drops input until it has drawn the page, so the person tries until the site lets them in.
			rig.Eventually(t, "the login", func() bool {
				if where == "private" {
					rig.Equal(t, "the live view", d.HTTP("GET", "/api/tasks/"+id+"/screen", "").Status, 200)
					rig.Equal(t, "the takeover", d.HTTP("POST", "/api/tasks/"+id+"/gestures", gestures).Status, 200)
				} else {
					d.person.Click(image.Pt(600, 500), 1)
					d.person.Tap(rig.KeyA)
					d.person.Tap(enterKey)
				}
				select {
				case <-site.logins:
					return true
				case <-time.After(2 * time.Second):
					return false
				}
			})
			d.CLI("say", id, "Done", "--allow", strings.Join(scopes, ",")).Code()
			steps := d.Ended(id, "needs_input").Steps
			rig.Contains(t, steps[len(steps)-2].Output, "Hello a")
			d.CLI("rm", id).Succeed()
			rig.Eventually(t, "the browser's end", func() bool { return d.browserProcesses() == 0 })
		})
	}
}
