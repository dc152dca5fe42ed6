package shell

import (
	"context"
	"errors"
	"os"
	"testing"

	"reins/control/proc"
	"reins/tools"
	"reins/tools/tooltest"
)

func newEnv(t *testing.T) *tools.Env {
	watchdog, err := proc.NewWatchdog(func() proc.Child { return proc.Child{Program: "cat"} })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(watchdog.Close)
	env := tooltest.NewEnv(t)
	env.Resources.Watchdog, env.Environ = watchdog, []string{"PATH=" + os.Getenv("PATH")}
	return env
}

func TestAFailedCommandKeepsItsOutputAndCanBeRepeatedAsASuccess(t *testing.T) {
	env := newEnv(t)
	text, err := tooltest.Call(tooltest.RunContext(t), env, Tool(), `{"command":"echo $WORD >&2; exit 3","env":{"WORD":"oops"}}`)
	failure, repeatable := errors.AsType[tools.Repeatable](err)
	if !repeatable || text != "oops\n" {
		t.Fatalf("got %q, %v", text, err)
	}
	if _, err := tooltest.Call(tooltest.RunContext(t), env, Tool(), string(failure.Replay.Args)); err != nil {
		t.Errorf("%s gives %v", failure.Replay.Args, err)
	}
}

func TestAStopEndsACommandAndKeepsItsOutput(t *testing.T) {
	env := newEnv(t)
	ctx, stop := context.WithCancel(tooltest.RunContext(t))
	defer stop()
	env.Output = func(string) { stop() }
	text, err := tooltest.Call(ctx, env, Tool(), `{"command":"echo started; sleep 60"}`)
	if !errors.Is(err, context.Canceled) || text != "started\n" {
		t.Errorf("got %q, %v", text, err)
	}
}
