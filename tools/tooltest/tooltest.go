// Package tooltest calls tools in tests as the executor does, but with no journal and with all consent given.
package tooltest

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"reins/control"
	"reins/hitl"
	"reins/tools"
	"reins/tools/desktop/memory"
	"reins/tools/seat"
)

// NewEnv returns the environment of a run that has no desktop, and ends with the test.
func NewEnv(t *testing.T) *tools.Env {
	resources := &tools.RunResources{Home: t.TempDir()}
	t.Cleanup(resources.Close)
	return &tools.Env{
		Dir: t.TempDir(), Resources: resources, Listing: new(atomic.Pointer[tools.Listing]),
		Has:     func(hitl.Scope) bool { return true },
		Confirm: func(context.Context, hitl.Scope) error { return nil },
		Output:  func(string) {},
	}
}

// NewDesktop returns an empty in-memory desktop, and the environment of a script that holds it.
func NewDesktop(t *testing.T) (*memory.Desktop, *tools.Env) {
	desk, env := memory.New(), NewEnv(t)
	session := seat.New("test", desk, func(control.Ledger) error { return nil }).Open(seat.Options{Held: func(string) {}, Pause: func(string) {}})
	t.Cleanup(desk.Close)
	t.Cleanup(session.Leave)
	env.Seat, env.Access, env.View = session, desk, tools.ViewOf(desk, tools.ScreenPixels)
	return desk, env
}

// RunContext returns the context of a new run, which clocks, input and child processes require.
func RunContext(t *testing.T) context.Context {
	var registry control.Registry
	run, err := registry.Register()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = registry.Finish(run) })
	return run.Context()
}

// Call checks, aims and runs one call. It leaves the aim in env.Aim.
func Call(ctx context.Context, env *tools.Env, tool tools.Tool, args string) (string, error) {
	_, action, err := tools.Registry{tool}.Prepare(tool.Name, []byte(args), env.View)
	if err != nil {
		return "", err
	}
	env.Aim = tools.Aim{}
	env.Scopes, err = tool.ScopesOf(action, env)
	if aimed, ok := action.(tools.Aimed); ok && err == nil {
		env.Aim, err = aimed.Aim(ctx, env)
	}
	if err != nil {
		return "", err
	}
	result, err := action.Run(ctx, env)
	return result.Text, err
}

// WantError fails the test unless err holds the text.
func WantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}
