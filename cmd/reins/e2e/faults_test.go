package e2e

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"reins/agent"
	"reins/agent/planner/model/modeltest"
	"reins/cmd/reins/e2e/rig"
	"reins/store"
)

// refuses checks that a command ends with one line that holds each part.
func refuses(t *testing.T, command *rig.Process, code int, parts ...string) {
	t.Helper()
	rig.Equal(t, strings.Join(command.Args[1:], " ")+": exit code", command.Code(), code)
	rig.Contains(t, command.Err.String(), parts...)
	if said := command.Err.String(); strings.Count(said, "\n") != 1 {
		t.Errorf("not one message: %q", said)
	}
}

func TestAFaultyScriptIsRefusedWhole(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for step, cure := range map[string]string{
		"click: {x: 1, y: [}":         "not valid YAML",
		"clikc: {x: 1, y: 2}":         `did you mean "click"?`,
		"key: {keys: ctrl+entre}":     `did you mean "enter"?`,
		"click: {x: 1280, y: 10}":     "x goes from 0 to 1279",
		"click: {x: 5, y: -1}":        "off the screen",
		"click: {x: 5}":               "needs x and y",
		"type: {txet: hello}":         `did you mean "text"?`,
		`type: {text: "bell\a"}`:      "U+0007",
		"drag: {x: 1, y: 1, to_x: 5}": "to_y",
	} {
		run := d.CLI("run", "--allow", "input", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type("first"), step)))
		refuses(t, run, 2, "s.yaml", "3", cure)
	}
	rig.Equal(t, "text", d.window.Text(), "")
	rig.Equal(t, "tasks", d.HTTP("GET", "/api/tasks", "").Body, "[]\n")
}

func TestBadUsage(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText(clickSpot))
	refuses(t, d.CLI("run"), 2, "--script")
	refuses(t, d.CLI("run", "--skript", "x"), 2, "--skript")
	refuses(t, d.CLI("run", "--script", "missing.yaml"), 2, "missing.yaml")
	refuses(t, d.CLI("run", "--script", script, "--allow", "imput"), 2, "imput", "input")
	refuses(t, d.CLI("run", "--script", script, "--desktop", "mine"), 2, "private")
	refuses(t, d.CLI("run", "--model", "claude", "Go"), 2, "PROVIDER/NAME")
	refuses(t, d.CLI("show", "nope"), 1, "reins ls")
	refuses(t, d.CLI("approve"), 1, "no approval is pending")
	refuses(t, d.CLI("run", "Go"), 1, "no API key", "ANTHROPIC_API_KEY")
	refuses(t, d.CLI("serve"), 1, "already running", "reins quit")
	refuses(t, d.CLI("serve", "--addr", "0.0.0.0:0"), 1, "127.0.0.1 only")
	d.CLI("run", "--script", script, "--allow", "input,shell").Succeed() // the first daemon is unharmed
}

func TestNoDisplay(t *testing.T) {
	t.Parallel()
	script := rig.WriteFile(t, "s.yaml", rig.ScriptText(clickSpot))
	screen := rig.NewScreen(t)
	for cause, env := range map[string][]string{
		"DISPLAY was not set": rig.Environ(t),
		"not of the form":     append(rig.Environ(t), "DISPLAY=zero"),
		"XAUTHORITY":          append(rig.Environ(t), "DISPLAY="+screen.Address.Display),
		"Wayland":             append(screen.Env, "WAYLAND_DISPLAY=wayland-0"),
	} {
		refuses(t, rig.NewHome(t, env, "").CLI("run", "--script", script), 1, cause, "--desktop private")
	}
	refuses(t, rig.NewHome(t, append(rig.Environ(t), "PATH=/nowhere"), "").CLI("run", "--script", script, "--desktop", "private"), 1, "apt install xvfb")
}

func TestABadConfigNamesItsLine(t *testing.T) {
	t.Parallel()
	refuses(t, rig.NewHome(t, rig.Environ(t), "\nring_delay: 100").CLI("ls"), 1, "config.yaml", "line 2", "500ms")
	refuses(t, rig.NewHome(t, rig.Environ(t), "ring_delay: 100ms").CLI("ls"), 1, "never lowered")
}

func TestARejectedKeyIsNotRetriedOrShown(t *testing.T) {
	t.Parallel()
	d := unservedDesk(t, "")
	d.WithModel(modeltest.Start(t))
	d.Env = append(d.Env, "ANTHROPIC_API_KEY=sk-ant-wrong-0123456789")
	run := d.Serve().CLI("run", "--json", "Go")
	rig.Equal(t, "exit code", run.Code(), 1)
	rig.Contains(t, run.Err.String(), "401", "invalid API key [secret]", "ANTHROPIC_API_KEY")
	rig.Equal(t, "attempts", strings.Count(run.Out.String(), `"status":"error"`), 1)
}

func TestAProgramThatCannotStart(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for step, cure := range map[string]string{
		"launch: {command: xterm -e top}":      "its arguments go in args",
		"launch: {command: xterm, cwd: /nope}": "no folder",
		"focus: {title: Nothing}":              "the windows tool lists them",
	} {
		rig.Contains(t, d.Ended(d.Script(step, rig.Type("never")), "failed/error").Detail, "line 2", cure)
	}
	rig.Equal(t, "text", d.window.Text(), "")
}

// A limit on file size fails writes as a full disk does, and needs no root.
func TestAFullDiskStopsTheRunAndLosesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	earlier := d.Complete(rig.Type("a"))
	run := d.CLI("run", "--allow", "input", "--script", rig.WriteFile(t, "s.yaml", rig.ScriptText(rig.Type("b"), "wait: {for: {window: Go}}", rig.Type("never"))))
	var id string
	rig.Eventually(t, "the wait", func() bool {
		tasks, err := d.Client.Tasks(t.Context(), store.Page{Limit: 1})
		rig.Must(t, err)
		id = tasks[0].ID
		return len(d.Events(id, store.StepStarted)) == 2 && id != earlier.ID
	})
	log, err := os.Stat(d.Home.Path("reins.db-wal"))
	rig.Must(t, err)
	limit := func(size uint64) {
		rig.Must(t, unix.Prlimit(d.Info.PID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(uint64(log.Size()))
	d.screen.RecorderWith(rig.RecorderOptions{Title: "Go", Bounds: d.window.Bounds})

	rig.Equal(t, "exit code", run.Code(), 1)
	rig.Contains(t, run.Err.String(), "cannot write the log", "free some space")
	d.Ended(id, "failed/log_failed")
	rig.Eventually(t, "the stream to say so", func() bool { return len(d.Events("", store.LogFailed)) == 1 })
	_, err = d.Client.Start(t.Context(), agent.Request{Script: rig.Steps(t, rig.Type("never")), Allow: []string{"input"}})
	rig.Contains(t, err.Error(), "free some space")

	limit(unix.RLIM_INFINITY)
	rig.Eventually(t, "the ending to be saved", func() bool { return !d.Task(id).FinishedAt.IsZero() })
	d.Daemon.End()
	rig.Equal(t, "steps", len(d.Serve().Ended(id, "failed/log_failed").Steps), 2)
	d.Ended(earlier.ID, "completed")
	rig.Equal(t, "text", d.window.Text(), "ab")
}

func TestLimits(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	d := newDesk(t)
	for _, c := range []struct {
		body, says string
		status     int
	}{
		{`{"goal":"` + strings.Repeat("x", 8<<20) + `"}`, "8 MiB", 413},
		{`{"steps":[` + strings.Repeat(`"windows",`, 100_000) + `"windows"]}`, "the limit is 100000", 400},
		{`{"steps":[{"type":{"text":"` + strings.Repeat("x", 1_000_001) + `"}}]}`, "the limit is 1000000", 400},
	} {
		answer := d.HTTP("POST", "/api/tasks", c.body, "Expect", "100-continue")
		rig.Equal(t, c.says, answer.Status, c.status)
		rig.Contains(t, answer.Body, c.says)
	}
	for range agent.MaxQueued + 1 {
		d.Unallowed(longWait)
	}
	rig.Equal(t, "one too many", d.HTTP("POST", "/api/tasks", `{"steps":["windows"]}`).Status, 429)
	rig.Equal(t, "stopped", d.StopAll(), agent.MaxQueued+1)
}
