package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"reins/cmd/reins/e2e/rig"
	"reins/hitl"
	"reins/store"
)

func TestWebFetchAsksForEachPrivateAddress(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var reached atomic.Int32
	inner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		_, _ = io.WriteString(w, "<title>Menu</title><script>hidden()</script><h1>Caf\xe9</h1><p>Tea &amp; <a href=/cake>cake</a>")
	}))
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer outer.Close()
	fetch := func(decision hitl.Decision, ending string) store.TaskDetail {
		id := d.task(t, allowed("", "net", "net:"+outer.Listener.Addr().String()), fmt.Sprintf("web_fetch: {url: %q}", outer.URL))
		asked := d.Asked(id)
		rig.Equal(t, "asked for", asked.Scope, hitl.Net.Narrowed(inner.Listener.Addr().String()))
		rig.Equal(t, "requests before the answer", reached.Load(), 0)
		d.Answer(asked, decision)
		return d.Ended(id, ending)
	}
	rig.Equal(t, "the step", fetch(hitl.Deny, "stopped/denied").Steps[0].Status, store.StepDenied)
	text := fetch(hitl.Once, "completed").Steps[0].Output
	rig.Contains(t, text, "Café", "Tea &", inner.URL+"/cake")
	rig.Equal(t, "shows the script", strings.Contains(text, "hidden"), false)
}

func TestWebSearch(t *testing.T) {
	const key = "a-search-key-0123456789"
	for engine, want := range map[string]struct{ header, value, body, field string }{
		"tavily": {"Authorization", "Bearer " + key, `{"query":"a \"b\"","max_results":8}`, "content"},
		"exa":    {"X-Api-Key", key, `{"query":"a \"b\"","numResults":8,"contents":{"text":{"maxCharacters":1000}}}`, "text"},
	} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				asked := strings.Replace(string(body), `"weather"`, `"a \"b\""`, 1) // login tries the key with a search of its own
				if r.Method+r.URL.Path != "POST/search" || r.Header.Get(want.header) != want.value || asked != want.body {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				fmt.Fprintf(w, `{"results":[{"title":"Found","url":"https://example.com/a",%q:"Its words"}]}`, want.field)
			}))
			defer service.Close()
			d := unservedDesk(t, "")
			d.Env = append(d.Env, strings.ToUpper(engine)+"_BASE_URL="+service.URL)
			d.Serve()
			const step = `web_search: {query: 'a "b"'}`
			rig.Contains(t, d.Ended(d.task(t, allowed("", "net"), step), "failed/error").Detail, "reins login tavily")
			login := rig.Command(t, d.Env, rig.Binary, "login", engine)
			login.Stdin = strings.NewReader(key + "\n")
			login.Begin().Succeed()
			rig.Equal(t, "results", d.Ended(d.task(t, allowed("", "net"), step), "completed").Steps[0].Output, "1. Found\nhttps://example.com/a\nIts words")
		})
	}
}
