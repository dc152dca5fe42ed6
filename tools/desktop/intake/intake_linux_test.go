package intake

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, command *exec.Cmd) *os.Process {
	must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	return command.Process
}

// inTerminal runs a program on a new pseudo-terminal, and returns the side that types.
func inTerminal(t *testing.T, program ...string) (*os.File, *terminal) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	index, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", index), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer tty.Close()
	command := exec.CommandContext(t.Context(), program[0], program[1:]...)
	command.Stdin, command.SysProcAttr = tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	start(t, command)
	own := &app{pid: os.Getpid()}
	if !own.Survey() || own.terminals[tty.Name()] == nil {
		t.Fatalf("%s is not among %v", tty.Name(), own.terminals)
	}
	return keyboard, own.terminals[tty.Name()]
}

func TestALookSeesAReaderAndTakesNothing(t *testing.T) {
	_, reader := inTerminal(t, "cat")
	for deadline := time.Now().Add(30 * time.Second); !reader.look().reading; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("cat was never seen to read")
		}
	}
	keyboard, sleeper := inTerminal(t, "sleep", "600")
	_, err := keyboard.WriteString("one\ntw")
	must(t, err)
	for range 2 {
		if got, want := sleeper.look(), (terminalState{unread: 4, foreground: sleeper.leader}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestBacklog(t *testing.T) {
	type look struct {
		after time.Duration
		state terminalState
		want  Backlog
	}
	prompt, command := terminalState{foreground: 1, reading: true}, terminalState{foreground: 2}
	lineWaits, nextCommand := terminalState{foreground: 2, unread: 5}, terminalState{foreground: 3}
	for name, looks := range map[string][]look{
		"a short command":           {{0, prompt, Clear}, {0, command, Running}, {time.Second, nextCommand, Running}, {0, prompt, Clear}},
		"a long one":                {{0, prompt, Clear}, {0, command, Running}, {commandGrace, command, Clear}, {0, lineWaits, Unread}, {time.Minute, lineWaits, Unread}, {0, nextCommand, Running}},
		"a program that polls":      {{0, prompt, Clear}, {commandGrace, command, Clear}, {0, lineWaits, Unread}, {0, command, Clear}},
		"a command in another tab":  {{0, command, Clear}, {0, nextCommand, Clear}},
		"a program that is stopped": {{0, terminalState{foreground: 1, stopped: true}, Unread}},
	} {
		var tty terminal
		now := time.Now()
		for i, l := range looks {
			now = now.Add(l.after)
			if got := tty.backlog(l.state, now); got != l.want {
				t.Errorf("%s, look %d: got %d, want %d", name, i, got, l.want)
			}
		}
	}
}

func TestAwaitIdle(t *testing.T) {
	probe := Probe{Send: func() error { return nil }}
	sleeper := start(t, exec.CommandContext(t.Context(), "sleep", "600"))
	must(t, Follow(sleeper.Pid).AwaitIdle(t.Context(), probe))

	must(t, sleeper.Signal(syscall.SIGSTOP))
	stopped := &app{pid: sleeper.Pid, patience: time.Nanosecond}
	var status syscall.WaitStatus
	_, err := syscall.Wait4(sleeper.Pid, &status, syscall.WUNTRACED, nil)
	must(t, err)
	briefly, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := stopped.AwaitIdle(briefly, probe); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the wait for a stopped process ended with %v", err)
	}

	spinner := &app{pid: start(t, exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")).Pid, patience: 2 * minPatience}
	must(t, spinner.AwaitIdle(t.Context(), probe))
	if spinner.patience != minPatience {
		t.Errorf("a process that is never idle is next waited for %s", spinner.patience)
	}
}
