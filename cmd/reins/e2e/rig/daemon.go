package rig

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/agent/planner/script"
	"reins/hitl"
	"reins/store"
	"reins/store/config"
	"reins/tools/builtin"
	"reins/ui/client"
	"reins/ui/wire"
)

// Reins is one home, and the daemon that serves it.
type Reins struct {
	// Program stands in for Binary, if it is set.
	Program string
	// Emulated says that it has process IDs of its own.
	Emulated bool
	// Flags are those of serve.
	Flags  []string
	Home   config.Home
	Env    []string
	Daemon *Process
	Info   config.Daemon
	Client *client.Client
	t      testing.TB

	mu     sync.Mutex
	events []Seen
}

// Seen is an event, and when it reached the test.
type Seen struct {
	store.Event
	When time.Time
}

// NewHome prepares a home with the given config.yaml, and starts nothing.
func NewHome(t testing.TB, env []string, settings string) *Reins {
	r := &Reins{t: t, Home: config.Home(filepath.Join(t.TempDir(), "reins home"))}
	r.Env = append(slices.Clone(env), "REINS_HOME="+string(r.Home))
	if settings != "" {
		r.Configure(settings)
	}
	t.Cleanup(func() {
		// A command may have started a daemon of its own.
		if c, err := client.Find(context.Background(), r.Home); err == nil {
			Must(t, c.Quit(context.Background()))
		}
		if log := ReadFile(r.Home.Path("daemon.log")); strings.Contains(log, "DATA RACE") {
			t.Error(log)
		}
	})
	return r
}

// For has failures go to a subtest, until done is called.
func (r *Reins) For(t testing.TB) (done func()) {
	before := r.t
	r.t = t
	return func() { r.t = before }
}

// Configure replaces config.yaml.
func (r *Reins) Configure(settings string) {
	Must(r.t, r.Home.Create())
	Must(r.t, os.WriteFile(r.Home.ConfigPath(), []byte(settings), 0o600))
}

// Serve starts a daemon for the screen, with the default settings.
func (s *Screen) Serve() *Reins { return NewHome(s.t, s.Env, "").Serve() }

// WithModel points the home at a stand-in for every provider.
func (r *Reins) WithModel(model *modeltest.Server) *Reins {
	r.Env = append(r.Env, model.Env()...)
	return r
}

// Serve starts the daemon, and follows its events.
func (r *Reins) Serve() *Reins {
	r.t.Helper()
	r.Daemon = r.CLI(append([]string{"serve"}, r.Flags...)...)
	Eventually(r.t, "the daemon", func() bool {
		if r.Daemon.Exited() {
			r.t.Fatalf("the daemon ended: %s", r.Daemon.Err)
		}
		r.Info, _ = r.Home.ReadDaemon()
		return r.Info.PID == r.Daemon.Process.Pid || r.Emulated && r.Info.PID != 0
	})
	return r.Connect()
}

// Connect follows the events of the daemon that Info names.
func (r *Reins) Connect() *Reins {
	r.t.Helper()
	r.Client = client.New(r.Home, r.Info)
	events, err := r.Client.Events(context.Background(), "", client.FromNow)
	Must(r.t, err)
	go func() {
		defer events.Close()
		for {
			event, err := events.Next()
			if err != nil {
				return
			}
			r.mu.Lock()
			r.events = append(r.events, Seen{Event: event, When: time.Now()})
			r.mu.Unlock()
		}
	}()
	return r
}

// CLI starts a command.
func (r *Reins) CLI(args ...string) *Process {
	r.t.Helper()
	return Command(r.t, r.Env, cmp.Or(r.Program, Binary), args...).Begin()
}

// Steps reads the steps of a script, one to a line, without their dashes.
func Steps(t testing.TB, steps ...string) script.Script {
	t.Helper()
	s, err := script.Parse([]byte(ScriptText(steps...)), builtin.All())
	Must(t, err)
	return s
}

// ScriptText is the file for such steps.
func ScriptText(steps ...string) string { return "steps:\n- " + strings.Join(steps, "\n- ") + "\n" }

// Type is the step that types text.
func Type(text string) string {
	quoted, _ := json.Marshal(text)
	return "type: {text: " + string(quoted) + "}"
}

// Submit starts a task.
func (r *Reins) Submit(request agent.Request) string {
	r.t.Helper()
	id, err := r.Client.Start(r.t.Context(), request)
	Must(r.t, err)
	return id
}

// Script starts steps that are allowed all they need.
func (r *Reins) Script(steps ...string) string {
	r.t.Helper()
	return r.Submit(agent.Request{Script: Steps(r.t, steps...), Allow: []string{"input", "launch"}})
}

// Unallowed starts steps that must ask.
func (r *Reins) Unallowed(steps ...string) string {
	r.t.Helper()
	return r.Submit(agent.Request{Script: Steps(r.t, steps...)})
}

// Goal starts a model's task that is allowed all it needs.
func (r *Reins) Goal(goal string) string {
	r.t.Helper()
	return r.Submit(agent.Request{Goal: goal, Allow: []string{"input", "launch"}})
}

// Events returns a task's events of one type so far, or with no type all of them.
func (r *Reins) Events(id string, kind store.EventType) (events []Seen) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range r.events {
		if event.TaskID == id && (kind == "" || event.Type == kind) {
			events = append(events, event)
		}
	}
	return events
}

// Await waits for a task's first event of a type.
func (r *Reins) Await(id string, kind store.EventType) Seen {
	r.t.Helper()
	Eventually(r.t, string(kind), func() bool {
		ended := r.Events(id, store.RunFinished)
		if len(r.Events(id, kind)) > 0 {
			return true
		}
		if len(ended) > 0 {
			r.t.Fatalf("the task ended without %s: %s %s", kind, ended[0].Status, ended[0].Text)
		}
		return false
	})
	return r.Events(id, kind)[0]
}

// Task returns a task as it stands.
func (r *Reins) Task(id string) store.TaskDetail {
	r.t.Helper()
	task, err := r.Client.TaskDetail(r.t.Context(), id)
	Must(r.t, err)
	return task
}

// Ended waits for a task's end, and checks how it ended, as in "stopped/user_stop".
func (r *Reins) Ended(id, want string) (task store.TaskDetail) {
	r.t.Helper()
	Eventually(r.t, "the task's end", func() bool {
		brief, err := r.Client.Task(r.t.Context(), id)
		Must(r.t, err)
		time.Sleep(5 * time.Millisecond)
		return !brief.Status.Live() && (!brief.FinishedAt.IsZero() || brief.Reason == "log_failed")
	})
	task = r.Task(id)
	if got := strings.TrimSuffix(string(task.Status)+"/"+task.Reason, "/"); got != want {
		r.t.Fatalf("the task ended %s (%s), want %s", got, task.Detail, want)
	}
	for _, step := range task.Steps {
		if step.Status == store.StepRunning {
			r.t.Errorf("step %d is left running", step.N)
		}
	}
	return task
}

// Complete runs steps to their end, and approves them if a recent stop makes them ask.
func (r *Reins) Complete(steps ...string) store.TaskDetail {
	r.t.Helper()
	id := r.Script(steps...)
	Eventually(r.t, "the task's end", func() bool {
		for _, request := range r.Approvals() {
			r.Answer(request, hitl.Task)
		}
		time.Sleep(5 * time.Millisecond)
		return len(r.Events(id, store.RunFinished)) > 0
	})
	return r.Ended(id, "completed")
}

// Approvals lists the pending requests.
func (r *Reins) Approvals() []hitl.Request {
	r.t.Helper()
	pending, err := r.Client.Approvals(r.t.Context())
	Must(r.t, err)
	return pending
}

// Asked waits for a task's request.
func (r *Reins) Asked(id string) (request hitl.Request) {
	r.t.Helper()
	Eventually(r.t, "an approval", func() bool {
		return slices.ContainsFunc(r.Approvals(), func(pending hitl.Request) bool { request = pending; return pending.TaskID == id })
	})
	return request
}

// Answer settles a request.
func (r *Reins) Answer(request hitl.Request, decision hitl.Decision) {
	r.t.Helper()
	Must(r.t, r.Client.Answer(r.t.Context(), request.ID, wire.Answer{Decision: decision}))
}

// Grants lists the live grants.
func (r *Reins) Grants() []hitl.Grant {
	r.t.Helper()
	grants, err := r.Client.Grants(r.t.Context())
	Must(r.t, err)
	return grants
}

// Control pauses or resumes a task.
func (r *Reins) Control(id, action string) {
	r.t.Helper()
	_, err := r.Client.Control(r.t.Context(), id, action)
	Must(r.t, err)
}

// StopAll returns how many runs it stopped.
func (r *Reins) StopAll() int {
	r.t.Helper()
	report, err := r.Client.Stop(r.t.Context(), "")
	Must(r.t, err)
	return report.Stopped
}

// Answered is the outcome of a raw request.
type Answered struct {
	Status int
	Header http.Header
	Body   string
}

// HTTP sends a request with the token, as JSON. headers, in pairs, replace
// those; an empty value removes one.
func (r *Reins) HTTP(method, path, body string, headers ...string) Answered {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.Info.URL+path, strings.NewReader(body))
	Must(r.t, err)
	for pair := range slices.Chunk(append([]string{"Authorization", "Bearer " + r.Info.Token, "Content-Type", "application/json"}, headers...), 2) {
		request.Header.Del(pair[0])
		switch {
		case pair[0] == "Host":
			request.Host = pair[1]
		case pair[1] != "":
			request.Header.Set(pair[0], pair[1])
		}
	}
	transport := &http.Transport{DisableKeepAlives: true, ExpectContinueTimeout: Patience}
	response, err := transport.RoundTrip(request)
	Must(r.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	Must(r.t, err)
	return Answered{Status: response.StatusCode, Header: response.Header, Body: string(data)}
}
