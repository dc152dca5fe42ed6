package intake

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for ", what)
		}
	}
}

func TestAHelpersWorkCountsAsTheApplications(t *testing.T) {
	app := exec.Command("sh", "-c", `read go; sh -c 'echo $$; while kill -0 $PPID; do :; done'; :`)
	start, _ := app.StdinPipe()
	told, _ := app.StdoutPipe()
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = app.Process.Kill(), app.Wait() }()
	activity, apps := NewActivity(), []int{app.Process.Pid}
	eventually(t, "the application to rest", func() bool { return len(activity.Working(apps)) == 0 })

	_, _ = io.WriteString(start, "\n")
	line, _, _ := bufio.NewReader(told).ReadLine()
	helper := Worker{Kind: MainThread, PID: number(string(line))}
	eventually(t, "the helper's work", func() bool { return slices.Contains(activity.Working(apps), helper) })
	if slices.Contains(activity.WorkingIn(apps), helper) {
		t.Error("the helper counts as the process itself")
	}
}

func TestARequestIsOpenUntilItsAnswerComes(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	send := func(from, to net.Conn) {
		_, _ = from.Write([]byte{1})
		_, _ = to.Read(make([]byte, 1))
	}
	check := func(when string, app int, span time.Duration, want int) {
		t.Helper()
		if got := len(NewActivity().Requests([]int{app}, span)); got != want {
			t.Errorf("%s: %d requests, want %d", when, got, want)
		}
	}
	self := os.Getpid()
	check("before any", self, time.Hour, 0)
	for range 2 {
		send(client, server)
		time.Sleep(2 * acknowledgeWithin)
		check("after a request", self, time.Minute, 1)
		check("for a later action", self, 0, 0)
		send(server, client)
		check("after the answer", self, time.Hour, 0)
		time.Sleep(2 * acknowledgeWithin)
	}
}

func TestATimerIsSeenInAnyThread(t *testing.T) {
	for name, c := range map[string]struct {
		sleep string
		timer bool
	}{
		"poll":       {"select.poll().poll(600_000)", true},
		"select":     {"select.select([], [], [], 600)", true},
		"a lock":     {"threading.Event().wait(600)", true},
		"no timeout": {"select.poll().poll()", false},
	} {
		t.Run(name, func(t *testing.T) {
			app := exec.Command("/usr/bin/python3", "-c", "import select, threading\nthreading.Thread(target=lambda: "+c.sleep+").start()\nprint(flush=True)\ninput()")
			_, _ = app.StdinPipe()
			told, _ := app.StdoutPipe()
			began, timers := time.Now(), NewActivity().WatchTimers(nil)
			if err := app.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = app.Process.Kill(), app.Wait() }()
			_, _, _ = bufio.NewReader(told).ReadLine()
			var next time.Time
			eventually(t, "its sleep", func() bool {
				next = timers.Next([]int{app.Process.Pid})
				return next.Sub(began) >= 10*time.Minute
			})
			if time.Until(next) <= 10*time.Minute != c.timer {
				t.Errorf("it is said to wake in %s", time.Until(next))
			}
		})
	}
}
