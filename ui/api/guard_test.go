package api

import (
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// signIn returns the Authorization header of a browser that has followed a link.
func (s testServer) signIn() string {
	link := strings.TrimPrefix(s.NewLink("").URL, "http://"+s.Host)
	session := regexp.MustCompile(`name="session" content="(\w+)"`).FindStringSubmatch(s.expect(200, "", "GET "+link, "", "Authorization: "))
	s.expect(401, `name="session" content=""`, "GET "+link, "", "Authorization: ")
	return "Authorization: Bearer " + session[1]
}

func TestEveryRouteStandsBehindTheGuardChain(t *testing.T) {
	s := newTestServer(t, nil)
	_, port, _ := net.SplitHostPort(s.Host)
	for _, pattern := range Routes() {
		route := strings.NewReplacer("{", "", "}", "").Replace(pattern)
		s.expect(403, "answers only as", route, "", "Host: localhost:"+port)
		s.expect(403, "other sites", route, "", "Origin: http://127.0.0.1")
		s.expect(403, "other sites", route, "", "Origin: null")
		s.expect(403, "other sites", route, "", "Sec-Fetch-Site: same-site")
		s.expect(401, "to be let in", route, "", "Authorization: ")
		s.expect(401, "to be let in", route, "", "Authorization: Bearer wrong")
		if !strings.HasPrefix(route, "GET") {
			s.expect(415, "application/json", route, "{}", "Content-Type: text/plain")
		}
	}
	s.expect(404, "there is no route", "GET /api/missing", "")
	s.expect(200, "[]", "GET /api/tasks", "", "Origin: http://"+s.Host, "Sec-Fetch-Site: same-origin")
}

func TestThePageNeedsNoCredentialButTheRightHost(t *testing.T) {
	s := newTestServer(t, nil)
	s.expect(403, "answers only as", "GET /", "", "Host: localhost")
	page := s.open("GET /", "", "Authorization: ")
	defer page.Body.Close()
	if page.StatusCode != http.StatusOK || !strings.Contains(page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		t.Errorf("got %s with %v", page.Status, page.Header)
	}
}

func TestAClickThatCouldBeReinsOwnMayOnlyStopAndDeny(t *testing.T) {
	s := newTestServer(t, nil)
	browser := s.signIn()
	s.expect(200, "", "POST /api/tasks/resume-all", "", browser)
	s.expect(401, "MCP needs the token", "POST /mcp", "{}", browser)

	s.desktop.pressed.Store(true)
	for route, body := range map[string]string{
		"POST /api/tasks": "", "DELETE /api/tasks/a": "", "POST /api/tasks/a/messages": "", "POST /api/tasks/a/gestures": "",
		"POST /api/tasks/resume-all": "", "POST /api/fleet/resume": "", "POST /api/keys": "", "POST /api/demo": "", "POST /api/mcp/sessions": "",
		"POST /api/mcp/resume": "{}", "POST /api/tasks/a/control": `{"action":"resume"}`, "POST /api/approvals/a": `{"decision":"once"}`,
	} {
		s.expect(403, "", route, body, browser)
	}
	s.expect(403, "", "POST /api/approvals/a", `{"decision":"once","typed":true}`)
	s.expect(404, "", "POST /api/approvals/a", `{"decision":"deny"}`, browser)
	s.expect(200, "", "POST /api/tasks/stop-all", "", browser)
	s.expect(200, "", "POST /api/tasks/resume-all", "")
}

func TestALinkExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all sessions
		early, late := all.newCode(), all.newCode()
		time.Sleep(linkLifetime - time.Second)
		session, valid := all.redeem(early)
		time.Sleep(time.Second)
		if _, stillValid := all.redeem(late); !valid || stillValid || !all.has(session) {
			t.Errorf("valid in time: %t; after it: %t; the session lasts: %t", valid, stillValid, all.has(session))
		}
	})
}
