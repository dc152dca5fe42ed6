package control

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// ConfirmWait is how long a stop waits for a desktop to confirm its releases.
const ConfirmWait = 20 * time.Millisecond

// ErrClosed refuses a run that starts during shutdown.
var ErrClosed = errors.New("reins is shutting down")

// Report is the outcome of a stop.
type Report struct {
	// Stopped counts the runs that this stop ended.
	Stopped int `json:"stopped"`
	// Unconfirmed names the desktops whose releases are still being tried.
	Unconfirmed []string `json:"unconfirmed,omitempty"`
}

// Registry knows every live run, so that one call can stop them all.
// Its zero value is ready.
type Registry struct {
	// OnStopAll, if not nil, is called by each stop-all, once no run can go on or start. It must touch memory only.
	OnStopAll func(*Cause)

	mu       sync.Mutex
	runs     map[*Run]struct{}
	cooldown cooldown
	closed   bool
}

// Register adds a new run. The caller must call Finish.
func (g *Registry) Register() (*Run, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, ErrClosed
	}
	if g.runs == nil {
		g.runs = map[*Run]struct{}{}
	}
	run := newRun()
	g.runs[run] = struct{}{}
	return run, nil
}

// Finish takes an ending run out of the registry and lets go of what it holds.
// It returns the cause that stopped the run, or nil if none came first.
func (g *Registry) Finish(run *Run) *Cause {
	g.mu.Lock()
	halted := stop([]*Run{run}, nil)
	run.Attach(nil)
	cause := run.cause // settled for good by the halt above
	g.cooldown.finished(run, cause)
	delete(g.runs, run)
	g.mu.Unlock()
	halted.wait(ConfirmWait)
	return cause
}

// StopAll stops every run that has started, and none that starts later.
func (g *Registry) StopAll(cause *Cause) Report { return g.stopAll(cause, 0) }

// StopAllByHand is StopAll for a person at the desktop, whose stop may fall
// just between two runs of a loop: the cooldown then begins as well.
func (g *Registry) StopAllByHand(cause *Cause) Report { return g.stopAll(cause, loopGap) }

func (g *Registry) stopAll(cause *Cause, gap time.Duration) Report {
	g.mu.Lock()
	g.closed = g.closed || cause.Reason == Shutdown
	halted := stop(slices.Collect(maps.Keys(g.runs)), cause)
	if g.OnStopAll != nil {
		g.OnStopAll(cause)
	}
	g.cooldown.stoppedAll(halted.count, gap)
	g.mu.Unlock()
	return halted.wait(ConfirmWait)
}

// stopping is a stop whose runs are halted and whose releases are under way.
type stopping struct {
	count    int
	releases releases
}

func stop(runs []*Run, cause *Cause) stopping {
	s := stopping{releases: releases{}}
	// Runs that hold a desktop go first, so a long queue cannot delay their stop.
	var rest []*Run
	halt := func(run *Run) {
		first, gate := run.halt(cause)
		if first {
			s.count++
		}
		if gate != nil {
			s.releases[gate] = gate.Interrupt()
		}
	}
	for _, run := range runs {
		if run.attached() {
			halt(run)
		} else {
			rest = append(rest, run)
		}
	}
	for _, run := range rest {
		halt(run)
	}
	return s
}

func (r *Run) attached() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.gate != nil
}

func (s stopping) wait(limit time.Duration) Report {
	return Report{Stopped: s.count, Unconfirmed: s.releases.unconfirmed(limit)}
}

// releases maps each interrupted gate to the channel that confirms it.
type releases map[*Gate]<-chan struct{}

func (rs releases) unconfirmed(limit time.Duration) (names []string) {
	deadline := time.Now().Add(limit)
	for gate, confirmed := range rs {
		select {
		case <-confirmed:
		case <-time.After(time.Until(deadline)):
		}
		select {
		case <-confirmed:
		default:
			names = append(names, gate.name)
		}
	}
	slices.Sort(names)
	return names
}
