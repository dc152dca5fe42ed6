package proc

import (
	"log/slog"
	"slices"
)

const maxSuspendRounds = 50

// held is a process that Suspend has stopped. Its start tells it from a later one with the same ID.
type held struct {
	pid     int
	started int64
}

// Suspend stops every member until Resume. Kill and End work meanwhile. Calls
// of Suspend and Resume must not overlap.
func (t *Tree) Suspend() {
	tried := map[int]bool{}
	// A member may have started a child since it was listed. The rounds are
	// limited, as one that is out of reach could keep starting more.
	for round, found := 0, true; found && round < maxSuspendRounds; round++ {
		found = false
		for _, pid := range runningMembers(t.tag) {
			if tried[pid] {
				continue
			}
			tried[pid] = true
			member := held{pid: pid, started: startTime(pid)}
			err := suspendProcess(pid)
			switch {
			case err == nil:
				t.held, found = append(t.held, member), true
			case startTime(pid) == 0:
				found = true // it has ended, and may have left a child
			default:
				slog.Warn("a process goes on during a pause", "pid", pid, "error", err)
			}
		}
	}
}

// Resume lets go on what Suspend has stopped. Children go first, so that a
// shell with job control never sees that they were stopped.
func (t *Tree) Resume() {
	for _, member := range slices.Backward(t.held) {
		if startTime(member.pid) == member.started {
			_ = resumeProcess(member.pid) // it fails only if the process has just been killed
		}
	}
	t.held = nil
}
