package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"reins/agent"
	"reins/agent/latch"
	"reins/agent/planner"
	"reins/agent/planner/script"
	"reins/control"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/tools"
	"reins/tools/batch"
	"reins/tools/computer"
	"reins/tools/desktop"
	"reins/tools/desktop/memory"
	"reins/tools/desktops"
	"reins/tools/seat"
	"reins/tools/subtask"
)

// bench is a runner with a real log, an in-memory desktop and a model that the test writes, on virtual time.
type bench struct {
	*agent.Runner
	t      *testing.T
	log    *store.Store
	desk   *memory.Desktop
	editor *memory.Window
	host   *host
	model  *fakeModel
}

// onBench runs a test inside a synctest bubble, which also fails it if a goroutine is left behind.
func onBench(t *testing.T, test func(b *bench)) {
	t.Helper()
	inHome(t, config.Home(t.TempDir()), test)
}

// inHome is onBench for a home that the test has filled.
func inHome(t *testing.T, home config.Home, test func(b *bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		log, err := store.Open(t.Context(), home.Path("reins.db"), store.Options{ScreenshotBytes: 1 << 20})
		must(t, err)
		defer log.Close()
		b := &bench{t: t, log: log, desk: memory.New(), model: new(fakeModel)}
		b.editor = b.desk.Open(desktop.Window{Title: "Notes", App: "editor"})
		b.host = &host{desk: b.desk, seat: seat.New("test", b.desk, func(control.Ledger) error { return nil })}
		must(t, b.desk.Watch(b.host.seat.Saw))
		secrets, stops := config.NewSecrets(), latch.Open(home)
		b.Runner = agent.NewRunner(agent.Options{
			Home: home, Keys: config.NewKeys(home, secrets), Secrets: secrets, Store: log, Registry: new(control.Registry), Latch: stops,
			Desktops: desktops.NewPool(b.host, 1), Tools: toolbox{}, Models: b.model,
		})
		defer stops.Flush()
		defer time.Sleep(time.Minute) // for the timers that the seat has left
		defer b.Close(t.Context())
		test(b)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) equal(what string, got, want string) {
	b.t.Helper()
	if got != want {
		b.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (b *bench) contains(text string, parts ...string) {
	b.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.t.Errorf("%q is not in %q", part, text)
		}
	}
}

func (b *bench) start(request agent.Request) string {
	b.t.Helper()
	id, err := b.Start(nil, request)
	must(b.t, err)
	return id
}

func (b *bench) script(allow string, steps ...string) agent.Request {
	b.t.Helper()
	parsed, err := script.Parse([]byte("- "+strings.Join(steps, "\n- ")), toolbox{}.All())
	must(b.t, err)
	return agent.Request{Script: parsed, Allow: strings.Fields(allow)}
}

func (b *bench) task(id string) store.TaskDetail {
	b.t.Helper()
	synctest.Wait()
	task, err := b.TaskDetail(b.t.Context(), id)
	must(b.t, err)
	return task
}

// ended waits for a task's end, and checks how it ended, as in "stopped/user_stop".
func (b *bench) ended(id, want string) store.TaskDetail {
	b.t.Helper()
	task := b.task(id)
	for deadline := time.Now().Add(time.Hour); task.Status.Live() && time.Now().Before(deadline); task = b.task(id) {
		time.Sleep(5 * time.Second)
	}
	if got := strings.TrimSuffix(string(task.Status)+"/"+task.Reason, "/"); got != want {
		b.t.Fatalf("the task ended %s (%s), want %s", got, task.Detail, want)
	}
	return task
}

// asked returns the one request that waits.
func (b *bench) asked() hitl.Request {
	b.t.Helper()
	time.Sleep(5 * time.Second)
	pending := b.Approvals()
	if len(pending) != 1 {
		b.t.Fatalf("%d requests wait", len(pending))
	}
	return pending[0]
}

var errNoDisplay = errors.New("there is no display")

// host has the person's desktop, unless it is headless, and no private ones.
type host struct {
	desk     *memory.Desktop
	seat     *seat.Seat
	headless bool
	// muteUntil is when its applications begin to tell their elements.
	muteUntil time.Time
}

func (h *host) Elements(ctx context.Context, window desktop.Window, menus bool) (desktop.Tree, error) {
	if time.Now().Before(h.muteUntil) {
		return desktop.Tree{}, errors.New("its application has not answered")
	}
	return h.desk.Elements(ctx, window, menus)
}

func (*host) Close() {}

func (h *host) Person() (desktops.Desk, error) {
	if h.headless {
		return desktops.Desk{}, errNoDisplay
	}
	return desktops.Desk{Seat: h.seat, Access: h}, nil
}

func (h *host) PersonSeat() *seat.Seat { return h.seat }
func (*host) Armed() error             { return nil }
func (*host) Environ() []string        { return nil }
func (*host) CheckPrivate() error      { return errNoDisplay }

func (*host) Private(context.Context, desktops.Want) (desktops.Desk, error) {
	return desktops.Desk{}, errNoDisplay
}

// command stands for the tools that need no desktop.
type command struct {
	Seconds int    `json:"seconds,omitempty"`
	Prints  string `json:"prints,omitempty"`
	Fails   bool   `json:"fails,omitempty"`
}

func (command) Check(tools.View) error { return nil }
func (command) Describe() string       { return "Run a command" }

func (c command) Run(ctx context.Context, _ *tools.Env) (tools.Result, error) {
	if c.Fails {
		return tools.Result{}, errors.New("it failed")
	}
	return tools.Result{Text: c.Prints}, control.Wait(ctx, time.Duration(c.Seconds)*time.Second)
}

type toolbox struct{}

func (toolbox) All() tools.Registry {
	return append(computer.Tools(), tools.Define[command]("command", hitl.Shell, ""), subtask.Tool(), batch.Tool())
}

func (t toolbox) ForClients() tools.Registry                             { return t.All().Without("subtask") }
func (toolbox) ForModel(offered tools.Registry, _ string) tools.Registry { return offered }

func (toolbox) WithSkills(_ context.Context, offered tools.Registry, _ *tools.RunResources) (tools.Registry, error) {
	return offered, nil
}

func (toolbox) WithServers(_ context.Context, offered tools.Registry, _ agent.ServerSetup) (tools.Registry, error) {
	return offered, nil
}

// answer is one reply of the fake model: calls such as `type {"text":"a"}`, or an error. With neither it is done.
type answer struct {
	calls []string
	text  string
	err   error
}

func does(calls ...string) answer { return answer{calls: calls} }

// fakeModel gives its answers in turn to all conversations, and the last one from then on.
type fakeModel struct {
	observes string

	mu      sync.Mutex
	answers []answer
	told    []string
}

func (m *fakeModel) will(answers ...answer) { m.answers = answers }

func (m *fakeModel) heard() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.told)
}

func (*fakeModel) Default(config.Config) string { return "fake/model" }

func (m *fakeModel) Open(string, config.Config, tools.Registry) (planner.Model, error) { return m, nil }

func (m *fakeModel) Prepare(context.Context) (planner.Traits, error) {
	return planner.Traits{Grid: tools.ScreenPixels, Observe: m.observes}, nil
}

func (m *fakeModel) Next(_ context.Context, news planner.News, stream planner.Stream) (calls []planner.Call, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	told := news.Message + news.Notice
	for _, result := range news.Results {
		told += fmt.Sprintf("[%s %v]", result.Text, result.Err)
	}
	if news.Observed != nil && news.Observed.Picture != nil {
		told += "[picture]"
	}
	next := m.answers[min(len(m.told), len(m.answers)-1)]
	m.told = append(m.told, told)
	stream.Text(next.text)
	stream.Usage(store.Usage{InputTokens: 150})
	for _, call := range next.calls {
		tool, args, _ := strings.Cut(call, " ")
		calls = append(calls, planner.Call{Tool: tool, Args: json.RawMessage(args)})
	}
	return calls, next.err
}
