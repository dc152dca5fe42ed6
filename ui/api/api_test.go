package api

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reins/agent"
	"reins/agent/latch"
	"reins/agent/planner/script"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/tools/desktops"
	"reins/tools/seat"
	"reins/ui/fleet/fleetinfo"
	"reins/ui/wire"
)

const testToken = "test-token"

// hold is the one tool of these tests. It needs no desktop and no consent.
type hold struct {
	// Forever makes it last until its run is stopped.
	Forever bool `json:"forever,omitempty"`
}

func (hold) Check(tools.View) error { return nil }
func (hold) Describe() string       { return "Hold" }
func (h hold) Run(ctx context.Context, _ *tools.Env) (tools.Result, error) {
	if h.Forever {
		<-ctx.Done()
	}
	return tools.Result{Text: "held"}, context.Cause(ctx)
}

type oneTool struct{ agent.Toolbox }

func (oneTool) All() tools.Registry { return tools.Registry{tools.Define[hold]("hold", "", "Holds.")} }

// fakeDesktop is a machine with no display, on which reins has just clicked if a test says so.
type fakeDesktop struct {
	desktops.Host
	pressed atomic.Bool
}

func (d *fakeDesktop) JustPressed() bool { return d.pressed.Load() }
func (d *fakeDesktop) Person() (desktops.Desk, error) {
	return desktops.Desk{}, errors.New("there is no display")
}
func (d *fakeDesktop) Rearm()                 {}
func (d *fakeDesktop) PersonSeat() *seat.Seat { return nil }
func (d *fakeDesktop) Environ() []string      { return nil }

// testServer is the API on a real port, over a real runner and log.
type testServer struct {
	*Server
	t       *testing.T
	desktop *fakeDesktop
}

// newTestServer takes nil for a daemon in no fleet.
func newTestServer(t *testing.T, fleet Fleet) testServer {
	home, secrets, desktop := config.Home(t.TempDir()), config.NewSecrets(), &fakeDesktop{}
	log, err := store.Open(t.Context(), home.Path("reins.db"), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stop := latch.Open(home)
	runner := agent.NewRunner(agent.Options{
		Home: home, Keys: config.NewKeys(home, secrets), Secrets: secrets, Store: log, Registry: &control.Registry{},
		Latch: stop, Desktops: desktops.NewPool(desktop, 1), Tools: oneTool{},
	})
	listener := httptest.NewUnstartedServer(nil)
	options := Options{
		Host: listener.Listener.Addr().String(), Token: testToken, Tasks: LocalTasks(runner), Runner: runner,
		Fleet: fleet, Store: log, Tools: oneTool{}.All(), Desktop: desktop, Latch: stop,
	}
	if fleet != nil {
		options.Tasks = WithFleet(options.Tasks, log, fleet)
	}
	server := New(options)
	listener.Config.Handler = server
	listener.Start()
	t.Cleanup(func() {
		runner.Close(context.WithoutCancel(t.Context()))
		listener.Close()
		stop.Flush()
		_ = log.Close()
	})
	return testServer{Server: server, t: t, desktop: desktop}
}

// open sends a request such as "GET /api/tasks" with the token. Headers come as "Name: value", and replace the usual ones.
func (s testServer) open(route, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.Host+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	for _, header := range append([]string{"Authorization: Bearer " + testToken, "Content-Type: application/json"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), s.Host)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	return response
}

// expect checks an answer's status and a part of its body, and returns the body.
func (s testServer) expect(status int, says, route, body string, headers ...string) string {
	s.t.Helper()
	response := s.open(route, body, headers...)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(answer), says) {
		s.t.Fatalf("%s %.80s %q: got %d %s (%v), want %d with %q", route, body, headers, response.StatusCode, answer, err, status, says)
	}
	return string(answer)
}

func (s testServer) startScript(steps string) string {
	s.t.Helper()
	var started wire.Started
	if err := json.Unmarshal([]byte(s.expect(201, "", "POST /api/tasks", `{"steps":`+steps+`}`)), &started); err != nil {
		s.t.Fatal(err)
	}
	return started.ID
}

// streamUntil reads an event stream up to the first event of a type, and returns the events' IDs.
func streamUntil(t *testing.T, stream io.Reader, last store.EventType) (ids []string) {
	t.Helper()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if id, found := strings.CutPrefix(lines.Text(), "id: "); found {
			ids = append(ids, id)
		}
		if strings.Contains(lines.Text(), `"type":"`+string(last)+`"`) {
			return ids
		}
	}
	t.Fatalf("the stream ended before %s", last)
	return nil
}

func (s testServer) eventsUntil(last store.EventType, query string, headers ...string) []string {
	s.t.Helper()
	response := s.open("GET /api/events?"+query, "", headers...)
	defer response.Body.Close()
	return streamUntil(s.t, response.Body, last)
}

func TestATaskIsStartedStoppedReadAndDeleted(t *testing.T) {
	s := newTestServer(t, nil)
	id := s.startScript(`[{"hold":{"forever":true}}]`)
	task := "/api/tasks/" + id
	s.eventsUntil(store.StepStarted, "task="+id)
	s.expect(409, "still live", "GET "+task+"/export", "")
	s.expect(200, `"stopped":1`, "POST "+task+"/control", `{"action":"stop"}`, "User-Agent: "+wire.CommandLineAgent)
	s.eventsUntil(store.RunFinished, "task="+id)

	s.expect(200, `"steps":[{`, "GET "+task, "")
	if brief := s.expect(200, "the command line", "GET "+task+"?brief", ""); strings.Contains(brief, `"steps":[`) {
		t.Errorf("the brief form is %s", brief)
	}
	s.expect(200, id, "GET /api/tasks", "")
	s.expect(200, `"ok":true`, "DELETE "+task, "")
	s.expect(404, "", "GET "+task, "")
}

func TestABadRequestIsRefusedWithItsCause(t *testing.T) {
	s := newTestServer(t, nil)
	for _, c := range []struct {
		status            int
		says, route, body string
	}{
		{400, "needs a JSON object", "POST /api/tasks", ""},
		{400, "needs a JSON object", "POST /api/tasks", "[]"},
		{400, "more after", "POST /api/tasks", "{}{}"},
		{400, "unknown field", "POST /api/tasks", `{"gaol":"x"}`},
		{400, "cannot be a JSON number", "POST /api/tasks", `{"goal":1}`},
		{400, "either a goal or steps", "POST /api/tasks", "{}"},
		{413, "split the task", "POST /api/tasks", strings.Repeat("x", script.MaxBytes+1)},
		{400, "limit must be", "GET /api/tasks?limit=0", ""},
		{400, "the action must be", "POST /api/tasks/a/control", `{"action":"halt"}`},
		{400, "must be a number", "GET /api/events?after=x", ""},
		{404, "", "GET /api/events?task=missing", ""},
		{404, "", "POST /api/approvals/missing", `{"decision":"once"}`},
		{404, "has ended", "POST /api/mcp/sessions/missing", `{"tool":"hold"}`},
		{409, "in no fleet", "GET /api/fleet", ""},
		{409, "in no fleet", "GET /api/fleet/tasks/a_b", ""},
		{409, "in no fleet", "POST /api/fleet/stop-all", ""},
		{409, "in no fleet", "POST /api/fleet/resume", ""},
	} {
		s.expect(c.status, c.says, c.route, c.body)
	}
	s.expect(400, wire.OriginHeader, "POST /api/tasks", "{}", wire.OriginHeader+": {")
}

func TestEachKindOfErrorHasItsStatus(t *testing.T) {
	cause := errors.New("cause")
	for err, want := range map[error]int{
		&agent.Refusal{Kind: agent.Invalid, Err: cause}: 400,
		&agent.Refusal{Kind: agent.NotNow, Err: cause}:  409,
		&agent.Refusal{Kind: agent.Full, Err: cause}:    429,
		&store.WriteError{Err: cause}:                   507,
		hitl.ErrDecision:                                400,
		config.ErrNotAKey:                               400,
		fleetinfo.ErrNotYours:                           403,
		store.ErrNotFound:                               404,
		store.ErrPruned:                                 410,
		cause:                                           500,
	} {
		if got := statusOf(fmt.Errorf("wrapped: %w", err)); got != want {
			t.Errorf("%#v has status %d, want %d", err, got, want)
		}
	}
}

func TestAStreamResumesAfterTheEventThatItsClientNames(t *testing.T) {
	s := newTestServer(t, nil)
	query := "task=" + s.startScript(`[{"hold":{}},{"hold":{}}]`)
	all := s.eventsUntil(store.RunFinished, query)
	if got := s.eventsUntil(store.RunFinished, query+"&after="+all[1]); !slices.Equal(got, all[2:]) {
		t.Errorf("after the second of %v came %v", all, got)
	}
	if got := s.eventsUntil(store.RunFinished, query+"&after=0", "Last-Event-ID: "+all[3]); !slices.Equal(got, all[4:]) {
		t.Errorf("after the fourth of %v came %v", all, got)
	}
}

func TestTheStreamOfAllTasksBeginsNowAndSkipsNothing(t *testing.T) {
	s := newTestServer(t, nil)
	write := func(kind store.EventType) {
		if err := s.Store.Note(store.Event{Type: kind}); err != nil {
			t.Error(err)
		}
	}
	write(store.MCPChanged)
	live := s.open("GET /api/events", "")
	defer live.Body.Close()
	var wg sync.WaitGroup
	for range eventBatch + 1 {
		wg.Go(func() { write(store.Notice) })
	}
	wg.Wait()
	write(store.MCPChanged)
	ids := streamUntil(t, live.Body, store.MCPChanged)
	if len(ids) != eventBatch+2 {
		t.Fatalf("%d events came", len(ids))
	}
	if replayed := s.eventsUntil(store.MCPChanged, "after="+ids[0]); !slices.Equal(replayed, ids[1:]) {
		t.Errorf("a replay of more than one batch has %d events", len(replayed))
	}
}
