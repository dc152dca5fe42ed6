package tools

import (
	"context"
	"sync"
	"sync/atomic"

	"reins/control/proc"
)

// Kit is what a run's tools share for the length of the run.
type Kit struct {
	Watchdog *proc.Watchdog
	// Home is reins's own folder, which no tool may read or write.
	Home string
	// Knowledge is the folder that the person named for the task, or "".
	Knowledge string
	// Images are the script's, by name.
	Images map[string][]byte
	// Key returns a service's API key, or "".
	Key func(service string) (string, error)

	mu      sync.Mutex
	kept    map[string]any
	closers []func()
	closed  bool
}

// OnClose has the run's end call closer; at once, if it has come.
func (k *Kit) OnClose(closer func()) {
	k.mu.Lock()
	closed := k.closed
	k.closers = append(k.closers, closer)
	k.mu.Unlock()
	if closed {
		closer()
	}
}

// Close ends all that the tools have started, side by side.
func (k *Kit) Close() {
	k.mu.Lock()
	closers := k.closers
	k.closers, k.closed = nil, true
	k.mu.Unlock()
	var wg sync.WaitGroup
	for _, closer := range closers {
		wg.Go(closer)
	}
	wg.Wait()
}

// Kept returns the run's one T under a name, which begins as the zero value.
func Kept[T any](k *Kit, name string) *T {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.kept == nil {
		k.kept = map[string]any{}
	}
	if k.kept[name] == nil {
		k.kept[name] = new(T)
	}
	return k.kept[name].(*T)
}

// NewTree returns a process tree that ends with the run, or at once when kill is called.
func (k *Kit) NewTree(ctx context.Context) (tree *proc.Tree, kill func(), err error) {
	if tree, err = k.Watchdog.NewTree(); err != nil {
		return nil, nil, err
	}
	// Not just once: the run's end may come before the first process has started.
	var killed atomic.Bool
	kill = func() { tree.End(); killed.Store(true) }
	k.OnClose(func() {
		if !killed.Load() {
			tree.End()
		}
	})
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	return tree, kill, nil
}
