package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reins/agent"
	"reins/agent/planner/script"
	"reins/cmd/reins/e2e/rig"
	"reins/store/config"
	"reins/tools"
	"reins/tools/builtin"
	"reins/ui/daemon"
)

// beDaemonIfAsked makes the test binary a daemon that has faulty tools too, and can list its goroutines.
func beDaemonIfAsked() {
	var err error
	switch os.Args[len(os.Args)-1] {
	case "serve":
		err = daemon.Serve(context.Background(), daemon.Options{
			Home: config.Home(os.Getenv("REINS_HOME")), Addr: "127.0.0.1:0", NoTray: true, WatchdogArgs: []string{"watchdog"}, Out: os.Stderr, MoreTools: testTools(),
		})
	case "watchdog":
		err = daemon.Watchdog(os.Stdin)
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func testTools() tools.Registry {
	return tools.Registry{tools.Define[deaf]("deaf", "", ""), tools.Define[panicky]("panicky", "", ""), tools.Define[stacks]("stacks", "", "")}
}

// Bare is an action with no arguments to check.
type Bare struct{}

func (Bare) Check(tools.View) error { return nil }
func (Bare) Describe() string       { return "A test's tool" }

// deaf ignores its context, and ends only when its pipe does.
type deaf struct {
	Bare
	Pipe string `json:"pipe"`
}

func (d deaf) Run(context.Context, *tools.Env) (tools.Result, error) {
	_, err := os.ReadFile(d.Pipe)
	return tools.Result{}, err
}

// panicky panics just as it is stopped.
type panicky struct{ Bare }

func (panicky) Run(ctx context.Context, _ *tools.Env) (tools.Result, error) {
	<-ctx.Done()
	panic("a tool's own fault")
}

// stacks returns the goroutines that a tool has left behind.
type stacks struct{ Bare }

func (stacks) Run(context.Context, *tools.Env) (tools.Result, error) {
	return tools.Result{Text: strings.Join(toolGoroutines(), "\n\n")}, nil
}

// testDaemonDesk is a desk whose daemon is the test binary. It is not yet served.
func testDaemonDesk(t testing.TB, settings string) desk {
	d := unservedDesk(t, settings)
	var err error
	d.Program, err = os.Executable()
	rig.Must(t, err)
	return d
}

// task starts steps, which may name a test's tools, in dir.
func (d desk) task(t testing.TB, request agent.Request, steps ...string) string {
	t.Helper()
	var err error
	request.Script, err = script.Parse([]byte(rig.ScriptText(steps...)), append(builtin.All(), testTools()...))
	rig.Must(t, err)
	return d.Submit(request)
}

// awaitNothingLeft waits until no process of a tool's tree is left, and no goroutine of a tool.
func (d desk) awaitNothingLeft(t testing.TB) {
	t.Helper()
	rig.Eventually(t, "the tools' processes to end", func() bool { return d.toolProcesses() == 0 })
	left := ""
	defer func() {
		if left != "" {
			t.Log(left)
		}
	}()
	rig.Eventually(t, "the tools' goroutines to end", func() bool {
		left = d.Ended(d.task(t, agent.Request{}, "stacks"), "completed").Steps[0].Output
		return left == ""
	})
}

// toolProcesses counts those that have inherited the home, other than the daemon and its watchdog,
// and the browser's, which write over their environment but name their profile.
func (d desk) toolProcesses() int {
	const own = 2
	return len(rig.Marked("REINS_HOME="+string(d.Home))) - own + d.browserProcesses()
}

func (d desk) browserProcesses() (count int) {
	temp := d.Env[slices.IndexFunc(d.Env, func(entry string) bool { return strings.HasPrefix(entry, "TMPDIR=") })][len("TMPDIR="):]
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if strings.Contains(rig.ReadFile(path), temp+"/reins-browser-") {
			count++
		}
	}
	return count
}

func allowed(dir string, scopes ...string) agent.Request {
	return agent.Request{Dir: dir, Allow: scopes}
}

func put(t testing.TB, path, content string) {
	t.Helper()
	rig.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Must(t, os.WriteFile(path, []byte(content), 0o600))
}
