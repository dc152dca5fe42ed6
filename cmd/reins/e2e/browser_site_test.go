package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"reins/cmd/reins/e2e/rig"
)

// widgetSite serves the pages in widgets, and notes what they send it.
type widgetSite struct {
	*httptest.Server
	mu       sync.Mutex
	received []string
}

func newWidgetSite(t testing.TB) *widgetSite {
	s, routes := &widgetSite{}, http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir("widgets")))
	routes.HandleFunc("POST /tell", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.note(string(body))
	})
	routes.HandleFunc("POST /submit", func(w http.ResponseWriter, r *http.Request) {
		s.note(submitted(r))
		_, _ = io.WriteString(w, "<!doctype html><title>Thanks</title>Received")
	})
	routes.HandleFunc("/report.csv", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=report.csv")
		_, _ = io.WriteString(w, "a,b\n")
	})
	routes.HandleFunc("POST /invoice.pdf", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, invoicePDF) })
	routes.HandleFunc("/long", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html><title>Long</title><h1>Article</h1>")
		for i := range 500 {
			fmt.Fprintf(w, `<p>Paragraph %d has <b>bold</b> words, some plain ones, and <a href="/%[1]d">link %[1]d</a> to end it.`, i)
		}
	})
	s.Server = httptest.NewServer(routes)
	t.Cleanup(s.Close)
	return s
}

// invoicePDF lacks the table of its objects, which readers then make for themselves.
const invoicePDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 42>> stream
BT /F 12 Tf 20 50 Td (Total due: 42) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF
`

// submitted words a form's fields in the order of their names, a file as its name and content.
func submitted(r *http.Request) string {
	if r.ParseMultipartForm(1<<20) == nil {
		for field, files := range r.MultipartForm.File {
			file, _ := files[0].Open()
			content, _ := io.ReadAll(file)
			r.PostForm.Set(field, files[0].Filename+":"+string(content))
		}
	}
	text, _ := url.QueryUnescape(r.PostForm.Encode())
	return text
}

func (s *widgetSite) note(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, what)
}

// take returns what has been received since it was last called.
func (s *widgetSite) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	received := s.received
	s.received = nil
	return received
}

// scopes allows the site under two names, which are two origins.
func (s *widgetSite) scopes() string {
	address := s.Listener.Addr().String()
	return "input,net,net:" + address + ",net:" + strings.Replace(address, "127.0.0.1", "localhost", 1)
}

// visitor works the browser tool as an MCP client.
type visitor struct {
	t      testing.TB
	client mcpClient
	site   *widgetSite
}

func newVisitor(t testing.TB, moreScopes ...string) (visitor, desk) {
	d, site := newDesk(t), newWidgetSite(t)
	scopes := strings.Join(append(moreScopes, site.scopes()), ",")
	return visitor{t, overStdio(t, d.Reins, "--allow", scopes), site}, d
}

// args are a call's arguments but its action.
type args map[string]any

func (v visitor) try(action string, given args) string {
	all := args{"action": action}
	for name, value := range given {
		all[name] = value
	}
	encoded, err := json.Marshal(all)
	rig.Must(v.t, err)
	told := v.client.call("browser", string(encoded))
	v.t.Logf("%s\n%.1500s", encoded, told)
	return told
}

// do fails the test unless the call works, and its result has all the parts.
func (v visitor) do(action string, given args, parts ...string) string {
	v.t.Helper()
	told := v.try(action, given)
	if strings.HasPrefix(told, "error: ") || strings.HasPrefix(told, "no answer: ") {
		v.t.Fatalf("%s %v: %s", action, given, told)
	}
	rig.Contains(v.t, told, parts...)
	return told
}

func (v visitor) refused(action string, given args, parts ...string) string {
	v.t.Helper()
	told := v.try(action, given)
	rig.Contains(v.t, told, append(parts, "error: ")...)
	return told
}

func (v visitor) open(page string, parts ...string) string {
	v.t.Helper()
	return v.do("navigate", args{"url": v.site.URL + "/pages/" + page}, parts...)
}

func (v visitor) click(name string, parts ...string) string {
	v.t.Helper()
	return v.do("click", args{"name": name}, parts...)
}

// fields takes names and texts in turn.
func fields(pairs ...string) args {
	var list []args
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, args{"name": pair[0], "text": pair[1]})
	}
	return args{"fields": list}
}

// received fails unless the site has got exactly that, in any order, since it was last asked.
func (v visitor) received(want ...string) {
	v.t.Helper()
	var got []string
	rig.Eventually(v.t, fmt.Sprint("the site to receive ", want), func() bool {
		got = append(got, v.site.take()...)
		return len(got) >= len(want)
	})
	rig.Equal(v.t, "received", fmt.Sprintf("%q", slices.Sorted(slices.Values(got))), fmt.Sprintf("%q", slices.Sorted(slices.Values(want))))
}

// refBefore returns the number that stands just before a pattern in a result.
func refBefore(t testing.TB, told, pattern string) json.Number {
	t.Helper()
	found := regexp.MustCompile(`\[(\d+)\] ` + pattern).FindStringSubmatch(told)
	if found == nil {
		t.Fatalf("no %s in %s", pattern, told)
	}
	return json.Number(found[1])
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

var (
	tenFields = []string{"First name", "Zoë", "Last name", "Lovelace", "Email", "zoe@example.org", "Phone", "555 0100", "Street", "12 High Street",
		"City", "Conakry", "Country", "Guinea", "Delivery", "2024-12-31", "Notes", "Ring twice", "I agree", "true"}
	tenFieldsSent = "city=Conakry&country=Guinea&delivery=2024-12-31&email=zoe@example.org&first=Zoë&last=Lovelace&notes=Ring twice&phone=555 0100&street=12 High Street&terms=on"
)
