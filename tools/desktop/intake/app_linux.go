package intake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// An application that animates may never be idle. Each wait that runs out halves the next, down to minPatience.
	maxPatience = 2 * time.Second
	minPatience = 100 * time.Millisecond
	// answerSwitches is how often an idle thread leaves the processor to answer
	// a probe: once for the server that it wakes, and once to sleep again.
	answerSwitches = 2
)

type app struct {
	pid       int
	patience  time.Duration
	terminals map[string]*terminal // by device
	// helpers are its other processes, such as the one in which a browser runs a page.
	helpers []int
}

// Follow returns the application whose window belongs to a process. pid is 0 if that is not known.
func Follow(pid int) App {
	if pid <= 0 {
		return unknown{}
	}
	return &app{pid: pid, patience: maxPatience}
}

func (a *app) AwaitIdle(ctx context.Context, probe Probe) error {
	began := time.Now()
	if err := a.awaitMainThread(ctx, probe, began); err != nil {
		return err
	}
	// A key on its way from one process to another is in neither's first thread, and can pass
	// between two threads while they are being read. So all must be found idle twice in a row.
	for idle := 0; len(a.helpers) > 0 && idle < 2 && time.Since(began) < a.patience && ctx.Err() == nil; idle++ {
		if a.outwaitThreads(ctx, began) {
			idle = -1
		}
	}
	if time.Since(began) < a.patience {
		a.patience = maxPatience
	} else {
		a.patience = max(minPatience, a.patience/2)
	}
	return context.Cause(ctx)
}

// outwaitThreads looks at each thread of the application, and reports whether any was at work.
// It stays with one until that rests, as a look at them all takes the processor that they need.
func (a *app) outwaitThreads(ctx context.Context, began time.Time) (worked bool) {
	for _, pid := range append([]int{a.pid}, a.helpers...) {
		for _, id := range threadIDs(pid) {
			path := fmt.Sprintf("/proc/%d/task/%s/stat", pid, id)
			for readStat(pid, path).working() {
				worked = true
				if ctx.Err() != nil || time.Since(began) >= a.patience {
					return true
				}
				pause(time.Since(began))
			}
		}
	}
	return worked
}

func (a *app) awaitMainThread(ctx context.Context, probe Probe, began time.Time) error {
	var connection Sockets
	if !probe.Answered {
		connection = onlyXConnection(a.pid)
	}
	for ctx.Err() == nil {
		before := readMainThread(a.pid)
		switch {
		case before.stopped() || connection.Unread():
			// It has not seen the input yet, so no amount of waiting lets more follow.
		case before.gone() || time.Since(began) >= a.patience:
			return nil
		case before.asleep():
			if idle, err := a.staysAsleep(ctx, before, probe); idle || err != nil {
				return err
			}
		}
		pause(time.Since(began))
	}
	return context.Cause(ctx)
}

// staysAsleep reports whether the main thread does nothing during a probe but answer it.
// One that was in the middle of a key wakes many times, for the replies of the display and the accessibility bus.
func (a *app) staysAsleep(ctx context.Context, before thread, probe Probe) (bool, error) {
	if err := probe.Send(); err != nil {
		return false, err
	}
	allowed := before.switches
	if probe.Answered {
		allowed += answerSwitches
	}
	after := readMainThread(a.pid)
	for began := time.Now(); !after.asleep() && after.switches < allowed && time.Since(began) < minPatience && ctx.Err() == nil; {
		pause(time.Since(began))
		after = readMainThread(a.pid)
	}
	return after.asleep() && after.switches <= allowed, nil
}

// pause sleeps between two looks, the longer for a wait that has already lasted long.
func pause(waited time.Duration) {
	// The runtime would round a short sleep up to a millisecond, which is a third of the time for a batch of keys.
	span := unix.NsecToTimespec(min(max(waited/8, 30*time.Microsecond), 5*time.Millisecond).Nanoseconds())
	_ = unix.Nanosleep(&span, nil) // a signal only makes it shorter
}

func (a *app) IgnoreUnread() {
	for _, t := range a.terminals {
		t.older = t.look().unread
	}
}

func (a *app) Survey() (hasTerminal bool) {
	found, session := map[string]*terminal{}, readProcess(a.pid).session
	a.helpers = nil
	family := descendants(a.pid)
	for _, p := range slices.Clone(family) {
		if server, found := tmuxServer(p); found {
			a.helpers = append(a.helpers, server.pid)
			family = append(family, descendants(server.pid)...)
		}
	}
	for _, p := range family {
		if p.session == session {
			a.helpers = append(a.helpers, p.pid)
		}
		device := p.terminalDevice()
		if device == "" || p.pid != p.session {
			continue
		}
		t := a.terminals[device]
		if t == nil || t.leader != p.pid {
			t = &terminal{device: device, leader: p.pid}
		}
		found[device] = t
	}
	a.terminals = found
	return len(found) > 0
}

func (a *app) Backlog() (worst Backlog) {
	for _, t := range a.terminals {
		worst = max(worst, t.backlog(t.look(), time.Now()))
	}
	return worst
}
