package agent

import (
	"slices"
	"sync"
	"time"

	"reins/control"
	"reins/store"
)

// Live is a live run, as the tray shows it.
type Live struct {
	TaskID, Title, Desktop string
	Status                 store.Status
	seated                 bool
	since                  time.Time
}

// WorksMainDesktop reports whether the run may click on the person's desktop at any moment.
func (l Live) WorksMainDesktop() bool {
	return l.Desktop == MainDesktop && l.Status == store.Running && l.seated
}

// Overview lists the live runs from memory, oldest first.
func (r *Runner) Overview() (all []Live) {
	for _, live := range r.liveRuns() {
		if live.control.State() != control.Stopped {
			all = append(all, Live{TaskID: live.taskID, Title: live.plan.title(), Desktop: live.plan.Desktop, Status: live.status(), seated: live.hasDesktop(), since: live.since})
		}
	}
	slices.SortFunc(all, func(a, b Live) int { return a.since.Compare(b.since) })
	return all
}

// MCPStopped reports whether MCP waits for the person to let it go on.
func (r *Runner) MCPStopped() bool { return r.options.Latch.Refusal() != nil }

// Ended is how a run ended.
type Ended struct {
	TaskID, Title string
	store.Outcome
}

// endings keeps the latest for whoever tells the person.
type endings struct {
	mu   sync.Mutex
	list []Ended
}

func (e *endings) add(ended Ended) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.list) <= MaxQueued {
		e.list = append(e.list, ended)
	}
}

// TakeEnded returns the runs that have ended since it was last called.
func (r *Runner) TakeEnded() (list []Ended) {
	r.ended.mu.Lock()
	defer r.ended.mu.Unlock()
	list, r.ended.list = r.ended.list, nil
	return list
}
