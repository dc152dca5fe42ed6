// Package rig is the bench for end-to-end tests: the built binary, a real X
// server with a window manager, a person at its keyboard, and windows that
// record what they receive.
package rig

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// Patience is how long a test waits for something that should happen at once. On busy cores, a browser takes half of it to start.
const Patience = 90 * time.Second

// Binary is the reins under test.
var Binary string

// noOllama is a server that knows no route.
var noOllama string

// Slow leaves a test to `make test-slow`, so that `make test` stays quick.
func Slow(t *testing.T) {
	t.Helper()
	if os.Getenv("REINS_SLOW") == "" {
		t.Skip("slow: `make test-slow` runs it")
	}
}

// Main builds the binary, with the race detector if the tests have it, and runs them.
func Main(m *testing.M) int {
	// Under nohup, or in a script's background, the programs under test would inherit these as ignored. A handler is not inherited.
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}
	dir, err := os.MkdirTemp("", "reins-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "reins")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", Binary, fmt.Sprintf("-race=%t", Raced), "reins/cmd/reins")
	if !Raced {
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "build reins: %v\n%s", err, out)
		return 1
	}
	// Without it, a daemon would look for the developer's own Ollama.
	nothing := httptest.NewServer(http.NotFoundHandler())
	defer nothing.Close()
	noOllama = nothing.URL
	code := m.Run()
	if readFailed.Load() {
		fmt.Fprintln(os.Stderr, "FAIL: rig.ReadFile could not read a file; see above")
		return 1
	}
	return code
}

// Must fails the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done reports true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); {
		waited := time.Since(began)
		if waited > Patience {
			t.Fatalf("still waiting for %s after %s", what, Patience)
		}
		// Asking takes processor time from the programs under test, so a long wait asks less often.
		time.Sleep(min(2*time.Millisecond+waited/50, 20*time.Millisecond))
	}
}

// Equal fails the test, and lets it go on, unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		is, should := []rune(fmt.Sprintf("%#v", got)), []rune(fmt.Sprintf("%#v", want))
		// A long text is shown from just before its first difference.
		const shown = 300
		for len(is) > shown && len(should) > shown && slices.Equal(is[:shown/2], should[:shown/2]) {
			is, should = is[shown/3:], should[shown/3:]
		}
		t.Errorf("%s: got %.300s, want %.300s", what, string(is), string(should))
	}
}

// Contains fails the test, and lets it go on, unless text holds each part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %.2000s", part, text)
		}
	}
}

// Environ is an environment with nothing of the developer's desktop, keys or settings.
func Environ(t testing.TB) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + ShortTempDir(t), "TMPDIR=" + ShortTempDir(t), "LANG=C.UTF-8", "DBUS_SESSION_BUS_ADDRESS=disabled:",
		"DBUS_SYSTEM_BUS_ADDRESS=disabled:", "OLLAMA_HOST=" + noOllama,
		"GSETTINGS_BACKEND=memory", "GORACE=atexit_sleep_ms=0",
	}
}

// ShortTempDir is for programs that make sockets, whose paths have a short limit,
// and for those that may outlive the test and write there as they end.
func ShortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "reins")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Output collects what a process writes.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a program that ends with its test.
type Process struct {
	*exec.Cmd
	Out, Err *Output
	t        testing.TB
	exited   chan struct{}
}

// Command prepares a program. One that is missing fails the test when it is started.
func Command(t testing.TB, env []string, program string, args ...string) *Process {
	p := &Process{Cmd: exec.Command(program, args...), t: t, Out: new(Output), Err: new(Output), exited: make(chan struct{})}
	p.Env, p.Stdout, p.Stderr, p.WaitDelay = slices.Clone(env), p.Out, p.Err, time.Second
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return p
}

// Begin starts the program.
func (p *Process) Begin() *Process {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatalf("%v: `make test` installs what the tests need", err)
	}
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	p.t.Cleanup(p.End)
	return p
}

// Signal sends a signal to the program alone.
func (p *Process) Signal(signal syscall.Signal) { _ = p.Process.Signal(signal) }

// End ends the program and its process group, if it still runs.
func (p *Process) End() {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if p.Exited() {
			break
		}
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGCONT)
		_ = syscall.Kill(-p.Process.Pid, signal)
		select {
		case <-p.exited:
		case <-time.After(10 * time.Second):
		}
	}
	if strings.Contains(p.Err.String(), "DATA RACE") {
		p.t.Errorf("%s", p.Err.String())
	}
}

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Code waits for the program to end, and returns its exit code as a shell shows it:
// 128 and the signal's number for one that died by a signal.
func (p *Process) Code() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * Patience):
		p.t.Fatalf("%v has not ended:\n%s%s", p.Args, p.Out, p.Err)
	}
	if status := p.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return p.ProcessState.ExitCode()
}

// Succeed waits for exit code 0, and returns the standard output.
func (p *Process) Succeed() string {
	p.t.Helper()
	if code := p.Code(); code != 0 {
		p.t.Fatalf("%v ended with %d:\n%s%s", p.Args, code, p.Out, p.Err)
	}
	return p.Out.String()
}

// WriteFile makes a file in a folder of its own, and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

// readFailed says that ReadFile has met an error, for which Main fails the run.
var readFailed atomic.Bool

// ReadFile returns a file's text, or "" while there is none, so it suits waiting for a text.
// Any other error fails the whole run. To check that a text is absent, use MustRead.
func ReadFile(path string) string {
	data, err := os.ReadFile(path)
	// ESRCH is what a file in /proc gives once its process has gone.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESRCH) && !readFailed.Swap(true) {
		// A panic would skip the other tests' cleanups, and leave their programs running.
		fmt.Fprintf(os.Stderr, "--- FAIL: rig.ReadFile: %v\n%s", err, debug.Stack())
	}
	return string(data)
}

// MustRead returns the text of a file that has to exist.
func MustRead(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}

// MustReadAll returns, by base name, the texts of the files that match a pattern. There has to be one.
func MustReadAll(t testing.TB, pattern string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	texts := map[string]string{}
	for _, path := range paths {
		texts[filepath.Base(path)] = MustRead(t, path)
	}
	return texts
}

// Missing fails the test, and lets it go on, if there is a file at path.
func Missing(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s should not exist: %v", path, err)
	}
}

// Marked lists the commands of the live processes whose environment holds entry.
func Marked(entry string) (commands []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environ, _ := os.ReadFile(path) // another user's cannot be read, and is not ours
		if bytes.Contains(environ, []byte(entry+"\x00")) {
			commands = append(commands, strings.TrimSpace(ReadFile(filepath.Join(filepath.Dir(path), "comm"))))
		}
	}
	slices.Sort(commands)
	return commands
}
