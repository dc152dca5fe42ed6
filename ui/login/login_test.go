package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"reins/agent/planner/model/modeltest"
	"reins/store/config"
)

const wrongKey = "sk-wrong-0123456789"

// keysFor returns an empty home's keys, and points every service at address.
func keysFor(t *testing.T, address string) *config.Keys {
	for _, name := range []string{"ANTHROPIC", "GOOGLE_GEMINI", "TAVILY", "EXA"} {
		t.Setenv(name+"_BASE_URL", address)
	}
	t.Setenv("OPENAI_BASE_URL", address+"/v1")
	for _, name := range services {
		t.Setenv(config.KeyVariable(name), "")
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
	return config.NewKeys(config.Home(t.TempDir()), config.NewSecrets())
}

var services = []string{"anthropic", "openai", "gemini", "chat", "tavily", "exa"}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// outcomeOf logs in, and words what came of it with the key that is then kept.
func outcomeOf(t *testing.T, keys *config.Keys, name, key string) string {
	t.Helper()
	service, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	kept, err := service.Keep(t.Context(), keys, key+"\n")
	if strings.Contains(fmt.Sprint(err, kept), key) {
		t.Errorf("the key is shown in %v, %v", err, kept)
	}
	saved, _ := keys.Get(name)
	switch {
	case errors.Is(err, config.ErrKeyRefused):
		return "refused " + saved
	case err != nil:
		return err.Error()
	case kept.Unchecked != "":
		return "unchecked " + saved
	}
	return "taken " + saved
}

func TestAKeyThatItsServiceRefusesReplacesNoOther(t *testing.T) {
	models := modeltest.Start(t)
	keys := keysFor(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/search" {
			models.ServeHTTP(w, r)
		} else if r.Header.Get("Authorization") != "Bearer "+modeltest.Key && r.Header.Get("X-Api-Key") != modeltest.Key {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	for _, name := range services {
		for _, try := range [][2]string{{wrongKey, "refused "}, {modeltest.Key, "taken " + modeltest.Key}, {wrongKey, "refused " + modeltest.Key}} {
			if got := outcomeOf(t, keys, name, try[0]); got != try[1] {
				t.Errorf("%s: %s, want %s", name, got, try[1])
			}
		}
	}
}

func TestAKeyThatCannotBeCheckedIsKept(t *testing.T) {
	offline := httptest.NewServer(nil)
	offline.Close()
	for _, address := range []string{offline.URL, serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })} {
		keys := keysFor(t, address)
		for _, name := range services {
			if got := outcomeOf(t, keys, name, wrongKey); got != "unchecked "+wrongKey {
				t.Errorf("%s: %s", name, got)
			}
		}
	}
}

func TestAKeyThatMayNotListModelsIsTaken(t *testing.T) {
	keys := keysFor(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":"You have insufficient permissions for this operation. Missing scopes: api.model.read."}`, http.StatusUnauthorized)
	}))
	if got := outcomeOf(t, keys, "openai", modeltest.Key); got != "taken "+modeltest.Key {
		t.Error(got)
	}
}

func TestAChatKeyIsCheckedWhereTheListOfModelsIsPublic(t *testing.T) {
	refusing := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	public := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v1/models":
		case r.Header.Get("Authorization") == "Bearer "+modeltest.Key:
			w.WriteHeader(http.StatusBadRequest)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	keys := keysFor(t, refusing)
	if err := os.WriteFile(keys.Home().ConfigPath(), fmt.Appendf(nil, "models: {chat/m: {url: %q}}", public+"/v1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := outcomeOf(t, keys, "chat", wrongKey) + outcomeOf(t, keys, "chat", modeltest.Key); got != "refused taken "+modeltest.Key {
		t.Error(got)
	}
}
