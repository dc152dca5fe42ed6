package latch

import (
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
	l := Open(config.Home(t.TempDir()))
	writeJSON(l.last.path, stop{At: time.Now().Add(time.Hour), Reason: control.UserStop})
	if cause := l.StoppedSince(time.Now()); cause != nil {
		t.Errorf("stopped: %+v", *cause)
	}
}
