package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"reins/hitl"
	"reins/tools"
	"reins/tools/tooltest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func fetchPage(t *testing.T, env *tools.Env, address string) (string, error) {
	tool, _ := Tools().Find("web_fetch")
	return tooltest.Call(t.Context(), env, tool, fmt.Sprintf(`{"url":%q}`, address))
}

func TestAPageIsReadAsText(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		fmt.Fprint(w, "<h1>Caf\xe9</h1><script>run()</script><p hidden>no</p><ul><li><a href=/menu>Menu</a></ul>")
	})
	if text, err := fetchPage(t, tooltest.NewEnv(t), address); err != nil || text != "# Café\n\n- [Menu]("+address+"/menu)" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestARedirectToAnotherPrivateAddressNeedsItsOwnConsent(t *testing.T) {
	second := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the refused server was reached") })
	first := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, second, http.StatusFound) })
	env := tooltest.NewEnv(t)
	env.Confirm = func(_ context.Context, scope hitl.Scope) error {
		if "http://"+scope.Detail() == first {
			return nil
		}
		return fmt.Errorf("%s: refused", scope.Detail())
	}
	_, err := fetchPage(t, env, first)
	tooltest.WantError(t, err, strings.TrimPrefix(second, "http://")+": refused")
}

// The redactor finds the start of a cut secret only before an ellipsis.
func TestACutInAServersAnswerIsMarked(t *testing.T) {
	long := strings.Repeat("x", 2000)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer good" {
			http.Error(w, long, http.StatusBadGateway)
			return
		}
		fmt.Fprintf(w, `{"results":[{"title":"Title","url":"link","content":%q}]}`, long)
	})
	t.Setenv("TAVILY_BASE_URL", address)
	t.Setenv("EXA_BASE_URL", address)
	env := tooltest.NewEnv(t)
	searchWith := func(key string) (string, error) {
		env.Resources.Key = func(string) (string, error) { return key, nil }
		result, err := search{Query: "a"}.Run(t.Context(), env)
		return result.Text, err
	}
	_, err := fetchPage(t, env, address)
	tooltest.WantError(t, err, ": "+long[:300]+"…")
	_, err = searchWith("bad")
	tooltest.WantError(t, err, ": "+long[:300]+"…")
	if text, err := searchWith("good"); err != nil || text != "1. Title\nlink\n"+long[:1000]+"…" {
		t.Errorf("got %q, %v", text, err)
	}
}
