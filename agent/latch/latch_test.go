package latch

import (
	"fmt"
	"os"
	"testing"
	"time"

	"reins/control"
	"reins/control/proc"
	"reins/store/config"
)

func TestWhichShellsAStopHolds(t *testing.T) {
	home := config.Home(t.TempDir())
	l := Open(home)
	earlier, starting := proc.Session{Leader: 100, Started: 1}, proc.Session{Leader: 200, Started: 1}
	before := time.Now().Add(-time.Second)
	approvedTooLate := l.Shell(earlier, before)
	l.StoppedAll(control.StoppedBy("the test"))
	l.Flush()
	approvedTooLate.Release()
	l.Shell(starting, before)

	l = Open(home)
	for _, c := range []struct {
		name    string
		session proc.Session
		held    bool
	}{
		{"one that ran before", earlier, true},
		{"the same after its leader has ended", proc.Session{Leader: 100}, true},
		{"one whose first command was starting", starting, true},
		{"a new one with an old one's ID", proc.Session{Leader: 200, Started: 2}, false},
	} {
		if held := l.Shell(c.session, time.Now()).Held; held != c.held {
			t.Errorf("%s: held is %t", c.name, held)
		}
	}
}

func TestAStopFromBeforeTheClockWasSetBackEndsNoNewCommand(t *testing.T) {
	home := config.Home(t.TempDir())
	l := Open(home)
	writeLastStop(t, home, time.Now().Add(time.Hour))
	if cause := l.StoppedSince(time.Now()); cause != nil {
		t.Errorf("stopped: %+v", *cause)
	}
}

// writeLastStop writes the file as the first release does.
func writeLastStop(t *testing.T, home config.Home, at time.Time) {
	t.Helper()
	text := fmt.Sprintf(`{"at":%q,"reason":%q,"message":"stopped by the test"}`, at.Format(time.RFC3339Nano), control.UserStop)
	if err := os.WriteFile(home.Path("last-stop.json"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTheStopsInAnOlderHomeStillHold(t *testing.T) {
	home := config.Home(t.TempDir())
	writeLastStop(t, home, time.Now().Add(-time.Minute))
	if err := os.WriteFile(home.Path("mcp-stopped"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	l := Open(home)
	if cause := l.StoppedSince(time.Now().Add(-time.Hour)); cause == nil || cause.Message != "stopped by the test" {
		t.Errorf("the last stop is %v", cause)
	}
	if l.Refusal() == nil {
		t.Error("MCP may go on")
	}
	l.Lift()
	if err := Open(home).Refusal(); err != nil {
		t.Errorf("after it was lifted: %v", err)
	}
}

func TestAStopOfEverythingStopsMCPOnlyIfItIsInUse(t *testing.T) {
	l := Open(config.Home(t.TempDir()))
	defer l.Flush()
	l.StoppedAll(control.StoppedBy("the test"))
	if l.Refusal() != nil {
		t.Error("MCP was stopped though it has never been used")
	}
	l.Used()
	l.StoppedAll(control.StoppedBy("the test"))
	if l.Refusal() == nil {
		t.Error("MCP may go on though it was in use")
	}
}
