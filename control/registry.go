package control

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// ConfirmWait is how long a stop waits for a desktop to confirm its releases.
	ConfirmWait = 20 * time.Millisecond
	// Cooldown is how long after a stop-all a new run must ask for everything.
	Cooldown = 3 * time.Second
	// loopGap covers the moment between two rows of a shell loop.
	loopGap = 500 * time.Millisecond
)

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

	mu        sync.Mutex
	runs      map[*Run]struct{}
	caught    map[*Run]struct{} // started in a cooldown, and not yet approved
	coolUntil time.Time
	lastEnd   time.Time
	closed    bool
}

// Start registers a new run. One that comes with permissions is caught if it
// begins too soon after a stop-all, and must then ask for them.
func (g *Registry) Start(withPermissions bool) (run *Run, caught bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, false, ErrClosed
	}
	if g.runs == nil {
		g.runs, g.caught = map[*Run]struct{}{}, map[*Run]struct{}{}
	}
	run = newRun()
	g.runs[run] = struct{}{}
	caught = withPermissions && (len(g.caught) > 0 || time.Now().Before(g.coolUntil))
	if caught {
		g.caught[run] = struct{}{}
	}
	return run, caught, nil
}

// Approved notes that a person has let run go on.
func (g *Registry) Approved(run *Run) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.caught, run)
}

// Finish takes an ending run out of the registry and lets go of what it holds.
// It returns the cause that stopped the run, or nil if none came first.
func (g *Registry) Finish(run *Run) *Cause {
	g.mu.Lock()
	halted := stop([]*Run{run}, nil)
	run.Attach(nil)
	cause := run.cause // settled for good by the halt above
	if _, caught := g.caught[run]; caught && cause != nil && cause.IsStop() {
		g.coolUntil = time.Now().Add(Cooldown)
	}
	delete(g.runs, run)
	delete(g.caught, run)
	g.lastEnd = time.Now()
	g.mu.Unlock()
	halted.wait(ConfirmWait)
	return cause
}

// StopAll stops every run that has started, and none that starts later.
func (g *Registry) StopAll(cause *Cause) Report { return g.stopAll(cause, 0) }

// StopAllByHand is StopAll for a person at the desktop, whose stop may fall
// just between two runs of a loop: the next one is then caught as well.
func (g *Registry) StopAllByHand(cause *Cause) Report { return g.stopAll(cause, loopGap) }

func (g *Registry) stopAll(cause *Cause, gap time.Duration) Report {
	g.mu.Lock()
	g.closed = g.closed || cause.Reason == Shutdown
	halted := stop(slices.Collect(maps.Keys(g.runs)), cause)
	if g.OnStopAll != nil {
		g.OnStopAll(cause)
	}
	if halted.count > 0 || time.Since(g.lastEnd) < gap {
		g.coolUntil = time.Now().Add(Cooldown)
	}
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

func (s stopping) wait(patience time.Duration) Report {
	return Report{Stopped: s.count, Unconfirmed: s.releases.unconfirmed(patience)}
}

// releases maps each interrupted gate to the channel that confirms it.
type releases map[*Gate]<-chan struct{}

func (rs releases) unconfirmed(patience time.Duration) (names []string) {
	deadline := time.Now().Add(patience)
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
