package intake

import (
	"context"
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
}

// Follow returns the application whose window belongs to a process. pid is 0 if that is not known.
func Follow(pid int) App {
	if pid <= 0 {
		return unknown{}
	}
	return &app{pid: pid, patience: maxPatience}
}

func (a *app) AwaitIdle(ctx context.Context, probe Probe) error {
	var connection Sockets
	if !probe.Answered {
		connection = onlyXConnection(a.pid)
	}
	began := time.Now()
	for ctx.Err() == nil {
		before := readMainThread(a.pid)
		switch {
		case before.gone():
			return nil
		case before.stopped() || connection.Unread():
			// It has not seen the input yet, so no amount of waiting lets more follow.
		case time.Since(began) > a.patience:
			a.patience = max(minPatience, a.patience/2)
			return nil
		case before.asleep():
			idle, err := a.staysAsleep(ctx, before, probe)
			if idle {
				a.patience = maxPatience
			}
			if idle || err != nil {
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

func (a *app) FindTerminals() bool {
	found := map[string]*terminal{}
	for _, p := range descendants(a.pid) {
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
