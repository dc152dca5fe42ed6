package tools

import (
	"context"
	"sync"
	"sync/atomic"

	"reins/control/proc"
)

// RunResources is what a run's tools share for the length of the run.
type RunResources struct {
	Watchdog *proc.Watchdog
	// Home is reins's own folder, which no tool may read or write.
	Home string
	// Profile names the task's kept profile, or is "".
	Profile string
	// Knowledge is the folder that the person named for the task, or "".
	Knowledge string
	// Images are the script's, by name.
	Images map[string][]byte
	// BeforeWrite, if not nil, must be told of a file's new content first, so that the write can be undone.
	BeforeWrite func(path string, data []byte) error
	// Key returns a service's API key, or "".
	Key func(service string) (string, error)

	sandbox atomic.Pointer[Sandbox] // nil unless the run is in one

	mu      sync.Mutex
	closers []func()
	closed  bool
	lasting Lasting // nil unless a tool has opened one
}

// OnClose registers closer to be called when the run ends. If it has ended, closer is called at once.
func (r *RunResources) OnClose(closer func()) {
	r.mu.Lock()
	closed := r.closed
	r.closers = append(r.closers, closer)
	r.mu.Unlock()
	if closed {
		closer()
	}
}

// Close ends all that the tools have started, in parallel.
func (r *RunResources) Close() {
	r.mu.Lock()
	closers := r.closers
	r.closers, r.closed = nil, true
	r.mu.Unlock()
	var wg sync.WaitGroup
	for _, closer := range closers {
		wg.Go(closer)
	}
	wg.Wait()
}

// NewTree returns a process tree in the run's world that ends with the run, or at once when kill is called.
func (r *RunResources) NewTree(ctx context.Context) (tree *proc.Tree, kill func(), err error) {
	return r.NewTreeIn(ctx, r.World())
}

// NewTreeIn is NewTree for a program that runs in another world than the run's.
func (r *RunResources) NewTreeIn(ctx context.Context, world proc.World) (*proc.Tree, func(), error) {
	tree, err := r.Watchdog.NewTreeIn(world)
	if err != nil {
		return nil, nil, err
	}
	// This is no sync.Once: if the run ends before the first process has started, kill must still work later.
	var killed atomic.Bool
	kill := func() { tree.End(); killed.Store(true) }
	r.OnClose(func() {
		if !killed.Load() {
			tree.End()
		}
	})
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	return tree, kill, nil
}
