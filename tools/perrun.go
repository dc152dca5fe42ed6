package tools

import "sync"

// PerRun holds one T for each run, for a family of tools that keeps state between
// calls, such as a browser. The zero value is ready to use.
type PerRun[T any] struct {
	mu     sync.Mutex
	states map[*RunResources]*T
}

// Of returns the run's T, which begins as the zero value and is dropped when the run ends.
func (p *PerRun[T]) Of(run *RunResources) *T {
	state, created := p.findOrCreate(run)
	if created {
		run.OnClose(func() { p.drop(run) })
	}
	return state
}

func (p *PerRun[T]) findOrCreate(run *RunResources) (state *T, created bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state, ok := p.states[run]; ok {
		return state, false
	}
	if p.states == nil {
		p.states = map[*RunResources]*T{}
	}
	p.states[run] = new(T)
	return p.states[run], true
}

func (p *PerRun[T]) drop(run *RunResources) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.states, run)
}
