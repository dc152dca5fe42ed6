//go:build clients

package clients

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"reins/cmd/reins/e2e/rig"
)

// answerWait is longer than any client here needs to start, or to give up on a call.
const answerWait = 2 * time.Minute

// toolCall is what the test has a model ask for.
type toolCall struct {
	tool string
	args json.RawMessage
}

// outcome is a call's result as it reached the model.
type outcome struct {
	text     string
	hasImage bool
}

// caller makes one call through a client.
type caller func(tool, args string) outcome

// model stands in for the one behind a client. It asks for the calls that the test hands it, and hands back their results.
type model struct {
	*httptest.Server
	t        *testing.T
	routes   http.ServeMux
	calls    chan toolCall
	outcomes chan outcome
}

// newModel serves the route by which a client asks for a reply. reply gets each request's body, and writes server-sent events.
func newModel(t *testing.T, route string, reply func(m *model, body []byte, w io.Writer) error) *model {
	m := &model{t: t, calls: make(chan toolCall, 1), outcomes: make(chan outcome, 1)}
	m.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the client asked for %s %s", r.Method, r.URL.Path)
		http.NotFound(w, r)
	})
	m.routes.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = reply(m, body, w)
		}
		if err != nil && t.Context().Err() == nil {
			t.Error(err)
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	m.Server = httptest.NewServer(&m.routes)
	t.Cleanup(m.Close)
	return m
}

// next waits for the test's next call.
func (m *model) next() (toolCall, error) {
	select {
	case call := <-m.calls:
		return call, nil
	case <-m.t.Context().Done():
		return toolCall{}, m.t.Context().Err()
	}
}

// through returns the way to make calls through a client that is running.
func (m *model) through(client *rig.Process) caller {
	return func(tool, args string) outcome {
		m.t.Helper()
		m.calls <- toolCall{tool, json.RawMessage(args)}
		for deadline := time.Now().Add(answerWait); time.Now().Before(deadline) && !client.Exited(); {
			select {
			case got := <-m.outcomes:
				return got
			case <-time.After(100 * time.Millisecond):
			}
		}
		m.t.Fatalf("no result of %s reached the model:\n%s%s", tool, client.Out, client.Err)
		return outcome{}
	}
}

func sendEvent[T any](w io.Writer, event T) error {
	data, err := json.Marshal(event)
	if err == nil {
		_, err = io.WriteString(w, "data: "+string(data)+"\n\n")
	}
	return err
}

// program returns the path of a client that `make test-clients` has installed.
func program(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("node_modules", ".bin", name))
	rig.Must(t, err)
	return path
}

// documented returns the code block that follows a heading of the manual, so that the settings there are the tested ones.
func documented(t *testing.T, heading string) string {
	block := regexp.MustCompile("(?s)# " + heading + "\n.*?```\\w*\n(.*?)```").FindStringSubmatch(rig.MustRead(t, "../../../../docs/mcp.md"))
	if block == nil {
		t.Fatalf("the manual has no settings for %s", heading)
	}
	return block[1]
}

func writeSettings(t *testing.T, path, text string) {
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Must(t, os.WriteFile(path, []byte(text), 0o600))
}
